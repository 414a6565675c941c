"""Learns the starting weights of one kind's recipes, and writes them into the package.

Give it files that no benchmark reports on. Weights say how far to trust each context, and hold no text.
"""

from pathlib import Path

import click
import numpy as np
from common import FILES, KIND, UP_TO, Trial, filtered, mean_log_size, save, untrained

from mdlzip.kit import LANES, Channel, encoded_size
from mdlzip.plugins.mix import recipes
from mdlzip.plugins.mix.mixing import WEIGHT_STEP
from mdlzip.plugins.mix.recipe import Recipe

# Starting weights matter most to short inputs, and matter a little to long ones.
PIECE_SIZES = (4 << 10, 32 << 10, 200 << 10)
ROUNDS = 3
LESSON_RATE = 0.012
STEP = 1.5
# A node at depth d of a choice's tree is on the path one time in 2**d. Lane 0 is no node.
LANE_SHARES = np.array([0] + [2.0 ** (1 - lane.bit_length()) for lane in range(1, LANES)]) / 4


class Lesson(Trial):
    """Keeps the weights that a run ends with."""

    def run(self, channel: Channel) -> None:
        weights = np.array(self.run_engine(channel).predictor.mixer.own)
        self.learnt = weights.reshape(-1, LANES) @ LANE_SHARES


def trained(recipe: Recipe, pieces: list[bytes]) -> Recipe:
    """Each piece is coded from the weights so far, and pulls them part of the way to where it ended."""
    # With the shared sets held at zero, all that is learnt goes into the inputs' own weights.
    rates = recipe.rates._replace(
        shared_floor=0, shared_boost=0, own_floor=LESSON_RATE / 4, own_boost=LESSON_RATE
    )
    weights = np.frombuffer(untrained(recipe).weights, np.int8) * WEIGHT_STEP
    for round_number in range(ROUNDS):
        for piece in pieces:
            start = codes_of(weights)
            lesson = Lesson(recipe._replace(rates=rates, weights=start.tobytes()))
            encoded_size(lesson, piece)
            weights = weights + (lesson.learnt - start * WEIGHT_STEP) * min(8 / len(pieces), 1) / (
                1 + round_number
            )
    return recipe._replace(weights=codes_of(weights).tobytes())


def codes_of(weights: np.ndarray) -> np.ndarray:
    return np.clip(np.round(weights / WEIGHT_STEP), -128, 127).astype(np.int8)


def with_better_boosts(recipe: Recipe, pieces: list[bytes]) -> Recipe:
    """Trained weights need less of a hurry at the start."""
    best = mean_log_size(recipe, pieces)
    for name in ("shared_boost", "own_boost"):
        while True:
            slower = float(f"{getattr(recipe.rates, name) / STEP:.2g}")
            trial = recipe._replace(rates=recipe.rates._replace(**{name: slower}))
            if (score := mean_log_size(trial, pieces)) > best - 1e-4:
                break
            recipe, best = trial, score
    return recipe


@click.command(help=__doc__)
@KIND
@FILES
@UP_TO
def main(kind: str, files: tuple[Path, ...], up_to: int) -> None:
    blocks = [file.read_bytes() for file in files]
    # Starts are multiples of 24, so that samples of any width stay whole.
    pieces = [
        filtered(kind, block[len(block) // 24 // (2 + number) * 24 :][:size])
        for number, size in enumerate(PIECE_SIZES)
        for block in blocks
    ]
    found = []
    for level in range(1, up_to + 1):
        before = untrained(recipes.load(f"{kind}{level}"))
        if before.effort.blends:
            found.append(before)
            continue
        found.append(with_better_boosts(trained(before, pieces), pieces))
        gain = np.exp(mean_log_size(found[-1], pieces) - mean_log_size(before, pieces))
        click.echo(f"{kind}{level}: {gain:.4f} of the size with untrained weights")
    save(kind, found)


if __name__ == "__main__":
    main()
