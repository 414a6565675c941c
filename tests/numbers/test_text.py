import contextlib
from decimal import ROUND_HALF_EVEN, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdlzip import SpecError
from mdlzip.numeric.reading import NumbersError, is_numbers, read_numbers
from tests.numbers.files import npy, wav
from tests.numbers.tables import CENTS, CLEAN, COLUMNS, TABLES, encoded, with_prices


def read(text, column=None, **options):
    return read_numbers(encoded(text), column, **options)


def assert_prices(numbers, note):
    assert (numbers.values.tolist(), numbers.precision) == (CENTS, 2)
    assert note in "\n".join(numbers.notes)
    assert note or not numbers.notes


@pytest.mark.parametrize("column", ["price", " PRICE", "2", 2])
@pytest.mark.parametrize(("text", "note"), TABLES.values(), ids=TABLES)
def test_a_table_reads_alike_however_it_was_saved(text, note, column):
    numbers = read(text, column)
    assert_prices(numbers, note)
    assert numbers.label == "price"


@pytest.mark.parametrize(("text", "note"), COLUMNS.values(), ids=COLUMNS)
def test_a_lone_column_of_numbers_needs_no_choice(text, note):
    assert_prices(read(text), note)


# A file, what is asked, what the refusal says, and a further option with the values that it then gives.
REFUSED = [
    (CLEAN, None, "2 columns of numbers; choose with --column: 2 'price', 3 'stock'", None, None),
    (CLEAN, "cost", "no column 'cost'; --column takes 1 'date', 2 'price', 3 'stock'", None, None),
    (CLEAN, 0, "no column '0'", None, None),
    (CLEAN, "date", "line 2: '2024-01-01' is not a number", None, None),
    ("a,a\n1,2\n3,5\n", "a", "several columns are called 'a'", {"column": 2}, [2, 5]),
    (
        "id,3,2\n1,5,6\n2,7,9\n",
        "2",
        "name of column 3 and the number of another",
        {"column": "name:2"},
        [6, 9],
    ),
    ("id,3,2\n1,5,6\n2,7,9\n", "2", "--column number:2", {"column": "number:2"}, [5, 7]),
    (
        "0,1\n0.5,1.5\n2.5,3.5\n",
        2,
        "line 1: '0, 1' may be data or the columns' names",
        {"header": 1},
        [15, 35],
    ),
    ("0,1,2\n5,7,1\n", 2, "--header 0 if not", {"header": 0}, [1, 7]),
    ("name,2023,2024\nx,5,7\ny,6,1\n", 2, "may be data or the columns' names", {"column": "2023"}, [5, 6]),
    (
        "1,5\n2,25\n",
        None,
        "line 1: '1,5' may be one number or two columns",
        {"delimiter": "none"},
        [150, 225],
    ),
    ("Title\n1,5\n2,25\n", 1, "one number or two", {"delimiter": "comma"}, [1, 2]),
    ("Sales, May\n\n1,5\n2,25\n", None, "line 3: '1,5' may be one number or two", None, None),
    ("300 g\n5 kg\n6 kg\n", None, "line 2: '5 kg' is not a number in 'g'", None, None),
    ("1,5\n2,25\n", 1, "--delimiter comma", {"delimiter": "comma"}, [1, 2]),
    ("1,5\n2,25\n", None, "one number or two", {"decimal": "comma"}, [150, 225]),
    ("1,5\n2,25\n", None, "one number or two", {"column": 2}, [5, 25]),
    (
        "a;b\nx;1.234\ny;2.500\n",
        "b",
        "line 2: '1.234' may have decimals or",
        {"decimal": "comma"},
        [1234, 2500],
    ),
    (
        'a,b\nx,"1,230"\ny,"2,500"\n',
        "b",
        "--decimal point or --decimal comma",
        {"decimal": "comma"},
        [123, 250],
    ),
    ("999\n1.230\n", None, "line 2: '1.230' may have decimals or", {"decimal": "point"}, [99900, 123]),
    ("a;b\nx;1.5\ny;2,5\n", "b", "line 3: '2,5' has another decimal mark", None, None),
    ("a,b\n1,5,2,5\n3,5,4,5\n", 2, "line 1 has 2 cells, but the rows below it have 4", None, None),
    (with_prices("1", "", "3"), "price", "line 3: '' is a missing value", {"missing": "skip"}, [1, 3]),
    (with_prices("NaN", "1", "#DIV/0!"), "price", "leave out 2 such cells", {"missing": "skip"}, [1]),
    ("who,x\nann,\nbob,1\ncy,2\n", 2, "line 2: '' is a missing value", {"missing": "skip"}, [1, 2]),
    ("x\nN/A\n1\n2\n", None, "line 2: 'N/A' is a missing value", {"missing": "skip"}, [1, 2]),
    ("x\n#DIV/0!\n1\n2\n", None, "line 2: '#DIV/0!'", None, None),
    ("x\nabout 5\n1\n2\n", None, "line 2: 'about 5' is not a number", {"header": 2}, [1, 2]),
    ("(5.5)\n1\n2\n", None, "line 1: '(5.5)' is not a number", None, None),
    ("x\noops\n1\n2\n", "x", "line 2: 'oops' is not a number", None, None),
    ("1\n2\n3\noops\n", None, "line 4: 'oops' is not a number", None, None),
    (with_prices("oops", "1", "2"), 2, "line 2: 'oops' is not a number", None, None),
    (with_prices("1", "1_000", "2"), 2, "line 3: '1_000' is not a number", None, None),
    (with_prices("1", '"2\n3"', "4"), 2, "line 3: '2\\n3' is not a number", None, None),
    (with_prices("1", '"12,34,5"', "4"), 2, "line 3: '12,34,5' is not a number", None, None),
    ("5 kg\n6 kg\n300 g\n", None, "line 3: '300 g' is not a number in 'kg'", None, None),
    (with_prices("1", "1,250.50", "2"), 2, "line 3: '2024-01-02,1,250.50,1' has 4 cells", None, None),
    (CLEAN + "2024-01-05\n", 2, "line 6: '2024-01-05' has 1 cell, where other rows have 3", None, None),
    (CLEAN.replace(",7\n", "\n"), 2, "line 2: '2024-01-01,1250.50' has 2 cells", None, None),
    (CLEAN.replace(",12\n", ',"12\n'), 2, "line 3 has a stray quote", None, None),
    ("1\n9007199254740993\n", None, "line 2: '9007199254740993' is too large", None, None),
    ("1\n1e999\n", None, "line 2: '1e999' is too large", None, None),
    ("1,2,3,4\n", None, "all on line 1", None, None),
    ("", None, "no column of numbers", None, None),
    ("price\n", None, "no column of numbers", None, None),
    (b"PK\3\4\x14\0\6\0", None, "not text", None, None),
]


@pytest.mark.parametrize(("text", "column", "cause", "fix", "values"), REFUSED)
def test_a_refusal_names_its_cause_and_its_fix_works(text, column, cause, fix, values):
    with pytest.raises(NumbersError) as refusal:
        read(text, column)
    assert cause in str(refusal.value)
    if fix:
        assert read(text, **{"column": column} | fix).values.tolist() == values


@pytest.mark.parametrize(
    ("text", "column", "values", "precision", "note"),
    [
        ("1.234\n2.500\n", None, [1234, 2500], 3, "took '.' for the decimal mark"),
        ("a;b\n0,5;1.234\n2,5;999\n", "b", [1234, 999], 0, "thousands separator"),
        ("a;b\n0.5;1.234\n2.5;999\n", "b", [1234, 999000], 3, ""),
        ("a;b\nx;1,234\ny;2,500\n", "b", [1234, 2500], 3, "took ',' for the decimal mark"),
        ("Title,\nann,1.5\nbob,2.5\n", 2, [15, 25], 1, "skipped 1 heading line (line 1: 'Title,')"),
        ("a,b\n1,05\n2,25\n", "a", [1, 2], 0, ""),
        (",0\n0,1.5\n1,2.5\n", "name:0", [15, 25], 1, "took line 1 for the header"),
        (",0,1\n0,1.5,7\n1,2.5,8\n", "number:2", [15, 25], 1, "took line 1 for the header"),
        ("0\n1.5\n2.5\n", None, [0, 15, 25], 1, "if it names the columns, give --header 1"),
        ("1\n1\n2\n4\n8\n", None, [1, 1, 2, 4, 8], 0, "line 5: '8' is the sum"),
        ("5\n6\n5\n4\n6\n26\n", None, [5, 6, 5, 4, 6], 0, "skipped 1 total"),
        ("k,v\nmin,1\nmean,3\nmin,2\nmean,9\n", "v", [1, 3, 2, 9], 0, ""),
        ("9007199254740991\n-9007199254740991\n", None, [2**53 - 1, 1 - 2**53], 0, ""),
        ("1700000000.123456\n1700000000.123457\n", None, [1700000000123456, 1700000000123457], 6, ""),
        ("1.00000000000000000001\n2\n", None, [1, 2], 0, "rounded off digits"),
        ("1\n1E-400\n", None, [1, 0], 0, "rounded off digits"),
    ],
)
def test_what_is_assumed_is_said(text, column, values, precision, note):
    numbers = read(text, column)
    assert (numbers.values.tolist(), numbers.precision) == (values, precision)
    assert note in "\n".join(numbers.notes)
    assert note or not numbers.notes


def test_a_fault_far_below_the_sample_is_found():
    rows = [f"{n},{n}.5\n" for n in range(3000)]
    rows[2500] = "2500,2500.5.\n"
    with pytest.raises(NumbersError, match=r"line 2502: '2500\.5\.'"):
        read("t,x\n" + "".join(rows), "x")


@given(
    whole=st.lists(st.integers(-(10**15) + 1, 10**15 - 1), min_size=1, max_size=3),
    places=st.integers(0, 22),
    dropped=st.integers(0, 3),
)
@settings(max_examples=300)
def test_decimals_are_read_and_rounded_as_decimal_arithmetic_does(whole, places, dropped):
    decimals = [Decimal(value).scaleb(-places) for value in whole]
    text = "".join(f"{number:.{places}f}\n" for number in decimals)
    exact = read(text, decimal="point")
    assert [Decimal(int(value)).scaleb(-exact.precision) for value in exact.values] == decimals
    precision = max(places - dropped, 0)
    rounded = read(text, precision=precision, decimal="point")
    expected = [number.scaleb(precision).to_integral_value(ROUND_HALF_EVEN) for number in decimals]
    assert rounded.values.tolist() == expected
    assert bool(rounded.notes) == ([number.scaleb(-precision) for number in expected] != decimals)


PIECES = [*'01,,;;..\n\n\n\t "#-e$|\r\0', "12", "345", "x", "Total", "NA", "kg", "[s]", "\u2212", "²", "sep="]


@given(
    text=st.lists(st.sampled_from(PIECES), max_size=30).map("".join),
    column=st.sampled_from([None, None, 1, "2", "x"]),
    header=st.sampled_from([None, None, 0, 1, 2]),
)
@settings(max_examples=1000)
def test_any_text_is_read_or_refused(text, column, header):
    with contextlib.suppress(NumbersError):
        assert len(read(text, column, header=header, missing="skip").values) >= 1


@pytest.mark.parametrize(
    "options", [{"precision": -1}, {"precision": 2.5}, {"delimiter": ":"}, {"header": -1}]
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(SpecError, match=next(iter(options))):
        read("1\n", **options)


def test_plain_numbers_are_told_from_other_files():
    plain = [
        npy([1.5]),
        CLEAN.encode(),
        b"x,\n1,\n2,\n",
        wav([(1,)]),
        b"x\n1.5\n-2\n3\n",
        b"# note\r\n1,5\r\n2,5\r\n",
        "1\n2\n".encode("utf-16"),
    ]
    other = [
        b"",
        b"7",
        b"GET /index 200 ok\n" * 9,
        b"Call me Ishmael.\n" * 9,
        (b"0110" * 20 + b"\n") * 9,
        bytes(range(256)),
    ]
    assert all(map(is_numbers, plain))
    assert not any(map(is_numbers, other))
