"""A whole model in one file: mdlzip --plugin examples/order1.py -m order1 FILE"""

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Channel, Model, Option, compiled, hookimpl


@compiled  # Without this line it is plain Python, and writes the same bytes.
def code(channel: Channel, weights: NDArray[np.float64]) -> None:
    previous = 0
    for _ in range(channel.size):
        byte = channel.byte(weights[previous])
        weights[previous, byte] += 1
        previous = byte


class Order1(Model):
    """Counts what follows each byte."""

    name = "order1"
    prior = Option(0.05, "the weight of a byte not yet seen", between=(1e-6, 100.0))

    def run(self, channel: Channel) -> None:
        code(channel, np.full((256, 256), self.prior))


@hookimpl
def mdlzip_models() -> list[type[Model]]:
    return [Order1]
