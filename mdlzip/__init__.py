"""mdlzip: a lossless compressor built on the Minimum Description Length principle."""

from mdlzip.api import compress, decompress, report
from mdlzip.discovery import load_plugin
from mdlzip.errors import DamagedError, LimitError, MdlzipError, ModelError, SpecError, UnsupportedError
from mdlzip.lab.ledger import Report
from mdlzip.version import __version__

__all__ = [
    "DamagedError",
    "LimitError",
    "MdlzipError",
    "ModelError",
    "Report",
    "SpecError",
    "UnsupportedError",
    "__version__",
    "compress",
    "decompress",
    "load_plugin",
    "report",
]
