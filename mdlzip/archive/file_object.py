"""An archive as a file object."""

import atexit
import builtins
import contextlib
import gc
import io
import operator
import os
import sys
import weakref
from collections.abc import Iterator
from functools import partial
from typing import IO, TYPE_CHECKING, Any, Literal, NoReturn, TypeAlias, overload

from mdlzip.archive.buffers import Data
from mdlzip.archive.compressor import Encoder
from mdlzip.archive.original import Original
from mdlzip.archive.reader import OutputLimit, Reader
from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import Resources

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

File: TypeAlias = "str | bytes | os.PathLike[str] | os.PathLike[bytes] | IO[bytes] | io.IOBase"

_BUFFER_SIZE = 64 << 10
_being_written: "weakref.WeakValueDictionary[int, MdlzipFile]" = weakref.WeakValueDictionary()
"""In the order of opening, since a later file may write into an earlier one."""


class _Unusable:
    """Stands in for the direction that a file lacks, so that no call needs a check of its own."""

    def __init__(self, error: type[Exception], message: str) -> None:
        self._error, self._message = error, message

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("__") else self._error(self._message)


_IS_CLOSED = "I/O operation on closed file"
_CLOSED: Any = _Unusable(ValueError, _IS_CLOSED)
_NOT_READING: Any = _Unusable(io.UnsupportedOperation, "the file is not open for reading")
_NOT_WRITING: Any = _Unusable(io.UnsupportedOperation, "the file is not open for writing")


class MdlzipFile(io.BufferedIOBase):
    """A binary file that compresses what is written and decompresses what is read, as `lzma.LZMAFile` does.

    `filename` is a path, or a file object, which is then left open. `mode` is "r", "w", "x" or "a", with or
    without "b". The other arguments are those of `compress` and `decompress`.
    """

    mode = "rb"
    _input: "io.BufferedReader[Any]" = _CLOSED
    _output: Encoder = _CLOSED

    def __init__(
        self,
        filename: File,
        mode: str = "r",
        *,
        model: str | None = None,
        level: int | None = None,
        planner: str | None = None,
        block_size: int | None = None,
        verify: bool = True,
        max_size: int | None = None,
        threads: int = 0,
        memlimit: int | None = None,
    ) -> None:
        if mode.removesuffix("b") not in ("r", "w", "x", "a"):
            raise ValueError(f"invalid mode: {mode!r}")
        is_reading, choices = mode[0] == "r", (model, planner, block_size, level)
        if is_reading and any(choice is not None for choice in choices):
            raise ValueError("model, level, planner and block_size are for writing")
        if not is_reading and max_size is not None:
            raise ValueError("max_size is for reading")
        # Everything is checked before the file is opened, which may empty it.
        resources, limit = Resources(threads, memlimit), OutputLimit.of(max_size)
        settings = None if is_reading else Settings(*choices, verify)
        self.mode = "rb" if is_reading else "wb"
        self._owns_file = isinstance(filename, str | bytes | os.PathLike)
        self._file = _opened(filename, mode[0])
        if settings:
            self._input = _NOT_READING
            self._output = Encoder(settings, resources, partial(_write_all, self._file))
            _being_written[id(self)] = self
        else:
            self._input = io.BufferedReader(Original(self._file, Reader(resources, limit)), _BUFFER_SIZE)
            self._output = _NOT_WRITING

    @property
    def name(self) -> Any:
        return self._file.name

    def fileno(self) -> int:
        self._require_open()
        return self._file.fileno()

    def readable(self) -> bool:
        return not self.writable()

    def writable(self) -> bool:
        self._require_open()
        return self.mode == "wb"

    def seekable(self) -> bool:
        return self.readable() and self._input.seekable()

    def read(self, size: int | None = -1, /) -> bytes:
        return self._input.read(size)

    def read1(self, size: int = -1, /) -> bytes:
        return self._input.read1(size)

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        return self._input.readinto(buffer)

    def readline(self, size: int | None = -1, /) -> bytes:
        return self._input.readline(size)

    def __iter__(self) -> Iterator[bytes]:
        self._input.readable()  # Raises if it is not.
        # Not `yield from`, which would close the file when a loop is left early.
        for line in self._input:  # noqa: UP028
            yield line

    def peek(self, size: int = -1, /) -> bytes:
        return self._input.peek(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return self._input.seek(operator.index(offset), whence)

    def tell(self) -> int:
        return self._output.tell() if self.writable() else self._input.tell()

    def write(self, data: Data, /) -> int:
        return self._output.write(data)

    def flush(self) -> None:
        """Write out the blocks that are done. The rest waits, so that flushing costs no size or speed."""
        if self.writable() and self._output is not _CLOSED:
            self._output.flush()
            if hasattr(self._file, "flush"):
                self._file.flush()

    def close(self) -> None:
        if self._input is _CLOSED:
            return super().close()
        source, output = self._input, self._output
        self._input = self._output = _CLOSED
        _being_written.pop(id(self), None)
        with contextlib.ExitStack() as afterwards:
            afterwards.callback(super().close)
            if self._owns_file:
                afterwards.callback(self._file.close)
            if output is _NOT_WRITING:
                source.close()
            elif not (output.failure and sys.exception()):  # Or it would hide the error that is under way.
                output.finish()

    def _require_open(self) -> None:
        if self.closed:
            raise ValueError(_IS_CLOSED)


@overload
def open(
    filename: File, mode: Literal["r", "rb", "w", "wb", "x", "xb", "a", "ab"] = "rb", **options: Any
) -> MdlzipFile: ...
@overload
def open(filename: File, mode: Literal["rt", "wt", "xt", "at"], **options: Any) -> io.TextIOWrapper: ...
@overload
def open(filename: File, mode: str, **options: Any) -> MdlzipFile | io.TextIOWrapper: ...
def open(
    filename: File,
    mode: str = "rb",
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **options: Any,
) -> MdlzipFile | io.TextIOWrapper:
    """Open an archive, as `lzma.open` does: as text if `mode` has a "t". `options` go to `MdlzipFile`."""
    if "t" not in mode:
        if (encoding, errors, newline) != (None, None, None):
            raise ValueError("encoding, errors and newline are for text modes")
        return MdlzipFile(filename, mode, **options)
    if "b" in mode:
        raise ValueError(f"invalid mode: {mode!r}")
    text = io.text_encoding(encoding), errors, newline
    io.TextIOWrapper(io.BytesIO(), *text)  # A bad encoding should fail before the file is emptied.
    return io.TextIOWrapper(MdlzipFile(filename, mode.replace("t", "", 1), **options), *text)


def _opened(file: Any, mode: str) -> Any:
    if isinstance(file, str | bytes | os.PathLike):
        return builtins.open(file, mode + "b")
    if isinstance(file, io.TextIOBase) or not hasattr(file, "read" if mode == "r" else "write"):
        raise TypeError("filename must be a path or a binary file object")
    return file


def _write_all(file: Any, data: bytes) -> None:
    """An unbuffered file, such as a socket's, may take only a part."""
    written = file.write(data)
    if isinstance(file, io.RawIOBase):
        rest = memoryview(data)
        while written is not None and (rest := rest[written:]):
            written = file.write(rest)
        if written is None:
            raise BlockingIOError("the output is non-blocking and is full")


@atexit.register
def _close_forgotten_files() -> None:
    """Later, when Python would close them, it can no longer import what coding the last block needs."""
    with contextlib.ExitStack() as closing:  # Last in, first out; and one failure does not stop the rest.
        for file in list(_being_written.values()):
            closing.callback(file.close)
            for wrapper in gc.get_referrers(file):
                if isinstance(wrapper, io.TextIOWrapper | io.BufferedWriter):
                    closing.callback(wrapper.flush)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_being_written.clear)
