"""Times a user's order-2 KT, plain and compiled, beside the same loop on constriction.

All run on one thread, and make their table of weights within the time. Compiled code takes the whole file,
and the others its first megabyte. The verification pass is left out, and then timed on its own.
"""

import time
from pathlib import Path
from typing import Any

import click
import numpy as np
from exact_codes import speeds, stream
from measure import print_table, rounds_option

import mdlzip

SLOW_SIZE = 1_000_000
TARGETS = {"plain": 2, "compiled": 25}


def peer_speeds(data: bytes, dtype: str) -> tuple[float, float]:
    categorical = stream.model.Categorical  # Its lazy form is the fastest for a distribution used once.

    def encode(data: bytes) -> Any:
        encoder, weights, context = stream.queue.RangeEncoder(), np.full((65536, 256), 0.5, dtype), 0
        for byte in data:
            encoder.encode(byte, categorical(weights[context], lazy=True))
            weights[context, byte] += 1
            context = (context << 8 | byte) & 0xFFFF
        return encoder.get_compressed()

    def decode(words: Any) -> bytes:
        decoder, weights, context = stream.queue.RangeDecoder(words), np.full((65536, 256), 0.5, dtype), 0
        decoded = bytearray()
        for _ in data:
            decoded.append(byte := decoder.decode(categorical(weights[context], lazy=True)))
            weights[context, byte] += 1
            context = (context << 8 | byte) & 0xFFFF
        return bytes(decoded)

    return speeds(data, encode, decode)


def own_speeds(data: bytes, model: str) -> tuple[float, float]:
    return speeds(
        data,
        lambda data: mdlzip.compress(data, model, verify=False, threads=1),
        lambda archive: mdlzip.decompress(archive, threads=1),
    )


def seconds_to_compress(data: bytes, model: str, verify: bool) -> float:
    """On the clock, since the check runs in another process."""
    start = time.perf_counter()
    mdlzip.compress(data, model, verify=verify, threads=1)
    return time.perf_counter() - start


def row_for(data: bytes, way: str, dtype: str, rounds: int) -> list[str]:
    model, own_data = f"kt2-{way}:dtype={dtype}", data if way == "compiled" else data[:SLOW_SIZE]
    own_speeds(bytes(10_000), model)  # It may have to compile.
    trials = [(*own_speeds(own_data, model), *peer_speeds(data[:SLOW_SIZE], dtype)) for _ in range(rounds)]
    encode, decode, peer_encode, peer_decode = map(max, zip(*trials, strict=True))
    ratios = encode / peer_encode, decode / peer_decode
    bare, checked = (
        min(seconds_to_compress(own_data, model, v) for _ in range(rounds)) for v in (False, True)
    )
    return [
        f"{way}, {dtype}",
        *(f"{figure:.2f}" for figure in (encode, peer_encode, ratios[0], decode, peer_decode, ratios[1])),
        f"{TARGETS[way]}: {'met' if min(ratios) >= TARGETS[way] else 'MISSED'}",
        f"{bare:.2f} + {checked - bare:.2f}",
    ]


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@rounds_option
def main(file: Path, rounds: int) -> None:
    mdlzip.load_plugin(Path(__file__).with_name("kt2.py"))
    rows = [
        row_for(file.read_bytes(), way, dtype, rounds) for way in TARGETS for dtype in ("float64", "float32")
    ]
    each_way = [
        heading for way in ("encode", "decode") for heading in (f"{way} MB/s", "constriction", "ratio")
    ]
    print_table(["", *each_way, "target", "encode + verify, s"], rows)


if __name__ == "__main__":
    main()
