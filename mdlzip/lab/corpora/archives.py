"""Downloads an archive, and reads files out of it. No name from an archive ever becomes a path."""

import contextlib
import lzma
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from mdlzip.archive.meter import Meter
from mdlzip.errors import MdlzipError
from mdlzip.lab.corpora.manifests import CorpusFile

_CHUNK = 1 << 16
_TAR_OR_ZIP_FAULTS = (tarfile.TarError, zipfile.BadZipFile, RuntimeError)  # The last is for a password.
_STREAM_FAULTS = (zlib.error, lzma.LZMAError, EOFError, OSError)


class FetchError(MdlzipError):
    """A corpus could not be downloaded, or what came is not the corpus."""


@contextlib.contextmanager
def opened(address: str, scratch: Path, meter: Meter) -> Iterator[IO[bytes]]:
    """The archive at a web address or a path. A download has no name, so no failure leaves it behind."""
    with contextlib.ExitStack() as stack:
        archive: IO[bytes]
        try:
            if "://" in address:
                archive = stack.enter_context(tempfile.TemporaryFile(dir=scratch))
                _download(address, archive, meter)
            else:
                archive = stack.enter_context(open(address, "rb"))
        except (OSError, ValueError) as error:
            raise FetchError(_cause(error)) from error
        yield archive


def contents(archive: IO[bytes], files: Iterable[CorpusFile]) -> Iterator[tuple[CorpusFile, bytes]]:
    """Each of these files, checked. It may be in any folder of the archive, and in either case."""
    wanted = {file.name.lower(): file for file in files}
    misfits = set()
    try:
        for name, member in _members(archive):
            if file := wanted.get(PurePosixPath(name).name.lower()):
                content = member.read(file.size + 1)
                if file.matches(content):
                    yield wanted.pop(file.name.lower()), content
                else:
                    misfits.add(file.name)
    except (*_TAR_OR_ZIP_FAULTS, *_STREAM_FAULTS) as error:
        raise FetchError("it is not a whole tar or zip archive") from error
    for file in wanted.values():
        raise FetchError(f"{file.name} {'has the wrong hash' if file.name in misfits else 'is not in it'}")


def _download(address: str, output: IO[bytes], meter: Meter) -> None:
    import pooch

    progress = _Progress(meter)
    with meter.block(0) as watch:
        watch(lambda: progress.done)
        pooch.HTTPDownloader(progress, _CHUNK)(address, output, None)


def _members(archive: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                with zipped.open(entry) as member:
                    yield entry.filename, member
        return
    archive.seek(0)
    with tarfile.open(fileobj=archive) as tar:
        for header in tar:
            if header.isfile() and (stream := tar.extractfile(header)):
                yield header.name, stream


def _cause(error: BaseException) -> str:
    """In a few words. requests wraps the system's own error in layers of text about its objects."""
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer broke off"
    while not getattr(error, "strerror", None) and isinstance(error.__context__, Exception):
        error = error.__context__
    return getattr(error, "strerror", None) or str(error)


class _Progress:
    """What pooch takes for a progress bar."""

    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self.total = self.done = 0

    def update(self, size: int) -> None:
        self._meter.total = self.total or None
        self.done += size

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
