"""The filter for sound, images and other measurements.

Its output is each sample's residual, big-endian with the sign lowest, then the bytes before the first
sample and after the last, and then the layout.
"""

from typing import Any

from mdlzip.kit import DamagedError, Filter, compiled_unchecked, hookimpl, zeros
from mdlzip.plugins.lms.guess import (
    Guess,
    likely_layouts,
    middle_piece,
    residual_bits,
    spread_sample,
    with_rows,
)
from mdlzip.plugins.lms.layout import TRAILER, Layout, Samples
from mdlzip.plugins.lms.predictor import Predictor


class Lms(Filter):
    """Takes an adaptive linear prediction from each sample of a sound, an image or an array."""

    name = "lms"

    def forward(self, block: bytes) -> bytes:
        return residuals_of(block, best_layout(block, likely_layouts(block)))

    def backward(self, filtered: bytes, size: int) -> bytes:
        layout = Layout.of_residuals(filtered)
        if layout is None or len(filtered) != size + TRAILER.size or layout.phase > size:
            raise DamagedError("it is not what the lms filter writes")
        body = zeros(_body_size(size, layout), "B")
        residuals = Samples(memoryview(filtered)[: len(body)], layout.width, True)
        _add_predictions(residuals, Predictor(layout), Samples(body, layout.width, layout.is_big_endian))
        rest = filtered[len(body) : size]
        return b"".join([rest[: layout.phase], body, rest[layout.phase :]])

    def origins(self, filtered: bytes, size: int) -> Any:
        import numpy as np

        layout = Layout.of_residuals(filtered)
        assert layout
        end = layout.phase + _body_size(size, layout)
        return np.r_[layout.phase : end, : layout.phase, end:size, [-1] * TRAILER.size]


def best_layout(block: bytes, guesses: list[Guess]) -> Layout:
    """By trials, since steps alone hardly tell a loud sound's byte order, or its pitch from rows."""
    line = _best_on(spread_sample(block, 4, 2400), [guess.layout for guess in guesses])
    raster = with_rows(line, block)
    return line if raster == line else _best_on(middle_piece(block, raster), [line, raster])


def _best_on(sample: bytes, layouts: list[Layout]) -> Layout:
    return min(layouts, key=lambda layout: residual_bits(residuals_of(sample, layout), layout))


def residuals_of(block: bytes, layout: Layout) -> bytes:
    body = zeros(_body_size(len(block), layout), "B")
    end = layout.phase + len(body)
    samples = Samples(memoryview(block)[layout.phase : end], layout.width, layout.is_big_endian)
    _take_predictions(samples, Predictor(layout), Samples(body, layout.width, True))
    return b"".join([body, block[: layout.phase], block[end:], TRAILER.pack(*layout)])


def _body_size(size: int, layout: Layout) -> int:
    return (size - layout.phase) // layout.width * layout.width


@compiled_unchecked
def _take_predictions(samples: Samples, predictor: Predictor, residuals: Samples) -> None:
    for number in range(samples.count):
        value = samples.read(number)
        residual = samples.signed(value - predictor.predict())
        residuals.write(number, residual << 1 ^ residual >> 63)
        predictor.update(value, samples)


@compiled_unchecked
def _add_predictions(residuals: Samples, predictor: Predictor, samples: Samples) -> None:
    for number in range(samples.count):
        folded = residuals.read(number)
        value = samples.wrapped(predictor.predict() + (folded >> 1 ^ -(folded & 1)))
        samples.write(number, value)
        predictor.update(value, samples)


@hookimpl
def mdlzip_filters() -> list[type[Filter]]:
    return [Lms]
