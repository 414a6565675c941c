"""mdlzip: a lossless compressor built on the Minimum Description Length principle."""

import importlib
from typing import TYPE_CHECKING

from mdlzip.errors import DamagedError, LimitError, MdlzipError, ModelError, SpecError, UnsupportedError
from mdlzip.version import __version__

__all__ = [
    "Code",
    "DamagedError",
    "Finding",
    "LimitError",
    "MdlzipCompressor",
    "MdlzipDecompressor",
    "MdlzipError",
    "MdlzipFile",
    "ModelError",
    "Report",
    "SpecError",
    "UnsupportedError",
    "__version__",
    "compress",
    "decompress",
    "load_plugin",
    "open",
    "report",
    "theory",
]

if TYPE_CHECKING:
    from mdlzip import theory
    from mdlzip.api import (
        Code,
        Finding,
        MdlzipCompressor,
        MdlzipDecompressor,
        MdlzipFile,
        Report,
        compress,
        decompress,
        load_plugin,
        open,
        report,
    )
else:

    def __getattr__(name: str) -> object:
        """The rest loads on first use, so that the command can take over Ctrl-C before any slow import."""
        if name in ("select", "simulate"):
            module = {"select": "selection", "simulate": "simulation"}[name]
            return getattr(importlib.import_module(f"mdlzip.lab.{module}"), name)
        if name not in __all__:
            raise AttributeError(f"module 'mdlzip' has no attribute {name!r}")
        if name == "theory":
            return importlib.import_module("mdlzip.theory")
        return globals().setdefault(name, getattr(importlib.import_module("mdlzip.api"), name))

    def __dir__() -> list[str]:
        return __all__
