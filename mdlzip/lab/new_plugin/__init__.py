"""Writes a new plugin package, from the templates in this folder."""

import importlib.util
import keyword
import re
from importlib.resources import files
from pathlib import Path
from string import Template

from mdlzip import kit, registry
from mdlzip.errors import FileError, SpecError
from mdlzip.spec import NAME

_FILES = {
    "model.py.in": "$module.py",
    "test_model.py.in": "test_$module.py",
    "pyproject.toml.in": "pyproject.toml",
}


def write_package(folder: Path) -> Path:
    """Fill a new or empty folder, whose name the model takes. Returns the model's file."""
    names = _names(folder.name)
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise FileError(f"{folder} exists and is not empty; choose another name")
    for template, file in _FILES.items():
        text = Template(files(__name__).joinpath(template).read_text("utf-8")).substitute(names)
        with open(folder / Template(file).substitute(names), "x", encoding="utf-8") as output:
            output.write(text)
    return folder / f"{names['module']}.py"


def _names(name: str) -> dict[str, str]:
    words = re.findall("[a-z0-9]+", name.lower())
    if not (re.fullmatch(NAME, name) and words):
        raise SpecError(
            f"{name!r} cannot name a model: use up to 64 ASCII letters, digits, _ . and -, "
            "and start with a letter or a digit"
        )
    for plugin, origin in registry.available():
        if (plugin.kind, plugin.name) == ("model", name):
            source = f"from {origin}" if origin else "built in"
            raise SpecError(f"there is already a model {name!r}, {source}; choose another name")
    # With the prefix, no name is a keyword, hides a standard module, or makes pip replace a library.
    module, package = "_".join(["mdlzip", *words]), "-".join(["mdlzip", *words])
    if importlib.util.find_spec(module):
        raise SpecError(f"its package would replace the installed module {module}; choose another name")
    title = "".join(map(str.capitalize, words))
    is_free = title.isidentifier() and not keyword.iskeyword(title) and title not in kit.__all__
    return {"name": name, "module": module, "package": package, "cls": title if is_free else f"My{title}"}
