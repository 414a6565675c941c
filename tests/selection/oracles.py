"""The two codes from their definitions in docs/select.md, one letter at a time, and every tree."""

import itertools
import math
from collections import Counter, defaultdict

ALPHAS = [2.0**power for power in range(-9, 3)]


def alphabet(data):
    """The letters, and the bits that name them."""
    used = sorted(set(data))
    bits = 1 + math.log2(255) + math.log2(math.comb(256, len(used)))
    return (used, bits) if bits + len(data) * math.log2(len(used)) < 1 + 8 * len(data) else (range(256), 1)


def uniform_bits(data):
    letters, bits = alphabet(data)
    return bits + (len(letters) > 1) + len(data) * math.log2(len(letters))


def by_order(order):
    return lambda past: past[len(past) - order :] if len(past) >= order else None


def by_tree(splits):
    def leaf(past):
        endings = (past[len(past) - length :] for length in range(len(past) + 1))
        return next((ending for ending in endings if ending not in splits), None)

    return leaf


def followers(data, context_of):
    """The letters after each context, with those that have no context under None."""
    after = defaultdict(list)
    for at, letter in enumerate(data):
        after[context_of(data[:at])].append(letter)
    return after


def coded_bits(data, context_of):
    """Everything but the order or the tree."""
    (letters, header), after = alphabet(data), followers(data, context_of)
    header += 1 + math.log2(len(ALPHAS)) + len(after.pop(None, [])) * math.log2(len(letters))
    return header + min(
        sum(
            math.log2((seen + len(letters) * alpha) / (string[:seen].count(letter) + alpha))
            for string in after.values()
            for seen, letter in enumerate(string)
        )
        for alpha in ALPHAS
    )


def fit_and_dimension(data, context_of):
    letters, after = len(alphabet(data)[0]), followers(data, context_of)
    bits = len(after.pop(None, [])) * math.log2(letters)
    bits += sum(n * math.log2(len(string) / n) for string in after.values() for n in Counter(string).values())
    return bits, len(after) * (letters - 1)


def trees(letters, depth, context=b""):
    """Each as the set of its split contexts."""
    yield frozenset()
    if depth:
        below = (list(trees(letters, depth - 1, bytes([letter]) + context)) for letter in letters)
        for subtrees in itertools.product(*below):
            yield frozenset([context]).union(*subtrees)


def tree_bits(splits, letters, depth):
    split = 2.0 ** -max(math.ceil(math.log2(len(letters))), 6)
    contexts = [b"", *(bytes([letter]) + context for context in splits for letter in letters)]
    return -sum(math.log2(split if each in splits else 1 - split) for each in contexts if len(each) < depth)
