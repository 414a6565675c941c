import contextlib
import os
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdlzip.numeric.reading import NumbersError, numbers_of, read_numbers
from tests.numbers.files import normals, npy, savetxt, wav


def answer(numbers):
    return numbers.values.tolist(), numbers.precision


def every_way(array):
    shortest = "".join(f"{number}\n" for number in array.tolist()).encode()
    return [
        numbers_of(array),
        numbers_of(array.tolist()),
        *map(read_numbers, [npy(array), savetxt(array), shortest]),
    ]


@pytest.mark.parametrize(
    ("array", "precision"),
    [
        (normals(), 3),
        (normals().astype("f4"), 3),
        (normals() * 1e-6, 9),
        (normals() + 1e9, 3),
        (normals() * 1e7, 0),
        (np.round(normals(), 2), 2),
        (np.round(normals(), 2).astype("f4"), 2),
        (np.round(normals() * 50), 0),
        (np.arange(50) * 0.1, 1),
        (np.full(5, 2 / 3), 3),
    ],
)
def test_the_same_floats_give_one_answer_from_every_kind_of_file(array, precision):
    expected = [round(number * 10**precision) for number in array.tolist()]
    assert [answer(numbers) for numbers in every_way(array)] == [(expected, precision)] * 5


def test_rounding_is_said_and_only_then():
    assert numbers_of(normals()).notes[0].startswith("rounded 500 of 500 numbers to 3 decimals")
    assert numbers_of([2.675, 2.665, 1.5], 2).notes == ("rounded 2 of 3 numbers to 2 decimals",)
    assert numbers_of([2.675, 2.665, 1.5], 2).values.tolist() == [268, 266, 150]
    assert numbers_of(np.float32([0.1, 2.25]), 9).notes == numbers_of([3, 4], 2).notes == ()
    assert numbers_of(np.float32([0.1, 2.25]), 9).values.tolist() == [100_000_000, 2_250_000_000]


@pytest.mark.parametrize("dtype", ["u1", ">i2", "<u4", "i8", "f2", ">f4", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_a_column_of_a_table_is_chosen_by_its_number(dtype, order):
    numbers = read_numbers(npy(np.array([[1, 2], [3, 4], [5, 6]], dtype, order=order)), 2)
    assert (answer(numbers), numbers.label, numbers.notes) == (([2, 4, 6], 0), "column 2", ())


def test_a_field_of_records_is_chosen_by_its_name():
    records = np.array([("a", 1.5, 7), ("b", 2.5, 8)], [("id", "U1"), ("mass", "f4"), ("n", "i2")])
    assert answer(read_numbers(npy(records), "mass")) == ([15, 25], 1)
    assert answer(numbers_of(records[["id", "n"]])) == ([7, 8], 0)
    with pytest.raises(NumbersError, match="choose with --column: 2 'mass', 3 'n'"):
        read_numbers(npy(records))


@pytest.mark.parametrize("width", [2, 3, 4])
def test_a_channel_of_a_sound_is_chosen_by_its_number(width):
    top = 2 ** (8 * width - 1)
    sound = wav([(0, -top), (1, top - 1), (2, -1)], width)
    assert read_numbers(sound, 2).values.tolist() == [-top, top - 1, -1]
    with pytest.raises(NumbersError, match="2 channels of numbers; choose with --column: 1, 2"):
        read_numbers(sound)


def test_only_what_a_model_cannot_see_needs_the_filter():
    assert read_numbers(npy([1, 2])).filter is read_numbers(wav([(1,), (200,)], 1)).filter is None
    assert read_numbers(npy([1, 2]), precision=1).filter == "numbers:precision=1"
    assert read_numbers(npy([1.0, 2.0])).filter == "numbers:precision=0"
    assert read_numbers(wav([(1, 2)]), "2").filter == "numbers:column=2,precision=0"


def test_bytes_that_are_lacking_or_left_over_are_said():
    assert read_numbers(wav([(1,), (2,), (3,)])[:-2]).notes == ("the sound ends 2 bytes early",)
    assert read_numbers(npy([1, 2]) + b"abc").notes == ("skipped 3 bytes after the array",)


def test_missing_values_are_skipped_only_on_request():
    for gappy in ([1, np.nan, 3], [1, None, 3], np.ma.array([1, 2, 3], mask=[0, 1, 0])):
        with pytest.raises(NumbersError, match=r"index 1 is nan.*--missing skip"):
            numbers_of(gappy)
        numbers = numbers_of(gappy, missing="skip")
        assert (answer(numbers), numbers.notes) == (([1, 3], 0), ("skipped 1 missing value, from index 1",))


FLOAT_WAV = wav([(1,), (2,)], 4).replace(b"\x10\0\0\0\1\0", b"\x10\0\0\0\3\0")


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (npy(np.array([0, 2**53])), {}, "9007199254740992, at index 1, is too large"),
        (npy(np.array([-(2**63)])), {}, "too large"),
        (npy([1e12]), {"precision": 5}, "give --precision 3 or less"),
        (npy(normals() * 1e-30), {}, "rescale"),
        (npy(np.zeros((2, 3, 4))), {}, r"shape is \(2, 3, 4\)"),
        (npy([1j]), {}, "complex128"),
        (npy(["1"]), {}, "not integers or floats"),
        (npy([]), {}, "no numbers"),
        (npy([np.nan]), {"missing": "skip"}, "no numbers"),
        (npy([1, 2, 3])[:-1], {}, "damaged or incomplete"),
        (npy([1]).replace(b"(1,), }" + b" " * 14, b"(100000000000000,), }"), {}, "damaged or incomplete"),
        (npy([1]), {"decimal": "comma"}, "--decimal is for text"),
        (FLOAT_WAV, {}, "without integer samples"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(data, options, cause):
    with pytest.raises(NumbersError, match=cause):
        read_numbers(data, **options)


def test_a_pickle_is_never_loaded(tmp_path):
    class Loud:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(NumbersError, match="pickled"):
        read_numbers(npy(np.array([Loud()], object)))
    assert not (tmp_path / "ran").exists()


@given(
    data=st.sampled_from([npy(np.ones((3, 2), "f4")), wav([(1, 2), (3, 4)])]),
    at=st.integers(0, 70),
    byte=st.integers(0, 255),
)
@settings(max_examples=300)
def test_a_damaged_header_is_read_or_refused(data, at, byte):
    with contextlib.suppress(NumbersError):
        assert len(read_numbers(data[:at] + struct.pack("B", byte) + data[at + 1 :], 2).values) >= 1
