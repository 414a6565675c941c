import os

import pytest

from mdlzip.cli.pages import Pages
from mdlzip.errors import FileError, SpecError
from mdlzip.render.figures import Figure, Line
from mdlzip.render.page import Note

SECTIONS = [Note("words"), Figure("title", "x", "y", [Line("line", [1, 2], [3, 4])])]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.svg").write_text("precious")
    (tmp_path / "link.html").symlink_to("data.svg")
    (tmp_path / "folder").mkdir()
    os.mkfifo("fifo")
    return tmp_path


def test_both_files_are_written_with_the_usual_mode(folder):
    Pages("page.html", "plot.PDF", force=False).write("title", iter(SECTIONS))
    assert "<p>words</p>" in (folder / "page.html").read_text()
    assert (folder / "plot.PDF").read_bytes().startswith(b"%PDF")
    assert os.stat("page.html").st_mode == os.stat("data.svg").st_mode


@pytest.mark.parametrize(
    ("html", "plot", "force", "error", "cause"),
    [
        (None, "plot.jpg", False, SpecError, "must end in .png, .svg or .pdf"),
        ("-", None, False, SpecError, "name of a file"),
        ("a.svg", "./a.svg", True, SpecError, "both name"),
        (None, "data.svg", True, FileError, "the input itself"),
        ("link.html", None, True, FileError, "the input itself"),
        ("folder", None, True, FileError, "is a folder"),
        ("fifo", None, True, FileError, "not a regular file"),
        ("missing/page.html", None, False, FileError, "no such folder"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(html, plot, force, error, cause):
    with pytest.raises(error, match=cause):
        Pages(html, plot, force, inputs=["data.svg"])


def test_a_file_is_replaced_only_by_force(folder):
    with pytest.raises(FileError, match="use -f"):
        Pages(None, "data.svg", force=False)
    wanted = Pages("late.html", None, force=False)
    (folder / "late.html").write_text("made meanwhile")
    with pytest.raises(FileError, match="use -f"):
        wanted.write("title", SECTIONS)
    assert (folder / "late.html").read_text() == "made meanwhile"
    Pages("link.html", None, force=True).write("title", SECTIONS)
    assert "words" in (folder / "data.svg").read_text()
