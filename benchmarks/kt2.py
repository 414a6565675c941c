"""Order-2 KT as a plugin's author would write it, plain and compiled. own_model.py times it."""

import numpy as np

from mdlzip.kit import Model, Option, compiled


def code(channel, weights):
    context = 0
    for _ in range(channel.size):
        byte = channel.byte(weights[context])
        weights[context, byte] += 1
        context = (context << 8 | byte) & 0xFFFF


compiled_code = compiled(code)


class Plain(Model):
    name = "kt2-plain"
    dtype = Option("float64", "the type of the weights", choices=["float64", "float32"])

    def run(self, channel):
        code(channel, np.full((65536, 256), 0.5, self.dtype))


class Compiled(Plain):
    name = "kt2-compiled"

    def run(self, channel):
        compiled_code(channel, np.full((65536, 256), 0.5, self.dtype))
