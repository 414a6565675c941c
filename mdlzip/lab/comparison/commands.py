"""A baseline that is another program: `brotli -c`, or `brotli -c :: brotli -dc` to be verified.

There is no shell, and the program is never told a file's name.
"""

import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple

from mdlzip.coding.stopwatch import Stopwatch
from mdlzip.errors import ModelError, SpecError
from mdlzip.lab.comparison.contents import Content
from mdlzip.lab.comparison.sources import digest_of
from mdlzip.lab.comparison.trips import PIECE_SIZE, Original, Trip
from mdlzip.lab.executors import temporary_folder

_SEPARATOR = "::"
_SHELL_WORDS = {"|", "||", "&", "&&", ";", "<", ">", ">>"}
_LAST_WORDS_SIZE = 300


class Command(NamedTuple):
    text: str
    compress: list[str]
    decompress: list[str]

    @classmethod
    def parsed(cls, text: str) -> "Command":
        try:
            words = shlex.split(text)
        except ValueError as error:
            raise SpecError(f"cannot read the baseline {text}: {str(error).lower()}") from None
        if _SHELL_WORDS.intersection(words):
            raise SpecError(f"the baseline {text} is run with no shell; write COMPRESS :: DECOMPRESS")
        cut = words.index(_SEPARATOR) if _SEPARATOR in words else len(words)
        if not cut or cut == len(words) - 1 or words.count(_SEPARATOR) > 1:
            raise SpecError(f"cannot read the baseline {text!r}: write COMPRESS, or COMPRESS :: DECOMPRESS")
        return cls(text, words[:cut], words[cut + 1 :])

    def makeup(self) -> str:
        """The programs, any file or program that an argument names, and variables such as XZ_OPT."""
        programs = [words[0] for words in (self.compress, self.decompress) if words]
        for program in programs:
            if not shutil.which(program):
                raise SpecError(f"the baseline {program} is not gzip, bzip2, xz or zstd, nor a program")
        arguments = [*self.compress, *self.decompress]
        names = {*arguments, *(part for word in arguments for part in word.replace("=", " ").split())}
        files = [digest_of(path) for name in sorted(names) for path in (name, shutil.which(name) or name)]
        prefixes = tuple(os.path.basename(program).upper() for program in programs)
        return repr((files, sorted(item for item in os.environ.items() if item[0].startswith(prefixes))))

    def trip(self, content: Content, verify: bool) -> Trip:
        with temporary_folder() as folder:
            plain, packed, restored = (Path(folder, name) for name in ("input", "packed", "restored"))
            with content.open() as source, plain.open("wb") as copy:
                shutil.copyfileobj(source, copy)
            encode_seconds = _run(self.compress, plain, packed)
            length, decode_seconds = packed.stat().st_size, None
            if verify and self.decompress:
                plain.unlink(missing_ok=True)  # The stream must be enough.
                decode_seconds = _run(self.decompress, packed, restored)
                with content.open() as source, restored.open("rb") as result:
                    original = Original(source)
                    while piece := result.read(PIECE_SIZE):
                        original.expect(piece)
                    original.expect_end()
            elif content.size and not length:
                raise ModelError(
                    f"{self.compress[0]} wrote nothing; it must write to standard output or {{out}}"
                )
        return Trip.of_baseline(self.text, length, encode_seconds, decode_seconds)


def _run(words: list[str], source: Path, target: Path) -> float:
    """The seconds that it takes. Without {in} or {out}, it has standard input or output."""
    reads_file, writes_file = (any(mark in word for word in words) for mark in ("{in}", "{out}"))
    arguments = [word.replace("{in}", str(source)).replace("{out}", str(target)) for word in words]
    stopwatch = Stopwatch()
    with (
        open(os.devnull if reads_file else source, "rb") as stdin,
        open(os.devnull if writes_file else target, "wb") as stdout,
        open(target.with_name("messages"), "w+b") as stderr,
    ):
        with stopwatch:
            status = subprocess.call(arguments, stdin=stdin, stdout=stdout, stderr=stderr)
        if status:
            stderr.seek(max(stderr.seek(0, os.SEEK_END) - _LAST_WORDS_SIZE, 0))
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            last_words = stderr.read().decode(errors="replace").strip().splitlines()[-1:]
            raise ModelError(": ".join([f"{words[0]} failed", str(how), *last_words]))
    if not target.is_file():
        raise ModelError(f"{words[0]} did not write the file {{out}}")
    return stopwatch.seconds
