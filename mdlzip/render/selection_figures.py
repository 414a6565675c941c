"""The plots of a selection."""

import math
from collections.abc import Iterator

import numpy as np

from mdlzip.lab.selection import Grid, Selection
from mdlzip.render.figures import Bins, Cuts, Figure, Guide, Line, Mark, Points, Trace
from mdlzip.theory import structure

NAMES = {
    "mdl": "MDL",
    "aic": "AIC",
    "bic": "BIC",
    "cp": "Mallows' Cp",
    "birge_massart": "Birge-Massart",
    "slope_jump": "Dimension jump",
    "slope_estimation": "Slope estimation",
}
_MOST_DRAWN = 4000
_MOST_SHARES = 4


def of_data(selection: Selection) -> Iterator[Figure]:
    details = selection.choices["mdl"].details
    values = selection.values / 10.0**selection.precision if selection.precision else selection.values
    name = selection.column or "value"
    if not selection.size:
        return
    if len(details.get("edges") or ()) > 1:
        edges = np.array(details["edges"], float)
        marks: list[Mark] = [Bins("MDL's bins", edges, np.histogram(values, edges, density=True)[0])]
        fine, fine_edges = np.histogram(values, _fine_edges(selection), density=True)
        marks.append(Trace("the data, in fine bins", np.repeat(fine_edges, 2)[1:-1], np.repeat(fine, 2)))
        yield Figure("The data and MDL's bins", name, "density", marks)
    elif "cuts" in details:
        cuts, is_bytes = details["cuts"], selection.reading == "bytes"
        marks = list(_shares(selection.values)) if is_bytes else [_trace(values)]
        if not is_bytes and len(means := details.get("means", ())) == len(cuts) + 1:
            marks.append(Line("means", [0, *cuts, selection.size], [*means, means[-1]], steps=True))
        marks += [Cuts("MDL's cuts", cuts)] * bool(cuts)
        title = "The data and MDL's cuts" if cuts else "The data, in which MDL finds no cut"
        yield Figure(title, "position", "share of the commonest bytes" if is_bytes else name, marks)
    elif selection.reading == "numbers":
        yield Figure("The data", "position", name, [_trace(values)])


def of_criteria(selection: Selection) -> Iterator[Figure]:
    yield _scores(selection)
    if len(selection.slopes.path) > 1:
        yield _jump(selection)
        yield _slope(selection)


def of_structure(selection: Selection) -> Iterator[Figure]:
    points, best = selection.structure.points, selection.structure.sufficient
    model, noise = [point.model_bits for point in points], [point.noise_bits for point in points]
    total = best.model_bits + best.noise_bits
    line = np.geomspace(max(model[0], 1e-3), max(min(model[-1], total - noise[-1]), model[0], 1e-3), 200)
    marks: list[Mark] = [
        Line("least noise", model, noise, steps=True),
        Guide("model + noise = MDL's length", line, total - line),
        Points("minimal sufficient", [best.model_bits], [best.noise_bits]),
    ]
    caption = (
        "Up to the marked point, bits spent on the model save more bits of noise. Beyond it they do not."
    )
    is_wide = model[-1] > 30 * model[0] > 0
    yield Figure("Structure function", "model bits", "noise bits", marks, caption=caption, log_x=is_wide)
    if selection.structure.grid:
        yield _grid(selection.structure.grid)


def _fine_edges(selection: Selection) -> np.ndarray:
    """Each bin holds as many of the values that can occur, or the plot would show a comb."""
    low, high = int(selection.values.min()), int(selection.values.max())
    step = -(-(high - low + 1) // min(math.isqrt(selection.size) + 1, 400))
    return np.arange(low, high + step + 1, step) / 10.0 ** (selection.precision or 0)


def _trace(values: np.ndarray) -> Trace:
    """A long series as the least and the greatest value of each stretch."""
    if len(values) <= _MOST_DRAWN:
        return Trace("the data", np.arange(len(values)), values)
    starts = np.linspace(0, len(values), _MOST_DRAWN // 2, endpoint=False).astype(int)
    ends = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    return Trace("the data", np.repeat(starts, 2), np.column_stack(ends).ravel())


def _shares(data: np.ndarray) -> Iterator[Line]:
    """Bytes are labels, so their own trace would say little."""
    edges = np.linspace(0, len(data), min(math.isqrt(len(data)), 400) + 1).astype(int)
    counts = np.array([np.bincount(stretch, minlength=256) for stretch in np.split(data, edges[1:-1])])
    totals = counts.sum(axis=0)
    for byte in np.argsort(-totals, kind="stable")[: min(np.count_nonzero(totals), _MOST_SHARES)]:
        yield Line(ascii(chr(byte)), (edges[:-1] + edges[1:]) / 2, counts[:, byte] / np.diff(edges))


def _scores(selection: Selection) -> Figure:
    candidates = selection.candidates
    scores = [{"mdl": each.mdl_bits * math.log(2), **each.scores} for each in candidates]
    dimensions = np.array([each.dimension for each in candidates])
    is_wide = dimensions[-1] > 40
    marks: list[Mark] = []
    for criterion, choice in selection.choices.items():
        line = np.array([each.get(criterion, math.nan) for each in scores])
        if not np.isnan(line).all():
            label = f"{NAMES[criterion]}: least at {choice.dimension:,}"
            marks.append(Line(label, dimensions + is_wide, 1 + line - np.nanmin(line)))
    return Figure(
        "Criteria against dimension",
        "1 + dimension" if is_wide else "dimension",
        "1 + score above its least (nats)",
        marks,
        caption="Each criterion chooses where its line touches 1. Only MDL's score is the length of a code.",
        log_x=is_wide,
        log_y=True,
        whole_x=True,
    )


def _jump(selection: Selection) -> Figure:
    constants, dimensions = zip(*selection.slopes.path, strict=True)
    jump, doubt = selection.slopes.jump_constant, selection.undecided.get("slope_jump")
    low, high = min(constants[1], jump / 3), max(min(constants[-1] * 2, jump * 100), jump * 4)
    x = np.clip([low / 1.5, *constants[1:], high], None, high)
    shown = [*dimensions, dimensions[-1]]
    keep = int(np.argmax(x >= high))
    marks: list[Mark] = [
        Line("chosen dimension", x[: keep + 1], [*shown[:keep], shown[keep - 1]], steps=True),
        Cuts(f"largest drop, at {jump:.3g}", [jump]),
        *[Cuts("twice that", [2 * jump])] * (not doubt),
    ]
    title = "Dimension jump" + ": no clear jump" * bool(doubt)
    caption = "The dimension that minimises -ln likelihood + constant * shape."
    return Figure(title, "penalty constant (nats)", "dimension", marks, caption=caption, log_x=True)


def _slope(selection: Selection) -> Figure:
    shapes, fits = np.array(sorted((each.shape, each.fit_bits) for each in selection.candidates)).T
    gains, slope = (fits.min() - fits) * math.log(2), selection.slopes.slope_constant
    large = slice(len(shapes) // 2, None)
    height = np.median(gains[large] - slope * shapes[large])
    line = height + slope * shapes[[0, -1]]
    marks: list[Mark] = [
        Line("candidates", shapes, gains),
        Guide(f"slope {slope:.3g}", shapes[[0, -1]], line),
    ]
    span = max(-line[0], -gains[large].min(), 1.0)
    title = "Slope estimation" + ": no clear slope" * ("slope_estimation" in selection.undecided)
    return Figure(
        title,
        "penalty shape",
        "ln likelihood below the best",
        marks,
        caption="Overfitted models lie on a line, whose slope is the least workable constant.",
        y_limits=(-1.6 * span, max(line[1], 0.0) + 0.1 * span),
    )


def _grid(grid: Grid) -> Figure:
    ratios = np.geomspace(1 / 4, 3, 60)
    best = structure.best_coarseness(grid.parameters)
    naming = np.array([structure.cube_bits(0, grid.parameters, best * ratio**2) for ratio in ratios])
    naming -= structure.cube_bits(0, grid.parameters, best)
    rounding = np.array([structure.rounding_bits(best * ratio**2) for ratio in ratios]) - grid.rounding_bits
    spacings = grid.spacing * ratios
    marks: list[Mark] = [
        Line("both", spacings, naming + rounding),
        Guide("naming a model", spacings, naming),
        Guide("noise from rounding", spacings, rounding),
        Points(f"optimally distinguishable: {grid.spacing:.3g}", [grid.spacing], [0.0]),
    ]
    return Figure(
        "The grid of MDL's parameters",
        "spacing in Fisher's metric",
        "bits above those at the best spacing",
        marks,
        caption="From the asymptotic theory: a finer grid costs more to name, and a coarser one fits worse.",
        log_x=True,
    )
