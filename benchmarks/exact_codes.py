"""Times the exact codes at order 0 beside the same adaptive codes on constriction.

mdlzip codes the whole file through `compress` and `decompress`, on one thread. constriction, whose speed
does not depend on the length, codes its first 200 kB.
"""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np
from measure import print_table

import mdlzip

try:
    from constriction import stream
except ImportError:
    raise SystemExit("constriction is missing; in the checkout, run: pip install '.[bench]'") from None

ROUNDS = 5
PEER_SIZE = 200_000
WEIGHTS: dict[str, Callable[[int], float]] = {
    "kt": lambda count: count + 0.5,
    "snml": lambda count: (count + 1) * math.exp(count * math.log1p(1 / count)) if count else 1.0,
}


def adapt(weight_of: list[float], size: int, code: Callable[[int, Any], int]) -> bytes:
    counts, weights, coded = [0] * 256, np.full(256, weight_of[0], np.float32), bytearray()
    for at in range(size):
        # A lazy model is constriction's fastest for a distribution that is used once.
        byte = code(at, stream.model.Categorical(weights, lazy=True))
        counts[byte] += 1
        weights[byte] = weight_of[counts[byte]]
        coded.append(byte)
    return bytes(coded)


def peer_speeds(name: str, data: bytes) -> tuple[float, float]:
    weight_of = [WEIGHTS[name](count) for count in range(len(data) + 1)]

    def encode(data: bytes) -> Any:
        encoder = stream.queue.RangeEncoder()
        adapt(weight_of, len(data), lambda at, model: encoder.encode(data[at], model) or data[at])
        return encoder.get_compressed()

    def decode(words: Any) -> bytes:
        decoder = stream.queue.RangeDecoder(words)
        return adapt(weight_of, len(data), lambda at, model: decoder.decode(model))

    return speeds(data, encode, decode)


def own_speeds(name: str, data: bytes) -> tuple[float, float]:
    return speeds(
        data, lambda d: mdlzip.compress(d, name, threads=1), lambda a: mdlzip.decompress(a, threads=1)
    )


def speeds(
    data: bytes, encode: Callable[[bytes], Any], decode: Callable[[Any], bytes]
) -> tuple[float, float]:
    """MB/s of CPU time, each way."""
    start = time.process_time()
    encoded = encode(data)
    middle = time.process_time()
    decoded = decode(encoded)
    end = time.process_time()
    if decoded != data:
        raise click.ClickException("a round trip failed")
    return len(data) / (middle - start) / 1e6, len(data) / (end - middle) / 1e6


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(file: Path) -> None:
    data = file.read_bytes()
    rows = []
    for name, peer in (("kt", "kt"), ("snml", "snml"), ("two-part", "kt")):
        rounds = [(*own_speeds(name, data), *peer_speeds(peer, data[:PEER_SIZE])) for _ in range(ROUNDS)]
        encode, decode, peer_encode, peer_decode = map(max, zip(*rounds, strict=True))
        figures = encode, peer_encode, encode / peer_encode, decode, peer_decode, decode / peer_decode
        rows.append([name, *(f"{figure:.{1 if figure > 5 else 2}f}" for figure in figures)])
    print_table(["", "encode MB/s", "constriction", "ratio", "decode MB/s", "constriction", "ratio"], rows)


if __name__ == "__main__":
    main()
