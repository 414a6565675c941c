"""A selection as the sections of a report, and as JSON."""

import dataclasses
import json
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from mdlzip.lab.selection import Choice, Selection
from mdlzip.render import selection_figures as figures
from mdlzip.render.page import Code, Heading, Note, Section, Table
from mdlzip.render.selection_figures import NAMES
from mdlzip.render.text import counted, encodable

_MAIN_DETAILS = ("cuts", "edges", "lags", "order")
_MOST_ROWS = 14
_MOST_LISTED = 40
_CELL_WIDTH = 22


def as_json(name: str, selection: Selection) -> str:
    """One object on one line."""
    fields = {key: value for key, value in vars(selection).items() if key != "values"}
    return json.dumps({"file": encodable(name), **fields}, default=_flattened)


def _flattened(record: Any) -> dict[str, Any]:
    fields = {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}
    return fields.pop("details", {}) | fields


def sections(name: str, selection: Selection, with_figures: bool = False) -> Iterator[Section]:
    yield from _input(name, selection)
    yield from _choices(selection)
    if with_figures:
        yield from figures.of_data(selection)
    yield from _candidates(selection)
    if with_figures:
        yield from figures.of_criteria(selection)
    yield from _structure(selection)
    if with_figures:
        yield from figures.of_structure(selection)
    yield Heading("To compress with MDL's choice")
    block_size = f"--block-size {selection.block_size} " if selection.block_size else ""
    yield Code(f"{block_size}-m {shlex.quote(selection.spec)}")


def _input(name: str, selection: Selection) -> Iterator[Section]:
    amount = counted(selection.size, selection.reading.removesuffix("s"))
    column = f" in column {selection.column}" if selection.column else ""
    decimals = f", to {counted(selection.precision, 'decimal')}" if selection.precision else ""
    yield Note(f"{name}: {amount}{column}{decimals}; family {selection.family}")
    yield from (Note(_sentence(note)) for note in selection.notes)


def _choices(selection: Selection) -> Iterator[Section]:
    best = selection.choices["mdl"]
    key = next((key for key in (*_MAIN_DETAILS, *best.details) if key in best.details), "")
    rows = [
        [
            NAMES[criterion],
            _cell(choice.details.get(key)),
            f"{choice.dimension:,}",
            f"{choice.bits:,.2f}",
            f"{choice.bits - best.bits:+,.2f}" if choice.spec != best.spec else "",
        ]
        for criterion, choice in selection.choices.items()
    ]
    yield Heading("What each criterion chooses")
    columns = ["criterion", key, "dimension", "real bits", "over MDL"]
    yield Table(columns, rows, text_columns=(0, 1), strong_rows=[0])
    for criterion, reason in selection.undecided.items():
        yield Note(f"{NAMES[criterion]}: {reason}.")
    largest = selection.candidates[-1].dimension
    if cramped := [
        NAMES[name] for name, choice in selection.choices.items() if choice.dimension == largest > 0
    ]:
        yield Note(f"No candidate is larger than the choice of {', '.join(cramped)}.")
    alone = " The bits are for the numbers alone, however the file spells them."
    yield Note("Each choice was encoded, decoded and compared." + alone * (selection.reading == "numbers"))
    if selection.inexact:
        yield Note(f"The search is not exact: {selection.inexact.rstrip('.')}.")
    yield from _details(best)


def _details(choice: Choice) -> Iterator[Section]:
    yield Heading("MDL's choice")
    if not choice.dimension:
        yield Note("It has no parameters: this family finds no pattern that pays for itself.")
    for key, value in choice.details.items():
        yield Note(f"{key}: {_listed(value, digits=15 if key in _MAIN_DETAILS else 6)}")


def _candidates(selection: Selection) -> Iterator[Section]:
    candidates, chosen = selection.candidates, {choice.spec for choice in selection.choices.values()}
    shown = _thinned(candidates, [each.spec in chosen for each in candidates])
    has_order = all("order" in each.details for each in shown)
    rows = [
        [
            *[_cell(each.details.get("order"))] * has_order,
            f"{each.dimension:,}",
            f"{each.fit_bits:,.1f}",
            "* " * each.is_encoded + f"{each.mdl_bits:,.1f}",
            *(f"{each.scores[criterion]:,.1f}" for criterion in ("aic", "bic")),
        ]
        for each in shown
    ]
    yield Heading(_some_of("Candidates", shown, candidates))
    columns = [*["order"] * has_order, "dimension", "fit bits", "code bits", "AIC score", "BIC score"]
    strong = [row for row, each in enumerate(shown) if each.spec == selection.spec]
    yield Table(columns, rows, text_columns=(), strong_rows=strong)
    yield Note("* was encoded, and the rest reckoned. Scores are in nats, and are not lengths.")


def _structure(selection: Selection) -> Iterator[Section]:
    points, sufficient = selection.structure.points, selection.structure.sufficient
    shown = _thinned(points, [point == sufficient for point in points])
    rows = [
        [
            f"{point.dimension:,}",
            *(f"{bits:,.1f}" for bits in (point.model_bits, point.noise_bits)),
            f"{point.model_bits + point.noise_bits:,.1f}",
            "minimal sufficient" * (point == sufficient),
        ]
        for point in shown
    ]
    yield Heading(_some_of("Structure function", shown, points))
    columns = ["dimension", "model bits", "noise bits", "together", ""]
    yield Table(columns, rows, text_columns=(4,), strong_rows=[shown.index(sufficient)])
    yield Note(
        f"The data hold {sufficient.model_bits:,.1f} bits of learnable information, "
        f"and {sufficient.noise_bits:,.1f} bits of noise."
    )
    if grid := selection.structure.grid:
        yield Note(
            f"The optimally distinguishable grid for {counted(grid.parameters, 'parameter')} has "
            f"{'roughly' if grid.is_rough else 'about'} 2^{grid.models_log2:,.1f} models, {grid.spacing:.3g} "
            f"apart in Fisher's metric. Rounding to it adds {grid.rounding_bits:,.1f} bits on average."
        )


def _thinned(rows: Sequence[Any], is_wanted: Sequence[bool]) -> list[Any]:
    """The first, the last, the wanted ones with their neighbours, and then the earliest."""
    wanted = [place for place, flag in enumerate(is_wanted) if flag]
    near = [place + step for place in wanted for step in (-1, 1) if 0 <= place + step < len(rows)]
    by_rank = dict.fromkeys([*wanted, 0, len(rows) - 1, *near, *range(len(rows))])
    return [rows[place] for place in sorted(list(by_rank)[:_MOST_ROWS])]


def _some_of(title: str, shown: Sequence[Any], rows: Sequence[Any]) -> str:
    return title + f" ({len(shown)} of {len(rows):,}; --json has all)" * (len(shown) < len(rows))


def _cell(value: Any) -> str:
    listed = "" if value is None else _listed(value, digits=15)
    return f"({len(value):,} of them)" if isinstance(value, list) and len(listed) > _CELL_WIDTH else listed


def _listed(value: Any, digits: int) -> str:
    if isinstance(value, str):
        return value
    items = value if isinstance(value, list) else [value]
    shown = (
        f"{item:.{digits}g}" if isinstance(item, float) else ascii(item) for item in items[:_MOST_LISTED]
    )
    return (", ".join(shown) or "none") + f", ... (--json has all {len(items):,})" * (
        len(items) > _MOST_LISTED
    )


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip(".") + "."
