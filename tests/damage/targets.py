"""What the fuzzer tries. A target takes a seeded generator and a case number, and raises on any fault."""

import contextlib
import io
import zlib
from functools import partial

import mdlzip
from mdlzip import DamagedError, MdlzipError, ModelError, SpecError, UnsupportedError, registry, spec
from mdlzip.archive import blocks
from mdlzip.archive.frames import Frame, read_frames
from mdlzip.archive.splits import Parts
from mdlzip.coding import run
from mdlzip.kit import Split, Stretch
from mdlzip.render.listing import listing
from tests.damage import inputs
from tests.damage.archives import forged, framed, raw, salvaged, sample, small_reader, stored, without

KIB = 1 << 10


@contextlib.contextmanager
def refusing(*allowed):
    """Let a refusal pass, unless it stands for a fault.

    The host reports whatever a model raises as damage. An IndexError behind that would have been a wild
    access without bounds checks, and a ModelError is a broken contract.
    """
    try:
        yield
    except allowed as error:
        cause = error
        while cause:
            if isinstance(cause, ModelError) or not isinstance(cause, MdlzipError):
                raise
            cause = cause.__cause__


def container(rng, number):
    """Raw damage gives the original or an error, after only its own bytes."""
    originals, frames = sample(number % 4)
    original, archive, output = b"".join(originals), inputs.mutated(rng, b"".join(frames)), io.BytesIO()
    with refusing(DamagedError, UnsupportedError):
        output.writelines(small_reader().read(io.BytesIO(archive)))
        assert output.getvalue() == original
    assert original.startswith(output.getvalue())


def headers(rng, number):
    """Headers that lie, with their checks repaired, are read, listed and salvaged without a fault."""
    originals, frames = sample(number % 4)
    frames = list(read_frames(io.BytesIO(b"".join(frames))))
    pieces, at = list(map(raw, frames)), rng.randrange(len(frames))
    header, payload = frames[at]
    if rng.random() < 0.3:
        fields, *rest = frames[at].pieces()
        fields = inputs.mutated(rng, fields[:-4])
        pieces[at] = fields + zlib.crc32(fields).to_bytes(4, "little") + b"".join(rest)
    else:
        field = rng.choice(["offset", "size", "filtered_size", "payload_size"])
        lies = [
            {field: rng.choice([0, getattr(header, field) + 1, inputs.size(rng, 1 << 64)])},
            {"spec": inputs.spec_text(rng).encode(errors="replace").decode("latin-1")},
            {"spec": rng.choice(["", *inputs.specs("model")])},
            {"is_last": not header.is_last},
        ]
        pieces[at] = raw(Frame(header._replace(**rng.choice(lies)), payload))
    archive = b"".join(pieces)
    with refusing(MdlzipError):
        for block in small_reader().read(io.BytesIO(archive)):
            assert block in originals
    with refusing(DamagedError, UnsupportedError):
        list(listing("name", (frame.header for frame in read_frames(io.BytesIO(archive))), each_block=True))
    with refusing(MdlzipError):
        salvaged(archive)


def salvage(rng, number):
    """Every frame that survives is recovered, and the output is the original less the listed ranges."""
    if number % 8:
        originals = [rng.randbytes(inputs.size(rng, 300)) for _ in range(rng.randint(1, 8))]
        frames = stored(*originals)
    else:
        originals, frames = sample(number // 8 % 4)
    kept = [frame for frame in frames if rng.random() < 0.9]
    if rng.random() < 0.3:
        rng.shuffle(kept)
    archive = inputs.mutated(rng, b"".join(kept))
    expected = b"".join(block for block, frame in zip(originals, frames, strict=True) if frame in archive)
    try:
        output, losses = salvaged(archive)
    except DamagedError:
        assert not expected
        return
    # Junk before or after the archive is listed as another, wholly lost.
    ranges = [(1, start, end) for _, start, end in losses if (start, end) != (0, None) or not output]
    assert output == expected == without(ranges, b"".join(originals))


def specs(rng, number):
    """A typed or stored spec is refused as such, or means the same once it has been written out."""
    text = inputs.spec_text(rng)
    with refusing(SpecError):
        stages = spec.parse(text)
        written = "/".join(map(str, stages))
        assert len(written) > spec.MAX_SPEC_LENGTH or spec.parse(written) == stages
    for resolve, error in ((registry.method, SpecError), (registry.stored_method, UnsupportedError)):
        method = None
        with refusing(error):
            method = resolve(text)
        if method:
            assert registry.stored_method(method.spec).stages == method.stages


def planner(rng, number):
    """Whatever a planner takes the content for, it round-trips."""
    data = inputs.data(rng, inputs.size(rng, rng.choice([4 * KIB, 4 * KIB, 160 * KIB])))
    block_size = rng.choice([None, None, len(data) // 3 + 1])
    archive = mdlzip.compress(data, planner=_turn("planner", number), block_size=block_size, threads=1)
    assert mdlzip.decompress(archive, threads=1) == data


def splits(rng, number):
    """A changed split block, in a frame that passes its checks, gives the original or an error."""
    piece = inputs.data(rng, inputs.size(rng, 2 * KIB))
    block = piece + rng.randbytes(100) + piece * 3 + bytes(400)
    stretches = [Stretch(len(piece)), Stretch(100, 1), Stretch(len(piece), distance=len(piece) + 100)]
    stretches += [Stretch(2 * len(piece), distance=len(piece)), Stretch(400, 2)]
    parts = Parts.planned(Split([_method(rng, number), None, "kt"], stretches), block)
    frame = blocks.pack(parts, block, False, blocks.Place(0)).frame(None, True)
    _expect(block, raw(frame), must_decode=True)
    header, payload = frame
    if header.spec:
        payload = (inputs.mutated(rng, payload[:24]) + payload[24:])[: header.size - 1]
        _expect(block, raw(Frame(header._replace(payload_size=len(payload)), payload)))


def filters(rng, number):
    """A filter is undone exactly, and can be undone on bytes that it never wrote."""
    transform = registry.method(f"{_turn('filter', number)}/kt").filter
    data = inputs.mutated(rng, inputs.data(rng, inputs.size(rng, 4 * KIB)))
    assert transform.backward(transform.forward(data), len(data)) == data
    for filtered in (data, inputs.mutated(rng, transform.forward(data))):
        with contextlib.suppress(DamagedError):
            transform.backward(filtered, rng.choice([len(data), inputs.size(rng, 8 * KIB)]))


def encoders(rng, number):
    data = inputs.data(rng, inputs.size(rng, 16 * KIB))
    assert mdlzip.decompress(mdlzip.compress(data, _method(rng, number), threads=1), threads=1) == data


def decoders(rng, number):
    _decode(rng, _method(rng, number), inputs.size(rng, 16 * KIB))


def large(rng, number):
    _decode(rng, _method(rng, number), rng.randint(64 * KIB, 300 * KIB))


def large_mix(sizes, rng, number):
    recipes = [text for text in inputs.specs("model") if registry.method(text).model.name == "mix"]
    if not recipes:
        return
    text, size = recipes[number % len(recipes)], rng.choice(sizes) + rng.choice([0, 1, rng.randrange(9999)])
    if number // len(recipes) % 2 == number % len(recipes) % 2:  # Each recipe gets both kinds in turn.
        start = inputs.mix_parameters(rng, registry.method(text).model)
        _expect(None, forged(text, size, start + inputs.noise(rng, size - 1 - len(start))))
    else:
        _decode(rng, text, size, kinds=["mutated", "tail", "size"])


def _decode(rng, text, size, kinds=("mutated", "tail", "size", "noise")):
    """Decode a payload that is not the encoder's, in a frame that passes its checks."""
    method, kind = registry.method(text), rng.choice(kinds)
    if kind == "noise":
        length = rng.choice([size - 1, rng.randrange(size)])
        return _expect(None, forged(method.spec, size, inputs.noise(rng, length)))
    block = inputs.data(rng, size)
    (frame,) = framed([(text, block)])
    _expect(block, raw(frame), must_decode=True)
    payload, filtered_size = frame.payload, frame.header.filtered_size
    if not frame.header.spec:
        payload = run.encode(method.model, bytes(size), size).stream or b""
    if kind == "size":
        size = max(len(payload) + 1, size + rng.choice([-1, 1]) * inputs.size(rng, size))
        filtered_size = rng.choice([size, filtered_size])
    elif kind == "tail":
        payload = payload[: rng.randint(0, len(payload))] + inputs.noise(rng, size)
    else:
        payload = inputs.mutated(rng, payload)
    check = frame.header.data_check
    _expect(
        block, forged(method.spec, size, payload[: size - 1], filtered_size=filtered_size, data_check=check)
    )


def _expect(block, archive, must_decode=False):
    with refusing(*([] if must_decode else [DamagedError])):
        output = mdlzip.decompress(archive, threads=1)
        assert output == block or (block is None and zlib.crc32(output) == 0)


def _turn(kind, number):
    return inputs.specs(kind)[number % len(inputs.specs(kind))]


def _method(rng, number):
    model = _turn("model", number)
    return f"{rng.choice(inputs.specs('filter'))}/{model}" if rng.random() < 0.2 else model


# Each target, with the number of its cases in a quick run.
TARGETS = {
    "container": (container, 100),
    "headers": (headers, 100),
    "salvage": (salvage, 300),
    "specs": (specs, 600),
    "planner": (planner, 30),
    "splits": (splits, 40),
    "filters": (filters, 90),
    "encoders": (encoders, 150),
    "decoders": (decoders, 240),
    "large": (large, 2),
    # From 128 KiB mix sends a tree. From 512 KiB it interleaves two segments, and from 1 MiB four.
    "mix-tree": (partial(large_mix, [128 * KIB]), 10),
    "mix-segments": (partial(large_mix, [512 * KIB, 768 * KIB]), 1),
    "mix-four-segments": (partial(large_mix, [1024 * KIB]), 2),
}
