"""One column of prices, in the ways that people save it."""

import re

CENTS = [125050, -275, 300, 99910]
CLEAN = (
    "date,price,stock\n2024-01-01,1250.50,7\n2024-01-02,-2.75,12\n2024-01-03,3.00,9\n2024-01-04,999.10,4\n"
)
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
ALONE = "1250.50\n-2.75\n3.00\n999.10\n"


def with_prices(*prices, delimiter=","):
    rows = [("date", "price", "stock"), *((f"2024-01-0{n + 1}", x, f"{n * n}") for n, x in enumerate(prices))]
    return "".join(delimiter.join(row) + "\n" for row in rows)


# Each file, and what its notes must say.
TABLES = {
    "clean": (CLEAN, ""),
    "no last line end": (CLEAN.strip(), ""),
    "CRLF": (CLEAN.replace("\n", "\r\n"), ""),
    "CR": (CLEAN.replace("\n", "\r"), ""),
    "byte-order mark": ("\ufeff" + CLEAN, ""),
    "UTF-16": (CLEAN.replace(",", "\t").encode("utf-16"), ""),
    "UTF-16 big-endian": (("\ufeff" + CLEAN).encode("utf-16-be"), ""),
    "Windows-1252": (CLEAN.replace("stock", "Stück").encode("cp1252"), ""),
    "semicolons": (CLEAN.replace(",", ";"), ""),
    "decimal commas": (SEMICOLONS, ""),
    "decimal commas in quotes": (with_prices('"1250,5"', '"-2,75"', "3", '"999,1"'), ""),
    "decimal commas and tabs": (SEMICOLONS.replace(";", "\t"), ""),
    "decimal commas and spaces": (SEMICOLONS.replace(";", " "), ""),
    "sep=": ("sep=:\n" + CLEAN.replace(",", ":"), ""),
    "pipes": (CLEAN.replace(",", " | "), ""),
    "runs of spaces": (CLEAN.replace(",", "    ").replace("\n", " \n  "), ""),
    "a space after each comma": (CLEAN.replace(",", ", "), ""),
    "all in quotes": ('"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"\n', ""),
    "a cell of two lines": (CLEAN.replace("2024-01-02", '"the\nsecond, too"'), ""),
    "a delimiter ends each row": (HEADER + "\n" + BODY.replace("\n", ",\n"), ""),
    "title": ("Prices, March 2024\n\n" + CLEAN, "1 heading line (line 1: 'Prices, March 2024')"),
    "padded title": ("Prices;;\n;;\n" + SEMICOLONS, "1 heading line"),
    "a year as title": ("2024\n" + CLEAN, "1 heading line"),
    "settings above": ("Shop,17\nTill,2\n\n" + CLEAN, "2 heading lines"),
    "units row": (f"{HEADER}\n,[EUR],[-]\n{BODY}", "(line 2: ',[EUR],[-]')"),
    "blank rows": (
        CLEAN.replace("\n2024-01-03", "\n\n,,\n2024-01-03") + "\n\n",
        "2 blank rows (first on line 4)",
    ),
    "comments": ("# by a script\n" + CLEAN.replace(",12\n", ',12\n# a "remark, 5\n'), "2 comments"),
    "header in a comment": ("# " + CLEAN, "1 comment"),
    "total": (CLEAN + "Total,2249.85,32\n", "closing line (line 6: 'Total,2249.85,32')"),
    "total in German": (SEMICOLONS + "Summe;2249,85;32\n", "1 total (line 6: '2249,85')"),
    "total without a word": (CLEAN + ",2249.85,\n", "1 total"),
    "subtotal": (CLEAN.replace(",12\n", ",12\nSubtotal,1247.75,19\n"), "1 total (line 4"),
    "footnote": (CLEAN + "\nSource: the till\n", "closing line"),
    "fewest decimals": (with_prices("1250.5", "-2.75", "3", "999.1"), ""),
    "more decimals": (with_prices("1250.5000", "-2.7500", "3.0000", "999.1000"), ""),
    "exponents": (with_prices("1.2505E+03", "-275e-2", "+3", "9.991e2"), ""),
    "Unicode minus": (CLEAN.replace("-2.75", "\u22122.75"), ""),
    "thousands by commas": (CLEAN.replace("1250.50", '"1,250.50"'), "',' for a thousands separator"),
    "thousands by points": (SEMICOLONS.replace("1250", "1.250"), "'.' for a thousands separator"),
    "thousands by spaces": (SEMICOLONS.replace("1250", "1\u202f250"), "' ' for a thousands separator"),
    "thousands by apostrophes": (CLEAN.replace("1250", "1'250"), "thousands separator"),
    "currency": (with_prices("$1250.50", "-$2.75", "$3.00", "$999.10"), "unit '$'"),
    "unit": (with_prices("1250,5 kg", "-2,75 kg", "3 kg", "999,1 kg", delimiter=";"), "unit 'kg'"),
}

COLUMNS = {
    "bare": (ALONE, ""),
    "header": ("price\n" + ALONE, ""),
    "title and header": ("Prices, 2024\n\nprice\n" + ALONE, "1 heading line"),
    "indented": (ALONE.replace("\n", "\n   "), ""),
    "header and decimal commas": ("price\n" + ALONE.replace(".", ","), "for one number"),
    "decimal commas and a leading zero": (ALONE.replace(".", ","), "for one number"),
    "dates, spaces and decimal commas": (
        re.sub(";[^;]*\n", "\n", SEMICOLONS).replace(";", " "),
        "only column",
    ),
    "units": ("mass\n" + ALONE.replace("\n", " kg\n"), "unit 'kg'"),
    "words beside": ("price kind\n" + ALONE.replace("\n", " a\n", 2).replace("0\n", "0 b\n"), "only column"),
    "dates beside": ("".join(row.rpartition(",")[0] + "\n" for row in CLEAN.split()), "only column"),
}


def encoded(text):
    return text.encode() if isinstance(text, str) else text
