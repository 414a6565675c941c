"""Finds the line that a plugin's author wrote, among those of mdlzip and its libraries."""

import sys
import traceback
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

_MDLZIP = Path(__file__).resolve().parents[1]


def is_the_authors(file: str) -> bool:
    """The built-in plugins have authors too."""
    if file.startswith(("<", "unknown")):
        return False
    path = Path(file).resolve()
    if path.is_relative_to(_MDLZIP):
        return path.is_relative_to(_MDLZIP / "plugins")
    return not any(map(path.is_relative_to, _libraries()))


def _libraries() -> Iterable[Path]:
    for spec in map(find_spec, ("numba", "numpy", "pluggy")):
        if spec and spec.origin:
            yield Path(spec.origin).resolve().parent
    standard = Path(traceback.__file__).resolve().parent
    for name in sys.stdlib_module_names:  # Not the whole folder, which may hold installed packages.
        yield from (standard / name, standard / f"{name}.py")


def place(file: str, line: object) -> str:
    return f"({Path(file).name}, line {line})"


def with_authors_line(message: str, error: BaseException) -> str:
    """The message, ending on the author's innermost line behind the error, unless it names one already."""
    frames = list(traceback.walk_tb(error.__traceback__))
    while error.__cause__:
        error = error.__cause__
        frames += traceback.walk_tb(error.__traceback__)
    places = ((frame.f_code.co_filename, line) for frame, line in reversed(frames))
    found = next((at for at in places if is_the_authors(at[0])), None)
    return f"{message} {place(*found)}" if found and ".py, line " not in message else message
