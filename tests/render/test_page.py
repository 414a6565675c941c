import io
import subprocess
import sys
from html.parser import HTMLParser

import matplotlib
import numpy as np
import pytest

from mdlzip.cli import pages
from mdlzip.render.figures import Bins, Cuts, Figure, Guide, Line, Points, Trace, image
from mdlzip.render.page import Code, Heading, Note, Table, as_html

AWKWARD = '"><script>document.title=1</script> [bold]{{ 7*7 }} $\\nosuch$ &amp;'
X, Y = [1, 10, 100], [3.0, 1.0, 2.0]


def sections(text):
    marks = [kind(text, X, Y) for kind in (Line, Guide, Trace, Points)]
    marks += [Bins(text, X, Y[1:]), Cuts(text, X), Line(text, X, Y, errors=Y)]
    figure = Figure(text, text, text, marks, caption=text, log_x=True)
    return [Heading(text), Note(text), Code(text), Table([text], [[text]]), figure]


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.addresses = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, [name for name, _ in attributes]))
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_text_stays_text_on_a_page_that_needs_no_other_file():
    plain, awkward = (Parsed(as_html(text, sections(text))) for text in ("plain", AWKWARD))
    assert awkward.tags == plain.tags
    assert awkward.texts.count(AWKWARD) == plain.texts.count("plain") == 8
    assert [address[:5] for address in awkward.addresses] == ["data:"]


def test_text_stays_text_on_a_terminal_and_code_is_not_wrapped():
    output = io.StringIO()
    pages.show([*sections(AWKWARD), Note("\x1b[2J\udcff"), Code("word " * 40 + "end")], output)
    assert output.getvalue().count(AWKWARD) == 5
    assert output.getvalue().splitlines()[-2:] == ["\\x1b[2J\\xff", "word " * 40 + "end"]


def test_labels_are_drawn_as_they_stand():
    svg = image([Figure("t\udcff", "x", "y", [Line("_a $b$", X, Y)])], "svg").decode()
    assert "<!-- _a $b$ -->" in svg
    assert "Oblique" not in svg  # The font of mathtext.


@pytest.mark.parametrize(("format", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_images_repeat_exactly_whatever_the_callers_settings(format, magic):
    figures = [sections("a")[-1], Figure("empty", "x", "y", [Line("none", [], [])], whole_x=True)]
    first = image(figures, format)
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert image(figures, format) == first
        assert matplotlib.rcParams["font.size"] == 30
    assert first.startswith(magic)


def test_long_data_make_a_small_page():
    values = np.random.default_rng(0).normal(size=200_000)
    figure = Figure("noise", "t", "value", [Trace("data", np.arange(len(values)), values)])
    assert len(as_html("long", [figure])) < 300_000


def test_the_libraries_are_imported_only_when_used():
    script = "import sys, mdlzip.cli.pages; print({'matplotlib', 'jinja2', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
