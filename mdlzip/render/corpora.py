"""What `mdlzip corpus list` prints."""

import dataclasses
import json
from collections.abc import Iterable, Iterator

from mdlzip.lab.corpora import Corpus
from mdlzip.render.page import Code, Note, Section, Table
from mdlzip.render.text import counted


def overview(corpora: Iterable[Corpus]) -> Iterator[Section]:
    rows = [[corpus.name, str(len(corpus.files)), f"{corpus.size:,}", corpus.credit] for corpus in corpora]
    yield Table(["corpus", "files", "bytes", "made by"], rows, text_columns=(0, 3))


def details(corpus: Corpus) -> Iterator[Section]:
    yield Note(f"{corpus.name}: {counted(len(corpus.files), 'file')}, {counted(corpus.size, 'byte')}")
    yield Note(f"made by  {corpus.credit}")
    yield Code(f"page     {corpus.page}")
    yield from (Code(f"archive  {address}") for address in corpus.addresses)
    yield Table(["file", "bytes"], [[file.name, f"{file.size:,}"] for file in corpus.files])


def as_json(corpus: Corpus) -> str:
    return json.dumps(dataclasses.asdict(corpus))
