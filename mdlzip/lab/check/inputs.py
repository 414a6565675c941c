"""The inputs of a check. They are seeded, so a failure can be repeated."""

import io
import itertools
import random
import struct
import wave

from mdlzip.coding.alphabet import Alphabet
from mdlzip.lab.check.records import Input

_WORDS = b"the of a code model that is short to bits learns from each byte, data. It 1984 (42) pays\n".split(
    b" "
)


def tiny(alphabet: Alphabet) -> list[Input]:
    """None is empty, since an archive runs no model for that."""
    first, last = _symbols(alphabet)[:1], _symbols(alphabet)[-1:]
    strings = [first, last, b"a", 2 * first, first + last, last + first, 2 * last, b"abc"]
    return [
        *(Input(f"0x{string.hex()}", string) for string in dict.fromkeys(strings)),
        text(17, alphabet),
    ]


def long(size: int, alphabet: Alphabet) -> list[Input]:
    symbols, noise = _symbols(alphabet), random.Random(1).randbytes(size)
    half = size // 2
    every_byte = bytes([*range(256), *reversed(range(256))])
    return [
        text(size, alphabet),
        Input(f"a run of 0x{symbols[0]:02x}", symbols[:1] * size),
        Input("random symbols", _spelled(noise, alphabet)),
        Input(f"a run of 0x{symbols[-1]:02x}", symbols[-1:] * size),
        Input("every byte in turn", every_byte[: max(size, 256)]),
        Input("a run that turns random", _spelled(b"e" * half + noise[half:], alphabet)),
        Input("a short period", _spelled((noise[:7] * size)[:size], alphabet)),
        Input("a WAV file", _sound(size)),
    ]


def text(size: int, alphabet: Alphabet) -> Input:
    words = random.Random(2).choices(_WORDS, k=size // 2 + 1)
    return Input("text", _spelled(b" ".join(words)[:size], alphabet))


def _sound(size: int) -> bytes:
    steps = random.Random(3).choices(range(-99, 100), k=max(size - 44, 2) // 2)
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(struct.pack(f"={len(steps)}H", *(n % 2**16 for n in itertools.accumulate(steps))))
    return file.getvalue()


def _symbols(alphabet: Alphabet) -> bytes:
    return alphabet.members if alphabet.is_partial else bytes(range(256))


def _spelled(data: bytes, alphabet: Alphabet) -> bytes:
    return data.translate((_symbols(alphabet) * 256)[:256])
