"""The pages in Chromium."""

import contextlib
import math
import shutil
from pathlib import Path

import pytest

from mdlzip.render.comparison import page_sections
from mdlzip.render.page import Table, as_html
from tests.command import mdlzip
from tests.render.made_up import HOSTILE, failed, grid

CHROMIUM = shutil.which("chromium")
CORPORA = Path(__file__).parents[2] / "corpora"
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture(scope="module")
def browser():
    offline = [
        "--disable-background-networking",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    with (
        pytest.importorskip("playwright.sync_api").sync_playwright() as playwright,
        contextlib.closing(playwright.chromium.launch(executable_path=CHROMIUM, args=offline)) as browser,
    ):
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Opens page.html, and afterwards checks that it asked for nothing else and met no error."""
    path, page, requests, errors = tmp_path / "page.html", browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))  # Where a refused script is told of.

    def visit(html=None):
        if html:
            path.write_text(html, "utf-8")
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert {url for url in requests if not url.startswith("data:")} == {path.as_uri()}
    assert not errors


def column(table, number):
    return table.locator(f"tbody td:nth-child({number})").all_text_contents()


def test_numbers_sort_as_numbers_by_click_and_by_key(visit):
    numbers = ["9.5", "failed", "1,000.0", "-20", "infinite", "+80%"]
    rows = [[f"f{4 * place}", number] for place, number in enumerate(numbers)]
    page = visit(as_html("t", [Table(["name", "bits"], rows, totals=[["Total", "0"]], sortable=True)]))
    page.get_by_role("button", name="bits").click()
    assert column(page, 2) == ["-20", "9.5", "+80%", "1,000.0", "infinite", "failed"]
    page.keyboard.press("Enter")
    assert column(page, 2) == ["infinite", "1,000.0", "+80%", "9.5", "-20", "failed"]
    assert page.locator("th[aria-sort=descending]").all_text_contents() == ["bits"]
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")
    assert column(page, 1) == ["f0", "f4", "f8", "f12", "f16", "f20"]
    assert page.locator("tr").last.text_content() == "Total0"


def test_hostile_names_are_inert_before_and_after_sorting(visit):
    results = [*grid(HOSTILE[:5], HOSTILE[:2]), failed(HOSTILE[0], "bad", 100, HOSTILE[0])]
    page = visit(as_html("title", page_sections(results)))
    table = page.locator(".sortable", has_text="Mean").last
    assert column(table, 1) == HOSTILE[:5]
    table.get_by_role("button", name="bytes").dblclick()
    assert column(table, 1) == HOSTILE[4::-1]
    assert table.locator("tbody .best").all_text_contents() == ["2.000"] * 5
    assert (page.title(), page.locator("img").count()) == ("title", 2)


def test_fifty_thousand_cells_are_sorted_and_searched_a_hundred_rows_at_a_time(visit):
    results = grid([f"file{number}" for number in range(5000)], list("abcdefghij"))
    page = visit(as_html("title", page_sections(results)))
    table = page.locator(".sortable").last
    table.get_by_role("button", name="model bits").dblclick()
    assert column(table, 3)[0] == f"{5000 * 290:,.1f}"
    table.get_by_role("button", name="Next").click()
    assert table.locator("output").text_content() == "Rows 101 to 200 of 50,000"
    table.get_by_role("searchbox").fill("FILE4321")
    assert column(table, 2) == list("jihgfedcba")
    assert page.locator("*").count() < 5000


def test_a_real_comparison_has_its_plots_and_fits_a_phone(visit, tmp_path):
    files = CORPORA / "coin.txt", CORPORA / "prose.txt"
    mdlzip("compare", *files, "-m", "kt:order=0..1", "--baseline=gzip", "--html", tmp_path / "page.html")
    page = visit()
    drawn = page.evaluate("[...document.images].filter(image => image.naturalWidth).map(image => image.alt)")
    titles = "Size against speed", "The ledger", "Regret against iid", "Regret against markov:order=1"
    assert [alt[: len(title)] for alt, title in zip(drawn, titles, strict=True)] == list(titles)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_report_shows_its_text_with_each_bytes_cost(visit, tmp_path):
    text = "a" * 2000 + "<img src=x>é"
    (tmp_path / "<b>.txt").write_text(text, "utf-8")
    mdlzip("report", tmp_path / "<b>.txt", "-m", "laplace", "--html", tmp_path / "page.html")
    page = visit()
    assert page.locator("h1").text_content().endswith("<b>.txt")
    assert page.locator(".shaded").text_content() == text
    expected, surprise = (page.locator(".shaded span").nth(offset) for offset in (1999, 2000))
    assert surprise.get_attribute("title") == f"{math.log2(2256):.2f} bits at 2,000"
    colour = "element => getComputedStyle(element).backgroundColor"
    assert (
        surprise.evaluate(colour) == page.get_by_text("8 to 12").evaluate(colour) != expected.evaluate(colour)
    )
