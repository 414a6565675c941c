"""What the two training scripts share: the files to learn from, trial runs, and the recipes' files."""

import json
import math
from pathlib import Path

import click

from mdlzip.kit import encoded_size
from mdlzip.plugins.auto.parts import TEXT_KINDS, WORDS_FROM
from mdlzip.plugins.lms import Lms
from mdlzip.plugins.mix import Mix, recipes
from mdlzip.plugins.mix.mixing import OWN_WEIGHTS, WEIGHT_STEP
from mdlzip.plugins.mix.recipe import FEATURES, Context, Recipe
from mdlzip.plugins.words import Words
from mdlzip.plugins.x86 import X86

KIND = click.argument("kind", type=click.Choice(recipes.KINDS))
FILES = click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
UP_TO = click.option("--up-to", default=9, type=click.IntRange(1, 9), help="Leave higher levels as they are.")

FIRST_WEIGHTS_SUM = 1.8


def filtered(kind: str, block: bytes) -> bytes:
    """The block as the planner would give it to a recipe of this kind."""
    if kind in TEXT_KINDS and len(block) >= WORDS_FROM:
        return Words().forward(block)
    return {"exe": X86().forward, "wave": Lms().forward}.get(kind, bytes)(block)


def untrained(recipe: Recipe) -> Recipe:
    """With equal starting weights on the contexts, and none on the match. A blend has no weights."""
    if recipe.effort.blends:
        return recipe._replace(weights=b"")
    count = len(recipe.contexts)
    code = min(round(FIRST_WEIGHTS_SUM / count / WEIGHT_STEP), 96)
    return recipe._replace(weights=bytes([code] * OWN_WEIGHTS * count + [0] * OWN_WEIGHTS))


class Trial(Mix):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self._trial = recipe if recipe.weights else untrained(recipe)

    def ingredients(self) -> Recipe:
        return self._trial


def mean_log_size(recipe: Recipe, blocks: list[bytes]) -> float:
    """So that small files count as much as large ones."""
    return sum(math.log(encoded_size(Trial(recipe), block)) for block in blocks) / len(blocks)


def save(kind: str, lowest: list[Recipe]) -> None:
    by_level = lowest + [recipes.load(f"{kind}{level}") for level in recipes.LEVELS[len(lowest) :]]
    levels = (f'"{level}": {{\n{_record(recipe)}\n}}' for level, recipe in enumerate(by_level, 1))
    recipes.file_of(kind).write_text("{\n" + ",\n".join(levels) + "\n}\n")


def _record(recipe: Recipe) -> str:
    record = recipe._asdict() | {
        "contexts": list(map(spelled, recipe.contexts)),
        "selectors": list(map(spelled, recipe.selectors)),
        "rates": recipe.rates._asdict(),
        "effort": recipe.effort._asdict(),
        "weights": (recipe.weights or untrained(recipe).weights).hex(),
    }
    return ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in record.items())


def spelled(context: Context) -> str:
    masks = [f"{feature}={mask:X}" for feature, mask in zip(FEATURES, context, strict=False) if mask]
    return " ".join(masks + [f"patience={context.patience:g}"] * (context.patience != 1))
