import contextlib
import io
import struct
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from mdlzip import DamagedError, registry
from mdlzip.kit import recognise, stored_samples
from mdlzip.numeric.reading import read_numbers, request
from mdlzip.plugins.numbers import Numbers
from tests.numbers.files import normals, npy, savetxt, wav
from tests.numbers.tables import CLEAN, COLUMNS, TABLES, encoded
from tests.numbers.test_text import PIECES


def rest_after_numbers(data, column=None, **options):
    """Checks that the filter that the reader names gives its numbers, and gives the file back."""
    numbers = read_numbers(data, column, **options)
    transform = registry.method(f"{numbers.filter}/kt").filter
    filtered = transform.forward(data)
    assert Numbers().backward(filtered, len(data)) == data
    stream = io.BytesIO(filtered)
    assert np.load(stream).tolist() == numbers.values.tolist()
    return stream.read()


@pytest.mark.parametrize("name", TABLES)
def test_every_table_is_taken_apart_and_rebuilt(name):
    rest = rest_after_numbers(encoded(TABLES[name][0]), "price")
    assert b"999" not in rest


@pytest.mark.parametrize("name", COLUMNS)
def test_every_lone_column_is_taken_apart_and_rebuilt(name):
    assert b"999" not in rest_after_numbers(encoded(COLUMNS[name][0]))


def test_a_name_with_the_signs_of_a_spec_stays_a_name():
    rest_after_numbers(b'a,"m/s; 5%, net"\n1,2\n3,5\n', "m/s; 5%, net")


CENTS = np.round(normals() * 30, 2) + 0.0  # Without negative zeros.


@pytest.mark.parametrize(
    "data",
    [
        savetxt(CENTS),
        savetxt(CENTS, fmt="%.6e"),
        savetxt(CENTS, fmt="%.2f", newline="\r\n"),
        savetxt(CENTS, fmt="%.5f").replace(b".", b","),
        savetxt(CENTS, fmt="%g"),
        savetxt(CENTS, fmt="%s"),
        savetxt(CENTS * 100, fmt="%d"),
        savetxt(CENTS, fmt="%.2f").decode().encode("utf-16"),
        npy(CENTS),
        npy(CENTS.astype(">f4")),
    ],
    ids=range(10),
)
def test_a_regular_file_leaves_almost_nothing_beside_its_numbers(data):
    assert len(rest_after_numbers(data)) < (150 if data.startswith(b"\x93") else 24)


def test_booleans_need_no_filter_but_survive_one():
    data = npy(CENTS > 0)
    assert read_numbers(data).filter is None
    assert stored_samples(data, recognise(data)).tolist() == read_numbers(data).values.tolist()
    assert Numbers().backward(Numbers().forward(data), len(data)) == data


def test_full_floats_leave_only_the_bytes_that_were_rounded_off():
    # Three decimals of a standard normal number fix at least its first two bytes, all but rarely.
    assert len(rest_after_numbers(npy(normals()))) < 150 + 6.1 * 500


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_the_other_channels_of_a_sound_are_kept(width):
    sound = wav([(n, 2 * n, 100 - n) for n in range(100)], width)
    assert len(rest_after_numbers(sound, 2)) < 70 + 200 * width


@given(
    table=st.sampled_from(["f2", "<f4", ">f4", "f8", "i1", ">u2", "i4"]).flatmap(
        lambda dtype: arrays.arrays(dtype, (6, 2))
    ),
    is_by_columns=st.booleans(),
    precision=st.sampled_from([None, 0, 3]),
)
@settings(max_examples=200)
def test_any_array_is_taken_apart_and_rebuilt(table, is_by_columns, precision):
    table = np.where(np.isfinite(table) & (np.abs(table.astype(float)) > 1e11), 1, table).astype(table.dtype)
    table[np.abs(table.astype(float)) < 1e-5] = 0  # Steps below 22 decimals are refused.
    table[0] = 7
    data = npy(np.asfortranarray(table) if is_by_columns else table)
    rest_after_numbers(data, 2, precision=precision, missing="skip")


@given(block=st.binary(max_size=60) | st.lists(st.sampled_from([*PIECES, "\1"])).map("".join).map(str.encode))
@settings(max_examples=300)
def test_any_block_comes_back(block):
    assert Numbers().backward(Numbers().forward(block), len(block)) == block


@pytest.mark.parametrize("block", [b"", b"words\n", CLEAN.encode(), npy([1, 2]), b"\1\n1\n2\n"])
def test_a_block_that_cannot_or_need_not_be_read_costs_one_byte(block):
    assert Numbers().forward(block) == block + b"\0"


def test_a_block_that_ends_inside_a_row_is_read_up_to_it():
    filtered = Numbers(column="price").forward(CLEAN.encode()[:-12])
    assert np.load(io.BytesIO(filtered)).tolist() == [125050, -275, 300]


def frozen(values, rest):
    header = b"{'descr':'<i2','fortran_order':False,'shape':(%d,)}\n" % len(values)
    return (
        b"\x93NUMPY\1\0" + struct.pack(f"<H{len(header)}s{len(values)}h", len(header), header, *values) + rest
    )


# Written from docs/numbers.md, and not by `forward`.
FROZEN = [
    (frozen([150, -5, 7, 200], b"\1\0\1\0x\n\1;\1\n\2?\n\1\n\2\1"), b"x\n1,5;-0,05\n?\n2,0\n"),
    (frozen([1, 2, 30], b"\0\0\0\0\n\1\0033\3.\0\1"), b"\n1\n2\n30."),
    (frozen([1, 0], b"\0\1\x12\0 \1\0032\3\1\1"), b" 1.000000000000000056e-01 0.000000000000000000e+00"),
    (frozen([9999], b"\0\1\2\2\1\1\1"), "1.00e+03".encode("utf-16-be")),
    (frozen([10, -20], struct.pack("<IIB???I", 1, 3, 2, 0, 1, 0, 0) + b"ab\1\2"), b"a\0\1b\xff\xfe"),
    (
        frozen([1, 25], struct.pack("<IIB???IIf", 0, 4, 4, 1, 0, 0, 1, 1, np.inf) + b"\1\2"),
        struct.pack("<3f", 0.1, np.inf, 2.5),
    ),
    # The words of 1.5 and 2.5 are 3E00 and 4100, so a remainder has two bytes.
    (frozen([2], struct.pack("<IIB???I", 0, 2, 2, 1, 0, 1, 0) + b"\x80\2\0\2"), struct.pack("<e", 2.25)),
]


@pytest.mark.parametrize(("filtered", "block"), FROZEN)
def test_the_format_is_as_documented(filtered, block):
    assert Numbers().backward(filtered, len(block)) == block


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("filtered", "block"), FROZEN)
def test_no_changed_or_cut_output_gives_another_size_or_error(filtered, block):
    for at in range(len(filtered)):
        changes = [filtered[:at] + bytes([byte]) + filtered[at + 1 :] for byte in b"\0\1\2\3\x169\x80\xff"]
        for hostile in [filtered[:at], filtered[at:], filtered[:at] + filtered[-2:], *changes]:
            with contextlib.suppress(DamagedError):
                assert len(Numbers().backward(hostile, len(block))) == len(block)


def test_a_run_cannot_swell_beyond_the_size():
    bomb = frozen([0] * 30_000, b"\0\0\0\0" + b"x" * 1_000_000 + b"\1\00330000\3\0\1")
    with pytest.raises(DamagedError, match="too long"):
        Numbers().backward(bomb, 30_000)


def test_the_options_are_those_of_the_reader():
    options = Numbers.options()
    assert tuple(options) == request.Request._fields
    assert options["delimiter"].choices == ["auto", *request.DELIMITERS]
    assert options["decimal"].choices == ["auto", *request.MARKS]
    assert options["precision"].between[1] == request.MAX_PRECISION


def test_listing_the_filter_does_not_import_numpy():
    script = "import sys, mdlzip.plugins.numbers; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
