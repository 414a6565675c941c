"""What each corpus holds. A manifest is a TOML file beside this one, named for its corpus."""

import hashlib
import tomllib
from dataclasses import dataclass
from pathlib import Path

from mdlzip.errors import SpecError

MANIFESTS = Path(__file__).parent


@dataclass(frozen=True)
class CorpusFile:
    name: str
    size: int
    sha256: str

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def is_in(self, folder: Path) -> bool:
        path = folder / self.name
        return path.is_file() and path.stat().st_size == self.size and self.matches(path.read_bytes())


@dataclass(frozen=True)
class Corpus:
    name: str
    credit: str
    page: str
    addresses: tuple[str, ...]
    """Archives that each hold all the files, in the order that they are tried."""
    files: tuple[CorpusFile, ...]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


def list_corpora() -> list[Corpus]:
    """The corpora that `fetch_corpus` knows."""
    return [_read(path) for path in sorted(MANIFESTS.glob("*.toml"))]


def corpus_named(name: str) -> Corpus:
    known = {corpus.name: corpus for corpus in list_corpora()}
    if name.lower() not in known:
        raise SpecError(f"there is no corpus {name!r}; choose from: {', '.join(known)}")
    return known[name.lower()]


def _read(path: Path) -> Corpus:
    manifest = tomllib.loads(path.read_text(encoding="utf-8"))
    files = tuple(CorpusFile(**file) for file in manifest["files"])
    return Corpus(path.stem, manifest["credit"], manifest["page"], tuple(manifest["addresses"]), files)
