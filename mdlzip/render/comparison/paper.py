"""The table of files by codes, in Markdown and in LaTeX."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.cells import cell_len

from mdlzip.lab.comparison.records import Result
from mdlzip.lab.comparison.standings import Measure
from mdlzip.render.comparison.tables import Summary, breakable
from mdlzip.render.fitting import parts
from mdlzip.render.page import Best, Table
from mdlzip.render.text import printable

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]|~$@]|:(?=//|\w+:)|(?<=www)\.", re.IGNORECASE)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})

_LATEX_WIDTH = 80  # Characters of \footnotesize in the 345 points of an article's line.
_LATEX_PAGE_ROWS = 45
_LATEX_SPECIAL = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # After \\ they would be its arguments.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
}
# pdflatex stops at a letter that its default fonts lack.
_LATEX_LETTERS = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĚěŁłŃńŐőŒœŘřŚśŠšŰűŹźŻżŽž"


def as_markdown(results: Sequence[Result], by: Measure | None = None) -> str:
    summary = Summary(results, by)
    table = summary.files(with_total_bits=True)
    lines = [[_markdown(cell) for cell in row] for row in (table.columns, *table.rows, *table.totals)]
    widths = [max(3, *map(cell_len, column)) for column in zip(*lines, strict=True)]
    rule = [":" + "-" * (widths[0] - 1), *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(cells: Sequence[str]) -> str:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True)]
        return f"| {' | '.join([cells[0] + gaps[0], *map(str.__add__, gaps[1:], cells[1:])])} |\n"

    return "".join(map(line, [lines[0], rule, *lines[1:]])) + f"\n{_caption(summary)}\n"


def _markdown(cell: str) -> str:
    text = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(cell)).translate(_ENTITIES)
    return f"**{text}**" if isinstance(cell, Best) else text


def _caption(summary: Summary) -> str:
    return f"{summary.files_caption()} The best of each row is bold."


def as_latex(results: Sequence[Result], by: Measure | None = None) -> str:
    """One table, or several if the codes do not fit across a page, for a paper to `\\input`."""
    summary = Summary(results, by)
    table = summary.files(with_total_bits=True)
    table = replace(
        table,
        columns=[_spelt(breakable(column)) for column in table.columns],
        rows=[[_spelt(name), *cells] for name, *cells in table.rows],
    )
    is_long = len(table.rows) > _LATEX_PAGE_ROWS
    lines = ["% Needs \\usepackage{booktabs" + ",longtable" * is_long + "}"]
    for number, (part, widths) in enumerate(parts(table, _LATEX_WIDTH)):
        caption = "The same files under further codes." if number else _caption(summary)
        lines += _latex_table(part, widths, _latex(caption), is_long)
    return "\n".join(lines) + "\n"


def _latex_table(table: Table, widths: Sequence[int], caption: str, is_long: bool) -> Iterator[str]:
    def row(cells: Sequence[str]) -> str:
        return " & ".join(map(_stacked, cells, widths, "l" + "r" * len(widths))) + r" \\"

    layout = "{@{}l" + "r" * (len(widths) - 1) + "@{}}"
    size = r"\footnotesize\setlength{\tabcolsep}{4pt}"
    head = [r"\toprule", row(table.columns), r"\midrule"]
    body = [*map(row, table.rows), r"\midrule", *map(row, table.totals), r"\bottomrule"]
    if is_long:
        yield from [r"\begingroup" + size, r"\begin{longtable}" + layout, rf"\caption{{{caption}}} \\"]
        yield from [*head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}", r"\endgroup"]
    else:
        yield from [r"\begin{table}[htbp]", r"\centering", rf"\caption{{{caption}}}", r"\smallskip" + size]
        yield from [r"\begin{tabular}" + layout, *head, *body, r"\end{tabular}", r"\end{table}"]


def _stacked(cell: str, width: int, side: str) -> str:
    lines = [_latex(line) for line in textwrap.wrap(cell, width, break_on_hyphens=False)]
    if len(lines) > 1:
        return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}" + r"\\".join(lines) + r"\end{tabular}"
    return rf"\textbf{{{lines[0]}}}" if isinstance(cell, Best) else "".join(lines)


def _spelt(text: str) -> str:
    """With an escape such as \\u65e5 for each character that LaTeX could not set."""
    return "".join(
        character if character.isascii() or character in _LATEX_LETTERS else ascii(character)[1:-1]
        for character in printable(text)
    )


def _latex(text: str) -> str:
    escaped = "".join(_LATEX_SPECIAL.get(character, character) for character in text)
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # Two of either would be joined into one sign.
