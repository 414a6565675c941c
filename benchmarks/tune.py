"""Improves a `mix` recipe on some files by hill climbing, and prints it as source.

    python benchmarks/tune.py RECIPE FILE...

The score is the geometric mean of the coded sizes, so small files count as much as large ones. The
number of contexts and the settings that trade size for speed are left as they are.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import click

from mdlzip.kit import encoded_size
from mdlzip.plugins.mix import Mix
from mdlzip.plugins.mix.recipe import ALL, Context, Rates, Recipe, order
from mdlzip.plugins.mix.recipes import RECIPES
from mdlzip.plugins.x86 import X86

Score = Callable[[Recipe], float]

SPEED_RATES = {"negligible_error", "shortcut_risk"}
AT_MOST_ONE = {"inheritance", "first_step"}
WORTHWHILE = 1e-4

GENERAL = [order(length) for length in (0, 1, 2, 3, 4, 5, 6, 8)] + [
    Context(match=0x7FFF),
    Context(match=0xFF, recent=0xFF),
    Context(match=0xFF, recent=0xFFFF),
]
WORDS = [
    Context(word=ALL),
    Context(word=ALL, recent=0xFF),
    Context(word=ALL, last_word=ALL),
    Context(word=ALL, last_word=ALL, recent=0xFF),
    Context(word=ALL, shape=0xFFFFFF),
    Context(word=ALL, field=0xFFFF),
    Context(word=ALL, line=0xFF00),
    Context(shape=ALL, recent=0xFF),
    Context(shape=ALL, last_word=ALL),
    Context(shape=0xFFFF, match=0x7FFF),
    Context(field=0xFFFF, recent=0xFF),
    Context(field=0xFF, recent=0xFFFF),
    Context(line=0xFFFF),
    Context(line=0xFF00, recent=0xFF),
    Context(line=0xFF00, recent=0xFFFFFF),
    Context(line=0xFF, recent=0xFF),
]
SPARSE = [
    Context(recent=mask)
    for mask in (
        0xFF00,
        0xFFFF00,
        0xFF00FF,
        0xFFFF0000,
        0xFF0000FF,
        0xFFFFFF00,
        0xF0F0F0FF,
        0xC7FFFF,
        0xF8F8F8,
    )
] + [Context(recent=0xFF000000, older=0xFF000000), Context(shape=ALL), Context(word=ALL)]
RECORDS = [
    Context(column=ALL, above=above, recent=recent)
    for above in (0, 0xFF, 0xFFFF, 0xFF00FF, 0xF0F0FF, 0xFFFFFF)
    for recent in (0, 0xFF, 0xF0FF)
] + [
    Context(above=0xFFFF, recent=0xFF),
    Context(above=0xFFFFFF, recent=0xFF),
    Context(above=ALL, recent=0xFFFF),
]
POOLS = {"text": WORDS, "prose": WORDS, "dna": WORDS[-4:], "table": RECORDS, "samples": RECORDS}


class Trial(Mix):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self._trial = recipe

    def ingredients(self) -> Recipe:
        return self._trial


def swap_a_context(recipe: Recipe, pool: list[Context], score: Score) -> Recipe:
    """Add the context that helps most, then drop the one that is missed least."""
    more = (recipe._replace(contexts=(*recipe.contexts, new)) for new in pool if new not in recipe.contexts)
    best = min(more, key=score)
    fewer = (best._replace(contexts=tuple(c for c in best.contexts if c != old)) for old in best.contexts)
    return min(fewer, key=score)


def other_counts(recipe: Recipe) -> Iterator[Recipe]:
    yield from (recipe._replace(certain_counts=count) for count in (2, 3, 4, 5, 7))
    yield from (recipe._replace(nodes_told_apart=count) for count in (2, 18))
    lengths = (recipe.match_length + step for step in (-2, -1, 1, 3))
    yield from (recipe._replace(match_length=length) for length in lengths if 3 <= length <= 24)


def scale_rates(recipe: Recipe, factor: float, score: Score) -> Recipe:
    for name in (name for name in Rates._fields if name not in SPEED_RATES):
        for step in (factor, 1 / factor):
            while True:
                value = float(f"{getattr(recipe.rates, name) * step:.2g}")
                trial = recipe._replace(rates=recipe.rates._replace(**{name: value}))
                unsafe = value > 1 and name in AT_MOST_ONE
                if unsafe or score(trial) > score(recipe) - WORTHWHILE:
                    break
                recipe = trial
    return recipe


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(RECIPES)))
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(name: str, files: tuple[Path, ...]) -> None:
    blocks = [X86().forward(file.read_bytes()) if name == "x86" else file.read_bytes() for file in files]

    @cache
    def score(recipe: Recipe) -> float:
        return sum(math.log(encoded_size(Trial(recipe), block)) for block in blocks) / len(blocks)

    recipe = RECIPES[name]
    start = score(recipe)
    for factor in (1.7, 1.4, 1.2):
        recipe = scale_rates(recipe, factor, score)
        recipe = min(recipe, *other_counts(recipe), key=score)
        while (
            score(swapped := swap_a_context(recipe, GENERAL + POOLS.get(name, SPARSE), score))
            < score(recipe) - 1e-3
        ):
            recipe = swapped
        click.echo(f"# {math.exp(score(recipe) - start):.4f} of the size at the start\n{recipe}")


if __name__ == "__main__":
    main()
