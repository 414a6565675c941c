"""Seeded sources of data, one for each kind that mdlzip treats differently.

`python corpora/sources.py` rewrites the sample files beside this one.
"""

import io
import itertools
import math
import random
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from mdlzip.lab.sources import create

Source = Callable[[random.Random], Iterator[bytes]]

COIN = create("bernoulli:p=0.1")
ECHO = create("markov:symbols=4,order=3,stay=0.7")
DIE = create("die:weights=1+1+1+1+1+5")
TREE = create("tree:leaves=1+10+100+000,p=0.2+0.8+0.1+0.6")
SEASONS = create("piecewise:symbols=4,p=0.1+0.1+0.1+0.5+0.2+0.1+0.25+0.25+0.25+0.1+0.1+0.6,cuts=0.2+0.5+0.85")
COUNTS = {
    "arrivals.npy": create("poisson:mean=20"),
    "waits.npy": create("geometric:mean=8"),
    "ranks.npy": create("monotone:symbols=256,power=1.5,shift=4"),
}


def _spelled(source, letters: bytes, size: int, rng: random.Random) -> Iterator[bytes]:
    """Samples of one of `mdlzip simulate`'s sources, each of this size."""
    while True:
        yield bytes(letters[symbol] for symbol in source.draw(np.array([rng.random() for _ in range(size)])))


def counts(source, rng: random.Random) -> bytes:
    """5,000 draws, as a .npy file of 16-bit integers."""
    file = io.BytesIO()
    np.save(file, np.array(list(next(_spelled(source, bytes(range(256)), 5000, rng))), "<u2"))
    return file.getvalue()


def coin(rng: random.Random) -> Iterator[bytes]:
    """Independent digits 0 and 1, of which a tenth are 1."""
    return _spelled(COIN, b"01", 10_000, rng)


def echo(rng: random.Random) -> Iterator[bytes]:
    """Letters a to d, each of which repeats the one three back with probability 0.7."""
    return _spelled(ECHO, b"abcd", 10_000, rng)


def loaded_die(rng: random.Random) -> Iterator[bytes]:
    """Independent digits 1 to 6: six has probability 1/2, and the others 1/10."""
    return _spelled(DIE, b"123456", 64, rng)


def tree(rng: random.Random) -> Iterator[bytes]:
    """Digits 0 and 1 from a tree source with four leaves."""
    return _spelled(TREE, b"01", 10_000, rng)


def seasons(rng: random.Random) -> Iterator[bytes]:
    """Letters a to d, whose frequencies change three times in each 10,000."""
    return _spelled(SEASONS, b"abcd", 10_000, rng)


def gauge(rng: random.Random) -> Iterator[bytes]:
    """A table of 1,000 days: `level` changes its mean or spread three times, and `flow` has lags 1 and 7."""
    yield b"day,level,flow\n"
    pieces = [(200, 10.0, 1.0), (250, 13.0, 1.0), (300, 13.0, 3.0), (250, 8.0, 1.5)]
    levels = [rng.gauss(mean, spread) for days, mean, spread in pieces for _ in range(days)]
    flows = [0.0] * 7
    for day, level in enumerate(levels):
        flows.append(0.5 * flows[-1] + 0.35 * flows[-7] + rng.gauss(0, 2))
        yield f"{day},{level:.2f},{50 + flows[-1]:.2f}\n".encode()


def weather(rng: random.Random) -> Iterator[bytes]:
    """A Markov chain of order 1 over s, c and r, which keeps its state with probability 0.9."""
    state = b"s"
    while True:
        if rng.random() >= 0.9:
            state = rng.choice([other for other in (b"s", b"c", b"r") if other != state])
        yield state


def prose(rng: random.Random) -> Iterator[bytes]:
    """Sentences of made-up words with Zipf's frequencies."""
    syllables = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 3))) for _ in range(600)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    while True:
        sentence = " ".join(rng.choices(words, cum_weights=weights, k=rng.randint(3, 12)))
        yield (sentence.capitalize() + rng.choice([". ", ".\n", ", "])).encode()


def log(rng: random.Random) -> Iterator[bytes]:
    """Comma-separated records of requests."""
    for request in itertools.count(1000):
        path = f"/{rng.choice(['api', 'static', 'shop'])}/{rng.choice(['cart', 'item', 'list'])}"
        yield f'{request},"GET {path}?id={rng.randrange(50)}",{rng.choice([200, 200, 404])},[ok]\n'.encode()


def readings(rng: random.Random) -> Iterator[bytes]:
    """Comma-separated measurements."""
    for hour in itertools.count():
        station, warmth = rng.choice(["north", "harbour", "pass"]), 9 * math.sin(hour / 4) + rng.gauss(5, 1)
        yield f"{station},{hour // 24},{hour % 24},{warmth:.1f},{rng.randrange(990, 1020)}\n".encode()


def markup(rng: random.Random) -> Iterator[bytes]:
    """XML elements that hold sentences."""
    for number, sentence in enumerate(prose(rng)):
        tag = rng.choice(["title", "note", "line"])
        yield f'  <{tag} id="{number}">{sentence.decode().strip()}</{tag}>\n'.encode()


def source_code(rng: random.Random) -> Iterator[bytes]:
    """Indented assignments and calls."""
    names = [sentence.split()[-1].decode().strip(".,") for sentence in itertools.islice(prose(rng), 60)]
    while True:
        result, function, argument = rng.choices(names, k=3)
        yield f"{'    ' * rng.randint(1, 3)}{result} = self._{function}({argument}[0])\n".encode()


def dna(rng: random.Random) -> Iterator[bytes]:
    """Lines of 60 bases."""
    while True:
        yield bytes(rng.choices(b"ACGT", [3, 2, 2, 3], k=60)) + b"\n"


def machine_code(rng: random.Random) -> Iterator[bytes]:
    """A few x86 instructions, and relative calls to a few places."""
    instructions = [b"\x55", b"\x48\x89\xe5", b"\x8b\x45\x08", b"\x83\xc4\x10", b"\x5d\xc3", b"\x6a\x01"]
    targets = [rng.randrange(1 << 18) for _ in range(20)]
    position = 0
    while True:
        code = b"".join(rng.choices(instructions, k=rng.randint(1, 6))) + b"\xe8"
        position += len(code) + 4
        yield code + struct.pack("<i", rng.choice(targets) - position)


def samples(rng: random.Random) -> Iterator[bytes]:
    """A noisy tone, in 16-bit samples."""
    for time in itertools.count():
        yield struct.pack("<h", round(3000 * math.sin(time / 41.3) + rng.gauss(0, 20)))


def raster(rng: random.Random) -> Iterator[bytes]:
    """Rows of 211 pixels in three tints. Each row of brightness is the last, a little disturbed."""
    row = list(itertools.accumulate(rng.gauss(0, 4) for _ in range(211)))
    while True:
        row = [0.998 * value + rng.gauss(0, 0.7) for value in row]
        yield bytes(round(tint + value + rng.random()) % 256 for value in row for tint in (170, 120, 60))


def prices(rng: random.Random) -> Iterator[bytes]:
    """Doubles that are whole hundredths, in a random walk."""
    hundredths = 20_000
    while True:
        hundredths += rng.randint(-3, 3)
        yield struct.pack("<d", hundredths / 100)


def table(rng: random.Random) -> Iterator[bytes]:
    """Records of 23 bytes, each with a few small changes from the last."""
    record = bytearray(rng.randbytes(23))
    while True:
        for column in rng.choices(range(len(record)), k=8):
            record[column] = (record[column] + rng.choice([-1, 1])) % 256
        yield bytes(record)


def binary(rng: random.Random) -> Iterator[bytes]:
    """Binary strings of many lengths, drawn again and again from a pool."""
    pool = [rng.randbytes(rng.randint(2, 30)) for _ in range(100)]
    while True:
        yield rng.choice(pool) + bytes([rng.randrange(8)])


def noise(rng: random.Random) -> Iterator[bytes]:
    """Uniform bytes, which nothing compresses."""
    while True:
        yield rng.randbytes(4096)


def draw(source: Source, size: int, seed: int = 0) -> bytes:
    data = bytearray()
    pieces = source(random.Random(seed))
    while len(data) < size:
        data += next(pieces)
    return bytes(data[:size])


def files() -> dict[str, bytes]:
    texts = {"loaded-die.txt": loaded_die, "weather.txt": weather, "tree.txt": tree, "seasons.txt": seasons}
    texts |= {"coin.txt": coin, "echo.txt": echo}
    return {
        **{name: draw(source, 10_000) for name, source in texts.items()},
        **{name: counts(source, random.Random(name)) for name, source in COUNTS.items()},
        "gauge.csv": b"".join(gauge(random.Random(0))),
        "requests.csv": b"request,line,status,note\n"
        + b"".join(itertools.islice(log(random.Random(0)), 300)),
    }


if __name__ == "__main__":
    for name, content in files().items():
        Path(__file__).with_name(name).write_bytes(content)
