"""A plugin with one fault for each option. Only a payload that no encoder wrote sets it off."""

import os

from mdlzip.kit import Model, Option, compiled_unchecked, hookimpl, zeros


class Faulty(Model):
    name = "faulty"
    fault = Option("index", "what goes wrong", choices=("index", "exception", "crash"))

    def fit(self, block):
        return [0]

    def run(self, channel):
        parameter = channel.parameter(1 << 16)
        if self.fault == "index":
            _touch(zeros(1, "B"), parameter)
        elif parameter and self.fault == "exception":
            raise KeyError(parameter)
        elif parameter:
            os._exit(9)
        for _ in range(channel.size):
            channel.byte([1] * 256)


@compiled_unchecked
def _touch(table, at):
    table[at] = 1


@hookimpl
def mdlzip_models():
    return [Faulty]
