"""A whole model in one file: mdlzip --plugin examples/order1.py -m order1 FILE"""

import numpy as np

from mdlzip.kit import Channel, Model, Option, compiled


class Order1(Model):
    """Counts what follows each byte."""

    name = "order1"
    prior = Option(0.05, "the weight of a byte not yet seen", between=(0.001, 100.0))

    @compiled  # Without this line it is plain Python, and writes the same bytes.
    def run(self, channel: Channel) -> None:
        weights = np.full((256, 256), self.prior)
        previous = 0
        for _ in range(channel.size):
            byte = channel.byte(weights[previous])
            weights[previous, byte] += 1
            previous = byte
