"""A two-part code: mdlzip report --plugin examples/two_part.py -m roots FILE

It sends a distribution, and then the bytes under it. A count is only known to within about its square root,
so it sends each one's rounded root: (1/2) log2 n bits a parameter.
"""

import math

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Channel, Model, compiled, count_symbols


@compiled
def draw(channel: Channel, weights: NDArray[np.float64]) -> None:
    for _ in range(channel.size):
        channel.byte(weights)


class Roots(Model):
    """Sends which bytes occur and roughly how often, then the data."""

    name = "roots"

    def fit(self, block: bytes) -> list[int]:
        """Only the encoder runs this. It lists the integers that `run` will ask for, in order."""
        parameters = []
        for count in count_symbols(block):
            parameters += [1, round(math.sqrt(count)) - 1] if count else [0]
        return parameters

    def run(self, channel: Channel) -> None:
        weights = np.zeros(256)
        for byte in range(256):
            if channel.parameter(2):
                root = 1 + channel.parameter(math.isqrt(channel.size) + 1)
                weights[byte] = root * root
        draw(channel, weights)
