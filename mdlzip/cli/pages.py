"""`--html FILE`, `--plot FILE` and `-f`, for every command that has a page to show.

    @click.command()
    @pages.options
    def select(name: str, html: str | None, plot: str | None, force: bool) -> None:
        wanted = pages.Pages(html, plot, force, inputs=[name])    # refuses now what could not be written
        result = ...                                              # the long work
        pages.show(sections(result), console.text_output())       # see render/page.py
        wanted.write(title, sections(result))

`write` reads its sections only if a file is wanted, so a generator costs nothing otherwise.
"""

import os
import stat
from collections.abc import Iterable
from pathlib import PurePath
from typing import TextIO

import click

from mdlzip.archive import files
from mdlzip.cli import console
from mdlzip.cli.inputs import STANDARD
from mdlzip.cli.options import together
from mdlzip.discovery import plugin_files
from mdlzip.errors import FileError, SpecError
from mdlzip.render.figures import FORMATS, Figure, image
from mdlzip.render.page import Code, Section, as_html
from mdlzip.render.terminal import for_terminal
from mdlzip.render.text import printable

options = together(
    click.option("--html", metavar="FILE", help="Write a self-contained page, with the tables and plots."),
    click.option("--plot", metavar="FILE", help="Write the plots as one .png, .svg or .pdf."),
    click.option("-f", "--force", is_flag=True, help="Replace those files if they exist."),
)


def show(sections: Iterable[Section], output: TextIO) -> None:
    """Print the sections, without their figures."""
    for section in sections:
        if isinstance(section, Code):
            print(printable(section.text), file=output)  # Not wrapped, so that it can be copied.
        else:
            console.show(for_terminal([section]), output)


class Pages:
    def __init__(self, html: str | None, plot: str | None, force: bool, inputs: Iterable[str] = ()) -> None:
        """`inputs` names the files that the command reads, with - for standard input."""
        self._force = force
        self._format = PurePath(plot or "").suffix.lower().removeprefix(".")
        if plot is not None and self._format not in FORMATS:
            raise SpecError(f"--plot {plot}: the name must end in .png, .svg or .pdf")
        if html in ("", STANDARD):
            raise SpecError("--html needs the name of a file")
        if html and plot and os.path.realpath(html) == os.path.realpath(plot):
            raise SpecError(f"--html and --plot both name {html}")
        names = [*inputs, *map(str, plugin_files())]
        read = [os.fstat(0) if name == STANDARD else files.status_of(name) for name in names]
        self._html, self._plot = (path and self._checked(path, filter(None, read)) for path in (html, plot))

    def write(self, title: str, sections: Iterable[Section]) -> None:
        if not (self._html or self._plot):
            return
        sections = list(sections)
        if self._html:
            self._save(self._html, as_html(title, sections).encode())
        if self._plot:
            figures = [section for section in sections if isinstance(section, Figure)]
            if not figures:
                raise FileError(f"{self._plot} was not written, since there is nothing to plot")
            self._save(self._plot, image(figures, self._format))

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

    def _save(self, path: str, content: bytes) -> None:
        folder = os.stat(files.folder_of(path))  # A source that is no file gives a new file's usual mode.
        with files.new_file(path, folder, self._force, durable=False) as output:
            output.write(content)
