"""Finds plugins through pluggy: the built-ins, installed packages, and single files.

Each plugin gets a manager of its own, because one hook that raises would lose every plugin's results.
"""

import contextlib
import functools
import hashlib
import importlib
import io
import logging
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import pluggy

from mdlzip import hookspecs
from mdlzip.errors import ModelError, describe
from mdlzip.family import Family
from mdlzip.jit.authors import with_authors_line
from mdlzip.model import Filter, Model, Planner, ReferenceClass, SequentialModel
from mdlzip.options import Plugin
from mdlzip.spec import MAX_REVISION, NAME, Origin

# Those that the default compressor uses come first.
_BUILT_IN_MODULES = (
    *("samples", "mix", "lms", "x86", "words", "auto"),
    *("markov", "trees", "nml", "mixtures", "orders", "segments"),
    *("histogram", "lags", "lasso", "numbers"),
    "parametric",
)
_HOOKS = {
    "mdlzip_models": Model,
    "mdlzip_filters": Filter,
    "mdlzip_planners": Planner,
    "mdlzip_classes": ReferenceClass,
    "mdlzip_families": Family,
}

_log = logging.getLogger(__name__)
_loading = threading.RLock()  # Loading swaps the process's standard output.


class Entry(NamedTuple):
    plugin: type[Plugin]
    origin: Origin | None
    """None for a built-in."""


_files: dict[Path, list[Entry]] = {}


def built_in() -> list[Entry]:
    return [entry for module in _BUILT_IN_MODULES for entry in _built_in_from(module)]


def built_in_called(name: str, base: type[Plugin]) -> list[Entry]:
    """Every revision. One module has them all, so those after it need not be imported."""
    return _first_built_in(name, base)  # type: ignore[arg-type]  # mypy takes a class for unhashable.


@functools.lru_cache(256)
def _first_built_in(name: str, base: type[Plugin]) -> list[Entry]:
    found = (called(name, base, _built_in_from(module)) for module in _BUILT_IN_MODULES)
    return next(filter(None, found), [])


def called(name: str, base: type[Plugin], entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if issubclass(entry.plugin, base) and entry.plugin.name == name]


@functools.cache
def _built_in_from(module: str) -> list[Entry]:
    return [
        Entry(plugin, None) for plugin in _provided_by(importlib.import_module(f"mdlzip.plugins.{module}"))
    ]


def outside() -> list[Entry]:
    """Everything that is not built in. Packages are imported on the first call, so built-ins never wait."""
    with _loading:
        # A file that is given may be the very one that an editable package holds.
        installed = [entry for entry in _installed() if _source_file(entry.plugin) not in _files]
        return installed + [entry for entries in _files.values() for entry in entries]


def plugin_files() -> list[Path]:
    return list(_files)


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Run a Python file, and make available the plugins that it defines, or that its hooks provide."""
    file = Path(path).resolve()
    if not file.is_file():
        raise ModelError(f"cannot load plugin {path}: there is no such file")
    try:
        with _loading:
            _files[file] = _load(lambda: _run_file(file), file.name, "")
    except (Exception, SystemExit) as error:
        raise ModelError(with_authors_line(f"cannot load plugin {path}: {describe(error)}", error)) from error


@functools.cache
def _installed() -> list[Entry]:
    from importlib.metadata import entry_points

    entries = []
    for point in entry_points(group="mdlzip"):
        package, version = (point.dist.name, point.dist.version) if point.dist else (point.name, "")
        try:
            entries += _load(point.load, package, version)
        except (Exception, SystemExit) as error:
            _log.warning("plugin %s is skipped: %s", package, describe(error))
    return list(dict.fromkeys(entries))  # Two entry points may offer one class.


def _load(importer: Callable[[], object], package: str, version: str) -> list[Entry]:
    with _descriptor_diverted(), contextlib.redirect_stdout(io.StringIO()) as printed:
        plugins = _provided_by(importer())
    if printed.getvalue():
        _log.warning("plugin %s printed while loading: %r", package, printed.getvalue().strip()[:80])
    return [Entry(plugin, Origin(package, version, _source_hash(plugin))) for plugin in plugins]


@contextlib.contextmanager
def _descriptor_diverted() -> Iterator[None]:
    """Send to standard error what bypasses sys.stdout: os.write, a C library, a child process."""
    with contextlib.ExitStack() as undo:
        with contextlib.suppress(OSError):  # Either may be closed.
            original = os.dup(1)
            undo.callback(os.close, original)
            undo.callback(os.dup2, original, 1)
            os.dup2(2, 1)
        yield


def _run_file(file: Path) -> ModuleType:
    # Not imported: Python's bytecode cache misses an edit that keeps the file's size within one second.
    module = ModuleType("mdlzip_plugin_" + hashlib.sha256(os.fsencode(file)).hexdigest()[:12])
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


def _provided_by(module: object) -> list[type[Plugin]]:
    manager = pluggy.PluginManager("mdlzip")
    manager.add_hookspecs(hookspecs)
    manager.register(module)
    manager.check_pending()
    has_hooks = bool(manager.get_hookcallers(module))
    provided = [
        _validated(plugin, base)
        for hook, base in _HOOKS.items()
        for plugins in (getattr(manager.hook, hook)() if has_hooks else [_defined_in(module, base)])
        for plugin in plugins
    ]
    if not provided:
        raise ModelError("it provides nothing: it needs a subclass of Model, say, that sets its own name")
    keys = [(plugin.kind, plugin.name, plugin.revision) for plugin in provided]
    for kind, name, revision in keys:
        if keys.count((kind, name, revision)) > 1:
            raise ModelError(f"it provides {kind} {name!r} revision {revision} twice")
    return provided


def _defined_in(module: object, base: type[Plugin]) -> list[type[Plugin]]:
    """The classes of a module, or of its package, that set a name or a revision. The rest are only bases."""
    classes = dict.fromkeys(v for v in vars(module).values() if isinstance(v, type) and issubclass(v, base))
    package = f"{getattr(module, '__name__', '')}."
    return [
        cls
        for cls in classes
        if f"{cls.__module__}.".startswith(package) and vars(cls).keys() & {"name", "revision"}
    ]


def _validated(plugin: object, base: type[Plugin]) -> type[Plugin]:
    if not (isinstance(plugin, type) and issubclass(plugin, base)):
        raise ModelError(f"{plugin!r} is not a subclass of {base.__name__}")
    for key in plugin.options():
        if key == "name" or hasattr(SequentialModel if issubclass(plugin, SequentialModel) else base, key):
            raise ModelError(
                f"{plugin.__name__} cannot have an option {key!r}: its base class uses that name"
            )
    if not all(re.fullmatch(NAME, name) for name in (getattr(plugin, "name", ""), *plugin.options())):
        raise ModelError(f"{plugin.__name__} and its options need names of ASCII letters, digits, _ . or -")
    if type(plugin.revision) is not int or not 1 <= plugin.revision <= MAX_REVISION:
        raise ModelError(f"the revision of {plugin.name} is not an integer from 1 to {MAX_REVISION}")
    return plugin


def _source_file(plugin: type[Plugin]) -> Path:
    return Path(getattr(sys.modules.get(plugin.__module__), "__file__", None) or "").resolve()


def _source_hash(plugin: type[Plugin]) -> str:
    try:
        source = _source_file(plugin).read_bytes()
    except OSError:  # It may be in a zip file, or have no file. The hash only explains failures.
        source = b""
    return hashlib.sha256(source).hexdigest()[:8]
