"""Streams too large to keep, pinned by their digests: they fill the tables, and cross each change of layout.

Inputs and parameters are made here from hashes alone, so nothing but a coded probability can change them.
"""

import functools
import hashlib

from mdlzip.coding import run
from mdlzip.registry import method
from tests.built_ins import MODELS
from tests.golden import digest

LAYOUT_CHANGES = (128 << 10, 512 << 10, 768 << 10, 1 << 20)
FULL_BLOCK = 16 << 20
SHAPE = (24, 2, 3)
DEPTHS = [1 if byte in b"aeiost \n" else 2 if 32 <= byte < 127 else 3 for byte in range(256)]


def _noise(label, size):
    return hashlib.shake_128(label).digest(size)


@functools.cache
def _varied():
    """Words, numbers, binary strings and long passages, some common and some rare."""
    letters = (b"aaeeeiioostnrlcdmpuhg,.0123456 \n" * 8)[:256]
    text, raw = _noise(b"text", 1 << 16).translate(letters), _noise(b"raw", 1 << 16)
    draws = _noise(b"draws", FULL_BLOCK // 2)
    pieces = []
    for kind, high, low, spread in zip(*[iter(draws)] * 4, strict=True):
        start = (high << 8 | low) >> (spread & 7)
        pieces.append((raw if kind < 16 else text)[start : start + (300 if kind == 255 else 3 + kind % 11)])
    return b"".join(pieces)[:FULL_BLOCK]


def cases():
    """Each model and size. Two-part's stream follows its `fit`, which may change, so it has none."""
    yield from ((model, 2 << 20) for model in MODELS if model.startswith("mix"))
    yield from ((model, 1 << 20) for model in MODELS if model.startswith(("kt", "snml")))
    yield from (("mix@1:use=nums6", size + step) for size in LAYOUT_CHANGES for step in (-1, 0))
    yield "mix@1:use=text6", FULL_BLOCK
    yield from ((f"samples@1:dtype={dtype}", 2 << 20) for dtype in ("u1", "i2,channels=2", "i4,channels=5"))


def stream_digest(spec, size):
    model = method(spec).model
    if model.name == "mix":  # Parameters that `run` does not ask for are ignored.
        shape = [number - 1 for number in SHAPE] if model.fit(b"") else []
        model.fit = lambda block: shape + DEPTHS
    if model.name == "samples":
        model.fit_stored = lambda *arguments: [0, 0]
    return digest(run.encode(model, _varied()[:size], 2 * size).stream)
