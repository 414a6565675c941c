"""Fills a folder with a corpus, and with nothing else."""

import os
from pathlib import Path

from mdlzip.archive import files
from mdlzip.archive.meter import Meter
from mdlzip.errors import FileError, SpecError
from mdlzip.jit import cache
from mdlzip.lab.corpora.archives import FetchError, contents, opened
from mdlzip.lab.corpora.manifests import Corpus, CorpusFile, corpus_named

StrPath = str | os.PathLike[str]

_ARCHIVE_ENDINGS = (".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz")


def fetch_corpus(
    name: str, into: StrPath | None = None, *, mirror: StrPath | None = None, meter: Meter | None = None
) -> Path:
    """The folder of a standard corpus, with every file checked. It downloads only if one is missing.

    The folder is `name` inside `into`, or inside the user's cache. `mirror` replaces the manifest's
    addresses: it is the address or path of an archive, or of a folder that has one under its usual name.
    """
    corpus = corpus_named(name)
    addresses = corpus.addresses if mirror is None else _mirrored(corpus, os.fspath(mirror))
    is_cached = into is None
    folder = (_cache() if into is None else Path(into).expanduser()).absolute() / corpus.name
    _refuse_strangers(corpus, folder)
    missing = [file for file in corpus.files if not file.is_in(folder)]
    if not is_cached:
        for file in missing:
            _refuse_to_replace(folder / file.name)
    failures = []
    for address in addresses:
        if not missing:
            break
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            with opened(address, folder.parent, meter or Meter()) as archive:
                for file, content in contents(archive, missing):
                    _save(file, content, folder, replace=is_cached)
                    missing.remove(file)
        except FetchError as error:
            failures.append(f"{address}: {error}")
    if missing:
        raise FetchError(f"cannot fetch {corpus.name}: {'; '.join(failures)}")
    return folder


def _cache() -> Path:
    cache.folder().mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds machine code too.
    return cache.folder() / "corpora"


def _mirrored(corpus: Corpus, mirror: str) -> tuple[str, ...]:
    if "://" in mirror and not mirror.lower().startswith(("http://", "https://")):
        raise SpecError(f"a mirror is a path, or an address that starts with http:// or https://: {mirror}")
    if os.path.isfile(mirror) or mirror.partition("?")[0].lower().endswith(_ARCHIVE_ENDINGS):
        return (mirror,)
    names = dict.fromkeys(address.rpartition("/")[2] for address in corpus.addresses)
    return tuple(f"{mirror.rstrip('/')}/{name}" for name in names)


def _refuse_strangers(corpus: Corpus, folder: Path) -> None:
    """A comparison of the folder would count them as part of the corpus. Hidden files are the system's."""
    present = {path.name for path in folder.glob("[!.]*")}
    if strangers := present - {file.name for file in corpus.files}:
        raise FileError(f"{folder / min(strangers)} is no part of {corpus.name}; move it away")


def _refuse_to_replace(path: Path) -> None:
    if os.path.lexists(path):
        raise FileError(f"{path} differs from the corpus's file, and is kept; move it away to fetch that")


def _save(file: CorpusFile, content: bytes, folder: Path, replace: bool) -> None:
    if file.is_in(folder):  # Another job has fetched it meanwhile.
        return
    if not replace:
        _refuse_to_replace(folder / file.name)
    folder.mkdir(exist_ok=True)
    # A source that is no file gives a new file's usual mode.
    with files.new_file(str(folder / file.name), folder.stat(), replace, durable=False) as output:
        output.write(content)
