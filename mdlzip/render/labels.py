"""Writes each point's name beside it, clear of the other names, the points and the front."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

_DISTANCES = (8, 18, 28, 44, 64, 90, 120)  # In points. Past the first, a line leads to the name.
_DEGREES = (0, 180, 45, 135, -45, -135, 90, -90, 20, 160, -20, -160, 70, 110, -70, -110)
_MARKER_RADIUS, _MARGIN = 5, 1


class Label(NamedTuple):
    text: str
    x: float
    y: float


def write_labels(axes: Axes, labels: Sequence[Label], lines: Sequence[Line2D]) -> None:
    """The axes must have their final size. Earlier labels get the better places."""
    point = axes.figure.dpi / 72
    centres = [axes.transData.transform((label.x, label.y)) for label in labels]
    taken = [Bbox([centre, centre]).padded(_MARKER_RADIUS * point) for centre in centres]
    paths = [line.get_transform().transform_path(line.get_path()) for line in lines]
    room = axes.get_window_extent()

    def fault(box: Bbox) -> float:
        is_outside = not (room.contains(*box.min) and room.contains(*box.max))
        crossings = sum(path.intersects_bbox(box, filled=False) for path in paths)
        return 100 * is_outside + 10 * box.padded(_MARGIN * point).count_overlaps(taken) + crossings

    for label, centre in zip(labels, centres, strict=True):
        text = axes.annotate(
            label.text, (label.x, label.y), (0, 0), textcoords="offset points", va="bottom", size=8.5
        )
        text.set(in_layout=False, bbox={"color": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.5})
        places = _places(centre, np.array(text.get_window_extent().size), point)
        distance, tip, box = min(places, key=lambda place: fault(place[2]))
        text.xyann = tuple((box.min - centre) / point)
        taken.append(box)
        if distance > _DISTANCES[0]:
            x, y = axes.transData.inverted().transform([centre, tip]).T
            axes.add_artist(Line2D(x, y, color=text.get_color(), linewidth=0.5, alpha=0.5))
            taken += [Bbox([spot, spot]) for spot in np.linspace(centre, tip, 8)]


def _places(centre: np.ndarray, size: np.ndarray, point: float) -> Iterator[tuple[int, np.ndarray, Bbox]]:
    """Boxes that touch a circle round the point, nearest first."""
    for distance in _DISTANCES:
        for angle in map(math.radians, _DEGREES):
            direction = np.array([math.cos(angle), math.sin(angle)])
            tip = centre + direction * distance * point
            corner = tip + (np.clip(1.5 * direction, -1, 1) - 1) * size / 2
            yield distance, tip, Bbox([corner, corner + size])
