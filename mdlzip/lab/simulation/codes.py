"""Really encodes each sample with each code."""

import math
from collections.abc import Iterator, Sequence

from bitarray import bitarray

from mdlzip import registry
from mdlzip.coding.alphabet import Alphabet, alphabet_of
from mdlzip.errors import DamagedError, ModelError, SpecError, blaming
from mdlzip.lab.codewords import Code
from mdlzip.lab.simulation.records import CodeRow, Mean
from mdlzip.lab.sources.base import Floats, Symbols, SymbolSource
from mdlzip.model import Model

_DECODED_EVERY = 10


def memory(model: str, source: SymbolSource, length: int) -> int:
    """What the model needs for one sample. One that cannot code this source is refused."""
    made = registry.create(Model, _over_alphabet(model, source))
    if alphabet_of(made).size < source.size:
        raise SpecError(
            f"{model} runs over {alphabet_of(made).size} symbols, but {source.name} has {source.size}"
        )
    with blaming(f"model {model} failed in memory"):
        return int(made.memory(length))


class Encoders:
    def __init__(self, models: Sequence[str], source: SymbolSource, memlimit: int | None) -> None:
        self._source = source
        self._codes = {model: Code(_over_alphabet(model, source), memlimit=memlimit) for model in models}

    def measure(self, symbols: Symbols, replicate: int) -> Iterator[tuple[str, float]]:
        true_bits = self._source.bits(symbols)
        for model, code in self._codes.items():
            string = symbols.tobytes().translate(code.alphabet.members.ljust(256))
            codeword, ideal_bits = code.measure(string)
            is_decoded = replicate % _DECODED_EVERY == 0
            if is_decoded and not _decodes(code, codeword, string):
                raise ModelError(f"model {model} does not decode what it encoded, at n = {len(string)}")
            yield f"ideal {model}", ideal_bits - true_bits
            yield f"codeword {model}", len(codeword) - true_bits
            yield f"decoded {model}", is_decoded


def rows(models: Sequence[str], source: SymbolSource, n: int, figures: dict[str, Floats]) -> list[CodeRow]:
    minimax, law = source.minimax(n), source.dimension / 2 * math.log2(n)
    return [
        CodeRow(
            n,
            model,
            Mean.of(figures[f"ideal {model}"]),
            Mean.of(figures[f"codeword {model}"]),
            int(figures[f"decoded {model}"].sum()),
            *minimax,
            law,
        )
        for model in models
    ]


def _over_alphabet(model: str, source: SymbolSource) -> str:
    return registry.over_alphabet(Model, model, Alphabet(f"below{source.size}"))


def _decodes(code: Code, codeword: bitarray, string: bytes) -> bool:
    try:
        decoded = code.decode(codeword, len(string))
    except DamagedError:
        return False
    return (decoded.unpack() if isinstance(decoded, bitarray) else bytes(decoded)) == string
