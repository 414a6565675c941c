"""`--html FILE`, `--plot FILE` and `-f`, for every command that has a page to show.

    @click.command()
    @pages.options
    def select(name: str, html: str | None, plot: str | None, force: bool) -> None:
        wanted = pages.Pages(html, plot, force, inputs=[name])    # refuses now what could not be written
        result = ...                                              # the long work
        pages.show(sections(result), console.text_output())       # see render/page.py
        wanted.write(title, sections(result))

`write` reads its sections only if a file is wanted, so a generator costs nothing otherwise.

A comparison has its tables as files too:

    @pages.comparison_options
    def compare(paths: tuple[str, ...], **outputs: Any) -> None:
        wanted = pages.ComparisonOutputs(paths, **outputs)        # before the long work
        wanted.write(results)                                     # the files, then the terminal's tables
"""

from __future__ import annotations

import contextlib
import importlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, TextIO

import click

from mdlzip.archive import files
from mdlzip.cli import console
from mdlzip.cli.inputs import STANDARD, listed
from mdlzip.cli.options import together
from mdlzip.discovery import plugin_files
from mdlzip.errors import FileError, SpecError
from mdlzip.render.figures import FORMATS, Plot, image
from mdlzip.render.page import Code, Section, as_html
from mdlzip.render.text import printable

if TYPE_CHECKING:
    from mdlzip.lab.comparison.records import Result
    from mdlzip.lab.comparison.standings import Measure
    from mdlzip.lab.regret_curves import ClassCurves

options = together(
    click.option("--html", metavar="FILE", help="Write a self-contained page, with the tables and plots."),
    click.option("--plot", metavar="FILE", help="Write the plots as one .png, .svg or .pdf."),
    click.option("-f", "--force", is_flag=True, help="Replace those files if they exist."),
)

comparison_options = together(
    click.option("--csv", metavar="FILE", help="Write a row for each file and code. - is standard output."),
    click.option("--json", metavar="FILE", help="Write the same rows as a JSON array."),
    click.option("--markdown", metavar="FILE", help="Write the table of files by codes in Markdown."),
    click.option("--latex", metavar="FILE", help="Write that table for LaTeX's booktabs."),
    click.option(
        "--by",
        type=click.Choice(["model_bits", "file_bits"]),
        help="The length to rank by. Default: model_bits, or file_bits beside baselines.",
    ),
    options,
    click.option(
        "--figure",
        "figures",
        multiple=True,
        type=click.Choice(["speed", "ledger", "regret"]),
        help="Give --plot only this figure.",
    ),
)


def show(sections: Iterable[Section], output: TextIO) -> None:
    """Print the sections, without their figures."""
    from mdlzip.render.terminal import for_terminal  # A comparison starts its workers first.

    for section in sections:
        if isinstance(section, Code):
            print(printable(section.text), file=output)  # Not wrapped, so that it can be copied.
        else:
            console.show(for_terminal([section]), output)


class Pages:
    def __init__(
        self,
        html: str | None,
        plot: str | None,
        force: bool,
        inputs: Iterable[str] = (),
        tables: Mapping[str, str | None] | None = None,
    ) -> None:
        """`inputs` names the files and folders that the command reads, with - for standard input.

        `tables` has the path that was given to each further option, such as csv; - is standard output.
        """
        self._force = force
        self._format = PurePath(plot or "").suffix.lower().removeprefix(".")
        if plot is not None and self._format not in FORMATS:
            raise SpecError(f"--plot {plot}: the name must end in .png, .svg or .pdf")
        given = {"html": html, "plot": plot, **(tables or {})}
        paths = {option: path for option, path in given.items() if path is not None}
        _refuse_bad_names(paths)
        read = [*inputs, *map(str, plugin_files())]
        self.paths = {
            option: path if path == STANDARD else self._checked(path, _statuses(read))
            for option, path in paths.items()
        }

    @property
    def has_figures(self) -> bool:
        return "html" in self.paths or "plot" in self.paths

    def write(self, title: str, sections: Iterable[Section]) -> None:
        if self.has_figures:
            sections = list(sections)
            self.write_page(title, sections)
            self.write_plot(sections)

    def write_page(self, title: str, sections: Iterable[Section]) -> None:
        if path := self.paths.get("html"):
            self.save(path, [as_html(title, sections).encode()])

    def write_plot(self, sections: Iterable[Section]) -> None:
        if path := self.paths.get("plot"):
            figures = [section for section in sections if isinstance(section, Plot)]
            if not figures:
                raise FileError(f"{path} was not written, since there is nothing to plot")
            self.save(path, [image(figures, self._format)])

    def _checked(self, path: str, inputs: Iterable[os.stat_result]) -> str:
        if status := files.status_of(path):
            if files.is_special(status):
                raise FileError(f"the output {path} is not a regular file")
            if any(os.path.samestat(status, source) for source in inputs):
                raise FileError(f"the output {path} is the input itself")
        files.refuse_taken(path, self._force)
        if status:
            path = os.path.realpath(path)  # A link that the user names is followed, as by the shell.
        folder = files.status_of(files.folder_of(path))
        if not (folder and stat.S_ISDIR(folder.st_mode)):
            raise FileError(f"cannot create {path}: there is no such folder")
        if not os.access(files.folder_of(path), os.W_OK | os.X_OK):
            raise FileError(f"cannot create {path}: its folder cannot be written")
        return path

    def save(self, path: str, pieces: Iterable[bytes]) -> None:
        folder = os.stat(files.folder_of(path))  # A source that is no file gives a new file's usual mode.
        with files.new_file(path, folder, self._force, durable=False) as output:
            output.writelines(pieces)


class ComparisonOutputs:
    """Takes the values of `comparison_options`."""

    def __init__(
        self,
        inputs: Iterable[str],
        *,
        html: str | None,
        plot: str | None,
        force: bool,
        by: Measure | None,
        figures: Sequence[str],
        **tables: str | None,
    ) -> None:
        if figures and plot is None:
            raise SpecError("--figure chooses what --plot draws, so give --plot too")
        self._pages, self._by, self._figures = Pages(html, plot, force, inputs, tables), by, figures
        self._output = console.text_output()
        for module in ("mdlzip.render.terminal", "mdlzip.render.comparison"):
            importlib.import_module(module)  # Now, while the workers are starting, it delays nothing.

    def write(
        self, results: Sequence[Result], find_curves: Callable[[], Sequence[ClassCurves]] = tuple
    ) -> None:
        """`find_curves` is called only if a page or plot will show them, once the tables are safe."""
        from mdlzip.render import comparison
        from mdlzip.render.comparison import rows

        pages, by, figures = self._pages, self._by, self._figures
        tables: dict[str, Callable[[], Iterable[str]]] = {
            "csv": lambda: rows.csv_pieces(results),
            "json": lambda: rows.json_pieces(results),
            "markdown": lambda: [comparison.as_markdown(results, by)],
            "latex": lambda: [comparison.as_latex(results, by)],
        }
        printed = None
        for option, pieces in tables.items():
            if (path := pages.paths.get(option)) == STANDARD:
                printed = pieces()
            elif path:
                pages.save(path, map(str.encode, pieces()))
        try:
            if pages.has_figures:
                shows_curves = "html" in pages.paths or not figures or "regret" in figures
                curves = find_curves() if shows_curves else ()
                pages.write_page("Codes compared", comparison.page_sections(results, by, curves))
                pages.write_plot(comparison.plots(results, by, curves, figures))
        finally:  # Last, since a reader such as `head` may close the output.
            if printed is None:
                show(comparison.terminal_sections(results, by), self._output)
            else:
                self._output.writelines(printed)


def _refuse_bad_names(paths: Mapping[str, str]) -> None:
    owners: dict[str, str] = {}
    for option, path in paths.items():
        if not path or (option, path) == ("html", STANDARD):
            raise SpecError(f"--{option} needs the name of a file")
        owner = owners.setdefault(path if path == STANDARD else os.path.realpath(path), option)
        if owner != option:
            raise SpecError(f"--{owner} and --{option} both name {path}")


def _statuses(names: Iterable[str]) -> Iterator[os.stat_result]:
    for name in names:
        for entry in listed([name], lambda path: True):
            with contextlib.suppress(OSError):  # What cannot be examined fails later, with its cause.
                yield os.fstat(0) if entry.name == STANDARD else os.stat(entry.name)
