"""Every error that mdlzip raises on purpose."""

import contextlib
from collections.abc import Iterator


class MdlzipError(Exception):
    """The base of all the others."""


class SpecError(MdlzipError, ValueError):
    """A model, option or setting that was asked for is not valid."""


class DamagedError(MdlzipError):
    """The input is not an archive, or not the one that was written."""


class UnsupportedError(MdlzipError):
    """The archive is intact, but needs a plugin or a format that this installation lacks."""


class LimitError(MdlzipError):
    """The work needs more memory or output than is allowed."""


class ModelError(MdlzipError):
    """A plugin broke its contract."""


class NumbersError(MdlzipError, ValueError):
    """The input cannot be read as a sequence of numbers, or can be read in more than one way."""


class WorkerError(MdlzipError):
    """A worker died, or could not be reached."""


class FileError(MdlzipError):
    """Going on with this file could lose or overwrite data."""


def describe(error: BaseException) -> str:
    """The cause in one line. Other people's exceptions keep their type, which is often all they say."""
    text = " ".join(str(error).split())
    return text if isinstance(error, MdlzipError) else f"{type(error).__name__}: {text}".rstrip(": ")


@contextlib.contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Turn whatever a plugin's code raises into a ModelError that names it."""
    try:
        yield
    except (MemoryError, LimitError):
        raise
    except (Exception, SystemExit) as error:
        raise ModelError(f"{culprit}: {describe(error)}") from error
