"""How a figure grows with n. Fits leave out the smaller half of the sizes, where no law holds yet."""

import math
from collections.abc import Iterable

import numpy as np

from mdlzip.lab.simulation.records import Mean

Curve = dict[int, Mean]


def curves(points: Iterable[tuple[str, int, Mean]]) -> dict[str, Curve]:
    named: dict[str, Curve] = {}
    for name, n, mean in points:
        named.setdefault(name, {})[n] = mean
    return named


def slopes(named: dict[str, Curve]) -> dict[str, Mean]:
    """Against log2 n."""
    return {name: _slope(_larger(curve)) for name, curve in named.items() if len(curve) > 1}


def exponents(named: dict[str, Curve]) -> dict[str, Mean]:
    """Of n, for the curves that are above zero."""
    fitted = {name: _larger(curve) for name, curve in named.items() if len(curve) > 1}
    return {
        name: _slope({n: Mean(math.log2(y.mean), y.error / y.mean / math.log(2)) for n, y in curve.items()})
        for name, curve in fitted.items()
        if all(y.mean > 0 for y in curve.values())
    }


def _larger(curve: Curve) -> Curve:
    return dict(sorted(curve.items())[(len(curve) - 1) // 2 :])


def _slope(curve: Curve) -> Mean:
    """By least squares. Each size has samples of its own, so the errors are independent."""
    centred = np.log2(list(curve)) - np.log2(list(curve)).mean()
    terms = list(zip(centred / np.sum(centred**2), curve.values(), strict=True))
    return Mean(math.fsum(w * y.mean for w, y in terms), math.hypot(*(w * y.error for w, y in terms)))
