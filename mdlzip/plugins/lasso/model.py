"""The lasso for samples: sparse linear predictors from lags and other channels, and the noise about them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from mdlzip.kit import (
    Channel,
    Finding,
    Hindsight,
    Model,
    NumericClass,
    NumericModel,
    Option,
    Samples,
    SpecError,
    compiled,
    receive_integer,
    table_of,
)
from mdlzip.plugins.lags.model import MAX_LAG_OPTION
from mdlzip.plugins.lasso.dictionary import CROSS_LAG_OPTION, Dictionary
from mdlzip.plugins.lasso.fit import Fit
from mdlzip.plugins.lasso.fits import Fits
from mdlzip.plugins.lasso.noise import Noise
from mdlzip.plugins.lasso.stream import LEAST_FRAME, Header, Predictor, channels_of, grids_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_SEARCH_BYTES, _LEAST_SQUARES_BYTES = 96, 42  # For each sample.


class Penalised(Model):
    """The options that every form has."""

    penalty = Option("l1", "the code for the coefficients", choices=["l1", "l0"], implied=True)
    refit = Option("auto", "no sends the lasso's own rounded answer", choices=["auto", "no"], implied=True)

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        if self.penalty == "l0" and self.refit == "no":
            raise SpecError(f"{self.name}: refit=no sends the l1 answer, so it needs penalty=l1")

    @property
    def is_l1(self) -> bool:
        return self.penalty == "l1"

    @property
    def refits(self) -> bool:
        return self.refit == "auto"


class Lasso(Penalised, NumericModel):
    """Sends sparse predictors from lags and other channels, by the l1 or l0 code, and then the numbers."""

    name = "lasso"
    max_lag = MAX_LAG_OPTION
    cross_lag = CROSS_LAG_OPTION
    frames = Option("auto", "one keeps to a single fit for a channel", choices=["auto", "one"], implied=True)
    noise = Option(
        "auto", "normal keeps to one sigma for a channel", choices=["auto", "normal"], implied=True
    )

    def fit_numbers(self, values: NDArray[np.int64], channels: int) -> Sequence[int]:
        from mdlzip.plugins.lasso.search import search  # These import NumPy.
        from mdlzip.plugins.lattice import common_step

        if values.min() == values.max():
            return []
        divisor = common_step(values)
        whole = dictionary_of(len(values), channels, self.max_lag, self.cross_lag)
        return [divisor - 1, *search(values // divisor if divisor > 1 else values, whole, self)]

    def run_numbers(self, channel: Channel, samples: Samples) -> Iterator[Finding]:
        if samples.low == samples.high:
            return settle_constant(channel, samples)
        samples.divide(receive_integer(channel) + 1)
        whole = dictionary_of(samples.count, samples.channels, self.max_lag, self.cross_lag)
        fits = Fits(samples.count, samples.count // LEAST_FRAME + whole.channels)
        headers, settings, first_frames = [], [], []
        for which in range(whole.channels):
            grids = grids_of(samples.count, whole.channels, which, samples.low, samples.high)
            headers.append(header := Header.receive(channel, grids, whole.of(which)))
            settings.append(header.setting(grids))
            first_frames.append(fits.frames)
            fit = Fit(header.dictionary.size, self.is_l1)
            fits.receive(channel, header.dictionary, table_of(header.frames, "q"), fit)
        predictor = Predictor(whole, [header.level for header in headers], first_frames)
        predictor.draw(channel, samples, fits, Noise(samples.low, samples.high, settings))
        return self._describe(samples, whole, headers, fits)

    def _describe(
        self, samples: Samples, whole: Dictionary, headers: list[Header], fits: Fits
    ) -> Iterator[Finding]:
        from mdlzip.plugins.lasso.findings import describe  # It imports NumPy.

        yield from describe(samples, whole, headers, fits, self.is_l1)

    def natural_class(self) -> str:
        return with_lags(Regression.name, self.max_lag, self.cross_lag)

    def memory(self, size: int) -> int:
        return super().memory(size) + _memory(size, self, _SEARCH_BYTES)


class Regression(NumericClass):
    """For each channel, normal noise about one linear predictor from the lasso's whole dictionary."""

    name = "regression"
    max_lag = MAX_LAG_OPTION
    cross_lag = CROSS_LAG_OPTION

    def hindsight_numbers(self, values: NDArray[np.int64], channels: int) -> Hindsight:
        from mdlzip.plugins.lasso.search import least_squares_bits  # It imports NumPy.

        whole = dictionary_of(len(values), channels, self.max_lag, self.cross_lag)
        return Hindsight(least_squares_bits(values, whole))

    def memory(self, size: int) -> int:
        return super().memory(size) + _memory(size, self, _LEAST_SQUARES_BYTES)


def dictionary_of(count: int, channels: int, max_lag: int, cross_lag: int) -> Dictionary:
    channels = channels_of(count, channels)
    return Dictionary(-(-count // channels), channels, max_lag, cross_lag)


def with_lags(name: str, max_lag: int, cross_lag: int) -> str:
    """The spec of a class with a model's dictionary."""
    settings = [f"max_lag={max_lag}"] * bool(max_lag) + [f"cross_lag={cross_lag}"] * bool(cross_lag)
    return f"{name}:{','.join(settings)}".removesuffix(":")


def settle_constant(channel: Channel, samples: Samples) -> Iterator[Finding]:
    _settle_all(channel, samples)
    return iter([Finding("The fit", ("terms",), [(0,)], "None was sent: the samples are all the same.")])


@compiled
def _settle_all(channel: Channel, samples: Samples) -> None:
    for _ in range(samples.count):
        samples.settle(channel, samples.low)


def _memory(size: int, plugin: Lasso | Regression, sample_bytes: int) -> int:
    """Planes, terms and predictions; what ranks the channels; and the square matrices."""
    stated = plugin.layout_of(b"")
    count = size // (stated.width if stated else 1)
    side = min(max(plugin.max_lag, 64) + max(16 * plugin.cross_lag, 144) + 16, 16 + count)
    return sample_bytes * count + min(640 * count, 32 << 20) + 64 * side * side + (4 << 20)
