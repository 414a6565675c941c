import pytest

from mdlzip import MdlzipError, SpecError, fetch_corpus
from mdlzip.archive.meter import Meter
from tests.corpora.support import FILES, held_in, tar_of, zip_of


def test_the_folder_holds_the_corpus_alone_and_is_fetched_once(server, tmp_path):
    server.pages["/toy.tar.gz"] = tar_of({"README": b"more"} | FILES)
    meter = Meter()
    folder = fetch_corpus("toy", meter=meter)
    assert folder == tmp_path / "cache/corpora/toy"
    assert held_in(tmp_path / "cache") == {f"corpora/toy/{name}": FILES[name] for name in FILES}
    assert meter.total == len(server.pages["/toy.tar.gz"])
    assert fetch_corpus("Toy") == folder
    assert server.requests == ["/toy.tar.gz"]


def test_the_next_address_is_tried_and_may_be_packed_otherwise(server, tmp_path):
    server.pages = {"/toy.zip": zip_of({f"toy/{name.upper()}": FILES[name] for name in FILES})}
    assert fetch_corpus("toy", tmp_path / "new/data") == tmp_path / "new/data/toy"
    assert held_in(tmp_path / "new/data/toy") == FILES
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (tar_of(FILES | {"words": FILES["words"].upper()}), "words has the wrong hash"),
        (zip_of(FILES | {"words": FILES["words"] + b"\n"}), "words has the wrong hash"),
        (tar_of({"noise.bin": FILES["noise.bin"]}, links=[("words", "noise.bin")]), "words is not in it"),
        (b"<html>Please log in</html>", "it is not a whole tar or zip archive"),
        (b"", "it is not a whole tar or zip archive"),
    ],
    ids=["changed", "longer", "link", "page", "empty"],
)
def test_what_is_not_the_corpus_is_refused(server, archive, cause, tmp_path):
    server.pages["/toy.tar.gz"] = archive
    with pytest.raises(MdlzipError, match=f"toy.tar.gz: {cause}; .*toy.zip: the server answered 404"):
        fetch_corpus("toy", tmp_path / "data")
    assert held_in(tmp_path / "data").items() <= {"toy/noise.bin": FILES["noise.bin"]}.items()


@pytest.mark.parametrize(("states_length", "cause"), [(True, "broke off"), (False, "not a whole tar")])
def test_a_broken_transfer_leaves_no_part_of_a_file_and_can_be_repeated(
    server, states_length, cause, tmp_path
):
    server.breaks_at, server.states_length = 100_000, states_length
    with pytest.raises(MdlzipError, match=cause):
        fetch_corpus("toy", tmp_path / "data")
    assert held_in(tmp_path / "data").items() <= {"toy/words": FILES["words"]}.items()
    server.breaks_at = None
    assert held_in(fetch_corpus("toy", tmp_path / "data")) == FILES


def test_a_damaged_file_in_the_cache_is_fetched_again(server):
    folder = fetch_corpus("toy")
    (folder / "words").write_bytes(FILES["words"].upper())
    assert held_in(fetch_corpus("toy")) == FILES
    assert len(server.requests) == 2


def test_a_file_in_a_folder_of_the_user_is_never_replaced(server, tmp_path):
    folder = fetch_corpus("toy", tmp_path)
    (folder / "words").write_bytes(b"mine")
    with pytest.raises(MdlzipError, match="words differs"):
        fetch_corpus("toy", tmp_path)
    assert held_in(folder) == FILES | {"words": b"mine"}
    assert len(server.requests) == 1
    (folder / "words").unlink()
    assert held_in(fetch_corpus("toy", tmp_path)) == FILES


def test_a_file_that_appears_during_the_download_is_kept(server, tmp_path):
    class Pages(dict):
        def __getitem__(self, path):
            (tmp_path / "toy").mkdir()
            (tmp_path / "toy/words").write_bytes(b"mine")
            return super().__getitem__(path)

    server.pages = Pages(server.pages)
    with pytest.raises(MdlzipError, match="words differs"):
        fetch_corpus("toy", tmp_path)
    assert held_in(tmp_path / "toy") == {"words": b"mine"}


def test_a_folder_with_other_files_is_not_passed_off_as_the_corpus(server):
    folder = fetch_corpus("toy")
    (folder / ".DS_Store").touch()
    assert fetch_corpus("toy") == folder
    (folder / "words.mdlz").write_bytes(b"mine")
    with pytest.raises(MdlzipError, match=r"words\.mdlz is no part of toy"):
        fetch_corpus("toy")
    assert (folder / "words.mdlz").read_bytes() == b"mine"


@pytest.mark.parametrize("pack", [zip_of, lambda files: tar_of(files, links=[("up", "../..")])])
def test_no_member_writes_outside_the_folder(server, pack, tmp_path):
    before = held_in(tmp_path)
    strays = dict.fromkeys(["../stray", str(tmp_path / "stray"), "up/stray", "../words"], b"stray")
    server.pages["/toy.tar.gz"] = pack(strays | {f"../../{name}": FILES[name] for name in FILES})
    fetch_corpus("toy", tmp_path / "a/b")
    assert held_in(tmp_path) == before | {f"a/b/toy/{name}": FILES[name] for name in FILES}


@pytest.mark.parametrize(
    "mirror", ["{url}/copy", "{url}/copy/", "{url}/copy/toy.zip", "{disk}", "{disk}/toy.zip"]
)
def test_a_mirror_replaces_the_addresses(server, mirror, tmp_path):
    server.pages["/copy/toy.zip"] = zip_of(FILES)
    (tmp_path / "toy.zip").write_bytes(zip_of(FILES))
    assert held_in(fetch_corpus("toy", mirror=mirror.format(url=server.url, disk=tmp_path))) == FILES
    assert all(path.startswith("/copy/") for path in server.requests)


def test_a_bad_name_or_mirror_is_refused_before_anything_is_made(server, tmp_path):
    with pytest.raises(SpecError, match="choose from: toy"):
        fetch_corpus("../manifests/toy")
    with pytest.raises(SpecError, match="starts with http"):
        fetch_corpus("toy", mirror=server.url.replace("http", "ftp"))
    assert not (tmp_path / "cache").exists()


def test_a_server_that_is_down_is_reported_in_a_few_words(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(MdlzipError, match=r"toy\.zip: Connection refused$"):
        fetch_corpus("toy")
