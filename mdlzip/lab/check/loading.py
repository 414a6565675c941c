"""Tells another process which model to check."""

import importlib
import runpy
import sys
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from mdlzip import discovery, registry
from mdlzip.errors import SpecError
from mdlzip.model import Model, ModelsOption
from mdlzip.registry import Method
from mdlzip.spec import Stage


class Named(NamedTuple):
    label: str
    """As `-m` takes it."""
    plugin_files: list[Path]

    def load(self) -> Method:
        for file in self.plugin_files:
            discovery.load_plugin(file)
        return registry.method(self.label)


class Defined(NamedTuple):
    """A class that no plugin need provide."""

    label: str
    module: str | None
    """None if only running the file defines it."""
    file: str
    qualified_name: str
    settings: dict[str, Any]

    @classmethod
    def of(cls, model: type[Model] | Model) -> "Defined":
        kind = model if isinstance(model, type) else type(model)
        if not issubclass(kind, Model):
            raise TypeError(f"a model is a spec, a subclass of Model or an instance of one, not {model!r}")
        module = sys.modules.get(kind.__module__)
        file = getattr(module, "__file__", None)
        if "<locals>" in kind.__qualname__ or not (file and Path(file).is_file()):
            raise SpecError(f"define {kind.__name__} at the top level of a file, for a process to load")
        if any(isinstance(option, ModelsOption) for option in kind.options().values()):
            raise SpecError(f"{kind.__name__} is made of other models, so name it by a spec")
        given = {} if isinstance(model, type) else model.settings()
        settings = {key: str(value) for key, value in given.items()}
        label = str(Stage(getattr(kind, "name", kind.__name__), None, settings))
        in_package = getattr(module, "__package__", None) and kind.__module__ != "__main__"
        return cls(label, kind.__module__ if in_package else None, file, kind.__qualname__, settings)

    def load(self) -> Method:
        names = vars(importlib.import_module(self.module)) if self.module else runpy.run_path(self.file)
        outermost, *inner = self.qualified_name.split(".")
        model = reduce(getattr, inner, names[outermost])(**self.settings)
        return Method(None, model, [Stage(model.name, None, self.settings)])
