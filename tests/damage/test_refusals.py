"""Damage is an error that gives its reason, and only verified blocks come out before it."""

import io
import itertools
import zlib

import pytest

from mdlzip import DamagedError, MdlzipError, SpecError, UnsupportedError, compress, decompress, spec
from mdlzip.archive.frames import MAGIC, read_frames
from tests.command import mdlzip
from tests.damage.archives import BLOCK, flipped, forged, sample, small_reader

OUT_OF_ORDER = "blocks are missing, repeated or out of order at offset"


def refusal(archive):
    """What comes out before the error, and the error."""
    output = io.BytesIO()
    with pytest.raises(MdlzipError) as raised:
        output.writelines(small_reader().read(io.BytesIO(archive)))
    return output.getvalue(), raised.value


def whole_frames_before(at):
    return sum(end <= at for end in itertools.accumulate(map(len, sample()[1])))


def test_the_sample_has_every_kind_of_block_and_decodes():
    originals, frames = sample()
    specs = [frame.header.spec.split(":")[0] for frame in read_frames(io.BytesIO(b"".join(frames)))]
    assert specs == ["mix", "kt", "", "x86/kt", "two-part"]
    assert decompress(b"".join(frames)) == b"".join(originals)


def test_every_prefix_is_refused_as_cut_short_after_its_whole_blocks():
    originals, frames = sample()
    archive = b"".join(frames)
    for length in range(len(archive)):
        output, error = refusal(archive[:length])
        assert output == b"".join(originals[: whole_frames_before(length)]), length
        assert ("cut short" if length else "not an mdlzip archive") in str(error), length


def test_every_flipped_bit_is_refused_before_its_block_is_decoded():
    originals, frames = sample()
    archive = b"".join(frames)
    for at, bit in itertools.product(range(len(archive)), range(8)):
        damaged, passed = flipped(archive, at, bit), []
        with pytest.raises(UnsupportedError if at == len(MAGIC) else DamagedError):
            passed.extend(read_frames(io.BytesIO(damaged)))
        assert len(passed) == whole_frames_before(at), (at, bit)
        if bit == at % 8:  # The blocks before the damage decode alike for every bit.
            assert refusal(damaged)[0] == b"".join(originals[: len(passed)]), at


# Each is a function of two archives' frames, then the blocks that come out, then the reason.
DAMAGE = {
    "cut-at-a-boundary": (lambda a, b: a[:3], 3, f"cut short, after {3 * BLOCK} bytes"),
    "cut-in-a-block": (lambda a, b: [*a[:2], a[2][:50]], 2, "cut short in the middle of a block"),
    "payload-bit": (lambda a, b: [a[0], flipped(a[1], -6), *a[2:]], 1, f"offset {BLOCK} fails its check"),
    "header-bit": (lambda a, b: [a[0], flipped(a[1], 8), *a[2:]], 1, "header fails its check"),
    "magic-bit": (lambda a, b: [a[0], flipped(a[1], 1), *a[2:]], 1, "no block starts where one should"),
    "first-dropped": (lambda a, b: a[1:], 0, f"{OUT_OF_ORDER} 0"),
    "dropped": (lambda a, b: a[:2] + a[3:], 2, f"{OUT_OF_ORDER} {2 * BLOCK}"),
    "repeated": (lambda a, b: a[:2] + a[1:], 2, f"{OUT_OF_ORDER} {2 * BLOCK}"),
    "last-repeated": (lambda a, b: a + a[-1:], 5, f"{OUT_OF_ORDER} {5 * BLOCK}"),
    "moved": (lambda a, b: [a[0], a[2], a[1], *a[3:]], 1, f"{OUT_OF_ORDER} {BLOCK}"),
    "foreign": (lambda a, b: [*a[:2], b[2], *a[3:]], 2, f"{OUT_OF_ORDER} {2 * BLOCK}"),
    "foreign-last": (lambda a, b: a[:4] + b[4:], 4, f"{OUT_OF_ORDER} {4 * BLOCK}"),
    "cut-then-joined": (lambda a, b: a[:2] + b, 2, f"{OUT_OF_ORDER} {2 * BLOCK}"),
    "joined-to-a-cut-one": (lambda a, b: a + b[:1], 6, f"cut short, after {BLOCK} bytes"),
    "joined-to-a-flipped-one": (lambda a, b: [*a, flipped(b[0], -6), *b[1:]], 5, "offset 0 fails its check"),
    "trailing-junk": (lambda a, b: [*a, b"junk!"], 5, "what follows the end of the archive is not another"),
    "trailing-zero": (lambda a, b: [*a, b"\0"], 5, "what follows the end of the archive is not another"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_the_command_gives_the_reason_and_writes_only_verified_blocks(name):
    damage, good_blocks, reason = DAMAGE[name]
    (first, a), (second, b) = sample(), sample(1)
    archive, expected = b"".join(damage(a, b)), b"".join((first + second)[:good_blocks])

    result = mdlzip("-d", "-T", "3", input=archive, status=1)

    assert result.stdout == expected
    assert reason in result.stderr.decode()
    output, error = refusal(archive)  # A source that can seek is read by another path.
    assert output == expected
    assert reason in str(error)


def test_a_damaged_file_leaves_no_output_and_fails_the_test(tmp_path):
    archive = tmp_path / "a.mdlz"
    archive.write_bytes(flipped(b"".join(sample()[1]), -6))
    for flags in (["-d", "--rm"], ["-t"]):
        result = mdlzip(*flags, archive, status=1)
        assert f"a.mdlz: damaged: the block at offset {4 * BLOCK} fails" in result.stderr.decode()
        assert (result.stdout, list(tmp_path.iterdir())) == (b"", [archive])


def sealed(fields):
    header = MAGIC + fields + bytes(4)
    return header + zlib.crc32(header).to_bytes(4, "little") + bytes(4)


@pytest.mark.parametrize(
    ("archive", "error", "reason"),
    [
        (sealed(b"\2\1\0\0"), UnsupportedError, "format 2"),
        (sealed(b"\1\x81\0\0\0"), DamagedError, "malformed number"),
        (sealed(b"\1" + b"\xff" * 9 + b"\1\0\0"), DamagedError, "malformed number"),
        (forged("", 0, count=2), DamagedError, "not one that an encoder writes"),
        (forged("kt", 3, b"abc"), DamagedError, "not one that an encoder writes"),
        (forged("k t", 9), DamagedError, "not one that an encoder writes"),
        (forged("x86/kt", 9, filtered_size=-1), DamagedError, "not one that an encoder writes"),
        (forged("", 3, b"abc"), DamagedError, "the result fails its check"),
        (forged("kt", 99, b"a"), DamagedError, "stream ends too soon"),
        (forged("x86/kt", 9, filtered_size=0), DamagedError, "the result fails its check"),
        (forged("kt@2", 9), UnsupportedError, "revision 2"),
        (forged("kt:order=1,order=1", 9), UnsupportedError, "an option twice"),
        (forged("x86/x86/kt", 9), UnsupportedError, "cannot read"),
        (forged("kt;a,b;1;00000000", 9), UnsupportedError, "cannot read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_frame_that_passes_its_checks_must_still_make_sense(archive, error, reason):
    with pytest.raises(error, match=reason):
        decompress(archive)


def test_an_option_that_could_not_be_stored_as_given_is_refused():
    with pytest.raises(SpecError, match="cannot read"):
        spec.parse("model:file=caf\udce9")
    with pytest.raises(SpecError, match="at most 4096"):
        compress(b"", "kt:order=" + "0" * 4096)
