import gzip
import importlib
import io
import os
import random
import tarfile
import zipfile
from pathlib import Path

import pytest

import mdlzip
from mdlzip.archive.workers import Resources
from mdlzip.errors import FileError
from mdlzip.lab.comparison import contents
from mdlzip.lab.comparison.archives import ZSTD_MODULE
from mdlzip.lab.comparison.documents import Finder
from tests.comparison.support import text

FILES = {"small": text(100), "sub/large": text(200_000) * 6, "empty": b"", "odd \udcff\n": text(50)}


def tar_of(members):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w") as tar:
        for name, data in members:
            entry = tarfile.TarInfo(name)
            if isinstance(data, bytes):
                entry.size = len(data)
            else:
                entry.type, entry.linkname, data = data[0], "small", b""
            tar.addfile(entry, io.BytesIO(data))
    return output.getvalue()


def found(*paths, whole=False):
    return Finder(whole, (), Resources()).find(paths)


def sizes(*paths, **options):
    results = mdlzip.compare(paths, [], baselines="gzip:level=1", threads=1, **options)
    return {result.file: result.error or result.file_bits // 8 for result in results}


def test_the_members_of_every_kind_of_archive_are_files():
    tar = tar_of(FILES.items())
    modules = {"gz": "gzip", "bz2": "bz2", "xz": "lzma", "zst": ZSTD_MODULE, "mdlz": "mdlzip"}
    Path("c.tar").write_bytes(tar)
    for suffix, module in modules.items():
        options = {"model": "kt"} if suffix == "mdlz" else {}
        Path(f"c.tar.{suffix}").write_bytes(importlib.import_module(module).compress(tar, **options))
    with zipfile.ZipFile("C.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.mkdir("sub")
        for name in list(FILES)[:3]:
            archive.writestr(name, FILES[name])
    lengths = {name: len(gzip.compress(data, 1)) for name, data in FILES.items()}
    tars = ["c.tar", *(f"c.tar.{suffix}" for suffix in modules)]
    expected = {f"{path}/{name}": length for path in tars for name, length in lengths.items()}
    assert sizes(*tars, "C.ZIP") == expected | {f"C.ZIP/{name}": lengths[name] for name in list(FILES)[:3]}


def test_an_archive_is_one_file_in_a_folder_or_when_asked(corpus):
    (corpus / "c.tar").write_bytes(tar_of([("x", b"x")]))
    assert [document.size for document in found("corpus/c.tar")] == [1]
    assert [document.size for document in found("corpus/c.tar", whole=True)] == [10240]
    assert found("corpus")[-1][:2] == ("corpus/c.tar", 10240)


def test_links_and_devices_are_skipped_and_no_file_counts_twice(corpus, caplog):
    (corpus / "link").symlink_to("a")
    (corpus / "loop").symlink_to(".")
    os.mkfifo(corpus / "pipe")
    kinds = tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE
    members = [("./small", b"1"), ("small", b"22"), *((f"other{kind}", [kind]) for kind in kinds)]
    Path("c.tar").write_bytes(tar_of(members))
    documents = found("corpus/link", "corpus", "./corpus/b", "c.tar", "c.tar")
    names = ["corpus/link", "corpus/b", "corpus/c", "c.tar/small", "c.tar/small (2)"]
    assert [document[:2] for document in documents] == list(zip(names, [900, 3000, 1500, 1, 2], strict=True))
    assert caplog.text.count("skipped") == 6


def test_what_cannot_be_read_fails_alone(corpus):
    tar = tar_of([("one", text(3000)), ("two", text(3000))])
    Path("cut.tar").write_bytes(tar[:5000])
    Path("header.tar").write_bytes(tar[:3600] + b"damage" + tar[3606:])
    Path("sum.tgz").write_bytes(gzip.compress(tar)[:-8] + bytes(8))
    Path("text.zip").write_bytes(b"no zip")
    with zipfile.ZipFile("flip.zip", "w") as archive:
        archive.writestr("bad", b"before")
        archive.writestr("good", b"good")
    Path("flip.zip").write_bytes(Path("flip.zip").read_bytes().replace(b"before", b"after!"))
    results = sizes(
        "missing", os.devnull, "cut.tar", "header.tar", "sum.tgz", "text.zip", "flip.zip", "corpus/a"
    )
    failed = {name for name, result in results.items() if isinstance(result, str)}
    assert failed >= {"missing", os.devnull, "cut.tar", "header.tar", "sum.tgz", "text.zip", "flip.zip/bad"}
    assert results.keys() - failed >= {"corpus/a", "flip.zip/good", "cut.tar/one", "header.tar/one"}
    assert results["missing"] == "No such file or directory"


def test_nothing_to_compare_is_an_error():
    Path("empty").mkdir()
    with pytest.raises(FileError, match="no files to compare in empty"):
        mdlzip.compare("empty")


def test_a_compressed_tar_is_read_through_only_a_few_times(monkeypatch):
    rng = random.Random(0)
    members = [(str(number), text(rng.choice([10, 500, 3000]) + number, number)) for number in range(300)]
    members[100:100] = [("large", bytes(300_000))]
    Path("c.tgz").write_bytes(gzip.compress(tar_of(members), 1))
    documents, rewinds, rewind = contents.largest_first(found("c.tgz")), [], gzip._GzipReader._rewind
    monkeypatch.setattr(gzip._GzipReader, "_rewind", lambda self: rewinds.append(rewind(self)))
    reader = contents.Reader(Resources(), is_local=True)
    assert {document.member.name: reader.read(document).source for document in documents} == dict(members)
    reader.close()
    assert documents[0].size == 300_000
    assert 1 <= len(rewinds) <= 8


def test_a_large_file_stays_on_disk_and_must_not_change():
    Path("large").write_bytes(bytes(contents.SMALL_SIZE + 1))
    content = contents.Reader(Resources(), is_local=True).read(*found("large"))
    assert not content.held
    with pytest.raises(FileError, match="changed"), content.open(), open("large", "ab") as file:
        file.write(b"more")
