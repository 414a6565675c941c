"""mdlzip: a lossless compressor built on the Minimum Description Length principle."""

import importlib
from typing import TYPE_CHECKING

from mdlzip.errors import (
    DamagedError,
    LimitError,
    MdlzipError,
    ModelError,
    NumbersError,
    SpecError,
    UnsupportedError,
    WorkerError,
)
from mdlzip.version import __version__

__all__ = [
    "Code",
    "CodeLengths",
    "DamagedError",
    "Finding",
    "LimitError",
    "MdlzipCompressor",
    "MdlzipDecompressor",
    "MdlzipError",
    "MdlzipFile",
    "ModelError",
    "NumbersError",
    "Report",
    "Result",
    "SpecError",
    "Standing",
    "UnsupportedError",
    "WorkerError",
    "__version__",
    "codelengths",
    "compare",
    "compress",
    "decompress",
    "fetch_corpus",
    "list_corpora",
    "load_plugin",
    "open",
    "report",
    "select",
    "simulate",
    "standings",
    "theory",
]

# These need NumPy, which compressing does without. The rest are in `api`.
_MODULE_OF = {
    "CodeLengths": "lab.codelengths",
    "codelengths": "lab.codelengths",
    "fetch_corpus": "lab.corpora",
    "list_corpora": "lab.corpora",
    "Result": "lab.comparison.records",
    "compare": "lab.comparison.comparer",
    "Standing": "lab.comparison.standings",
    "standings": "lab.comparison.standings",
    "select": "lab.selection",
    "simulate": "lab.simulation",
}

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
    from mdlzip.lab.codelengths import CodeLengths, codelengths
    from mdlzip.lab.comparison.comparer import compare
    from mdlzip.lab.comparison.records import Result
    from mdlzip.lab.comparison.standings import Standing, standings
    from mdlzip.lab.corpora import fetch_corpus, list_corpora
    from mdlzip.lab.selection import select
    from mdlzip.lab.simulation import simulate
else:

    def __getattr__(name: str) -> object:
        """The rest loads on first use, so that the command can take over Ctrl-C before any slow import."""
        if name in ("testing", "theory"):
            return importlib.import_module(f"mdlzip.{name}")
        if name not in __all__:
            raise AttributeError(f"module 'mdlzip' has no attribute {name!r}")
        module = importlib.import_module(f"mdlzip.{_MODULE_OF.get(name, 'api')}")
        return globals().setdefault(name, getattr(module, name))

    def __dir__() -> list[str]:
        return __all__
