"""One wild sample, such as a 9999 for "missing", would outweigh all the others in least squares."""

import numpy as np
from numpy.typing import NDArray

_SPREADS = 2.5  # Beyond the middle eight tenths, in widths of those. For normal noise it is 7.7 deviations.


def find_fences(values: NDArray[np.int64]) -> tuple[int, ...]:
    """The least and the greatest ordinary value, or nothing if all are ordinary."""
    lower, upper = np.quantile(values, [0.1, 0.9], method="nearest")
    reach = _SPREADS * max(upper - lower, 1)
    ordinary = values[(lower - reach <= values) & (values <= upper + reach)]
    return (int(ordinary.min()), int(ordinary.max())) if len(ordinary) < len(values) else ()


def is_outlier(values: NDArray[np.int64], kept: tuple[int, ...]) -> NDArray[np.bool_]:
    return (values < kept[0]) | (values > kept[1])


def tamed_distances(values: NDArray[np.int64], kept: tuple[int, ...], centre: int) -> NDArray[np.int64]:
    """From the centre. An outlier has that of the last other sample, or 0 if there is none."""
    lasts = np.maximum.accumulate(np.where(is_outlier(values, kept), -1, np.arange(len(values))))
    return np.where(lasts < 0, 0, values[lasts] - centre)
