"""The lasso for bits: each place in a symbol has a sparse logistic regression on the bits before."""

from collections.abc import Iterator, Sequence

from mdlzip.kit import (
    AlphabetOption,
    Channel,
    Finding,
    Hindsight,
    ReferenceClass,
    Table,
    compiled,
    table_of,
    zeros,
)
from mdlzip.plugins.lags.model import MAX_LAG_OPTION
from mdlzip.plugins.lasso.dictionary import CROSS_LAG_OPTION, Dictionary
from mdlzip.plugins.lasso.fit import MAX_TERMS, Fit
from mdlzip.plugins.lasso.fits import Fits
from mdlzip.plugins.lasso.model import Penalised, with_lags
from mdlzip.plugins.parametric.portable import exp_minus

_MOST_LOGIT = 32.0


class LassoLogistic(Penalised):
    """Sends a sparse logistic regression of each bit on earlier bits, and then the bits."""

    name = "lasso-logistic"
    alphabet = AlphabetOption()
    max_lag = MAX_LAG_OPTION
    cross_lag = CROSS_LAG_OPTION

    def fit(self, block: bytes) -> Sequence[int]:
        from mdlzip.plugins.lasso.logistic_search import search  # It imports NumPy.

        return search(block, _dictionary(len(block), self), self.is_l1, self.refits)

    def run(self, channel: Channel) -> Iterator[Finding]:
        whole = _dictionary(channel.size, self)
        fits = Fits(whole.channels * MAX_TERMS, whole.channels)
        for place in map(whole.of, range(whole.channels)):
            fits.receive(channel, place, table_of([channel.size], "q"), Fit(place.size, self.is_l1))
        _draw(channel, whole, fits, zeros((whole.channels + 1) * whole.stride, "b"))
        return self._describe(channel.history, whole, fits)

    def _describe(self, symbols: Table, whole: Dictionary, fits: Fits) -> Iterator[Finding]:
        from mdlzip.plugins.lasso.logistic_search import describe  # It imports NumPy.

        yield from describe(bytes(symbols), whole, fits, self.is_l1)

    def natural_class(self) -> str:
        return with_lags(Logistic.name, self.max_lag, self.cross_lag)

    def block_size(self) -> int:
        return (1 << 20) // self.alphabet.per_byte

    def memory(self, size: int) -> int:
        return _memory(size, self)


class Logistic(ReferenceClass):
    """For each place in a symbol, a logistic regression on the lasso's whole dictionary of earlier bits."""

    name = "logistic"
    alphabet = AlphabetOption()
    max_lag = MAX_LAG_OPTION
    cross_lag = CROSS_LAG_OPTION

    def hindsight(self, block: bytes) -> Hindsight:
        from mdlzip.plugins.lasso.logistic_search import likeliest_bits  # It imports NumPy.

        return Hindsight(likeliest_bits(block, _dictionary(len(block), self)) if block else 0.0)

    def memory(self, size: int) -> int:
        return _memory(size, self)


def _dictionary(size: int, plugin: LassoLogistic | Logistic) -> Dictionary:
    """The places in a symbol are its channels. Their past is a first row of zeros, and a bit is 1 or -1."""
    width = plugin.alphabet.width
    return Dictionary(size + 1, width, plugin.max_lag, plugin.cross_lag or 32 // width)


def _memory(size: int, plugin: LassoLogistic | Logistic) -> int:
    side = min(_dictionary(size, plugin).of(plugin.alphabet.width - 1).size + 1, 8 * size + 2)
    return (16 * plugin.alphabet.width + 96) * size + 24 * side * min(size, 8192) + 96 * side**2 + (1 << 20)


@compiled
def _draw(channel: Channel, whole: Dictionary, fits: Fits, planes: Table) -> None:
    for at in range(whole.channels * whole.stride, len(planes)):
        planes[at] = 1
    for row in range(channel.size):
        for place in range(whole.channels):
            logit = fits.total(place, planes, row)
            odds = exp_minus(min(abs(logit), _MOST_LOGIT))
            bit = channel.bit((1.0 if logit > 0 else odds) / (1.0 + odds))
            planes[whole.plane(place) + row] = 2 * bit - 1
