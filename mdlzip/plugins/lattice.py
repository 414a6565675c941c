"""For the codes of numbers whose samples may all be some multiple apart."""

import numpy as np
from numpy.typing import NDArray


def common_step(values: NDArray[np.int64]) -> int:
    """The greatest integer that divides every difference, or 1 if they are all equal."""
    return max(int(np.gcd.reduce(values - values[0])), 1)
