"""Seeded strings with a known structure."""

import itertools
import random


def from_tree(leaves, letters, size, seed):
    """`leaves` maps each context, the latest letter last, to the weights of the letter after it."""
    rng, depth = random.Random(seed), max(map(len, leaves))
    text = "".join(rng.choices(letters, k=depth))
    for _ in range(size - depth):
        endings = (text[len(text) - length :] for length in range(depth + 1))
        text += rng.choices(letters, next(leaves[end] for end in endings if end in leaves))[0]
    return text.encode("latin-1")


def chain(order, letters, size, seed):
    """Each context favours a letter that depends on all of it."""
    leaves = {
        "".join(context): [
            3 * len(letters) if sum(map(letters.index, context)) % len(letters) == place else 2
            for place in range(len(letters))
        ]
        for context in itertools.product(letters, repeat=order)
    }
    return from_tree(leaves, letters, size, seed)


def noise(letters, size, seed):
    return bytes(random.Random(seed).choices(letters, k=size))
