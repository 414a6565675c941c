"""The text that names a plugin with its options, on the command line and in an archive.

spec  = [stage "/"] stage                      a filter, then a model
stage = name ["@" revision] [":" key "=" value ("," key "=" value)*] [";" package ";" version ";" hash]
"""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from mdlzip.errors import SpecError

MAX_SPEC_LENGTH = 4096
MAX_REVISION = 999_999
NAME = "[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}"

# A lone surrogate has no UTF-8, so a decoder would be given another value than the encoder was.
_VALUE = r"[^,;/\ud800-\udfff]*"
_SETTING = f"{NAME}={_VALUE}"
_STAGE = re.compile(
    f"(?P<name>{NAME})(?:@(?P<revision>[1-9][0-9]{{0,5}}))?"
    f"(?::(?P<settings>{_SETTING}(?:,{_SETTING})*))?(?P<origin>(?:;{_VALUE}){{3}})?"
)


class Origin(NamedTuple):
    """Where an outside plugin came from. It explains failures, and is never used to load anything."""

    package: str
    version: str
    source_hash: str

    def __str__(self) -> str:
        return f"{self.package} {self.version}".strip()


class Stage(NamedTuple):
    name: str
    revision: int | None
    settings: dict[str, str]
    origin: Origin | None = None

    def __str__(self) -> str:
        settings = ",".join(f"{key}={_escaped(value)}" for key, value in self.settings.items())
        return (
            self.name
            + (f"@{self.revision}" if self.revision else "")
            + (f":{settings}" if settings else "")
            + "".join(f";{_escaped(part)}" for part in self.origin or ())
        )


def parse(text: str) -> list[Stage]:
    """One stage, or two."""
    if len(text) > MAX_SPEC_LENGTH:
        raise SpecError(f"a spec is at most {MAX_SPEC_LENGTH} characters long")
    matches = [match for part in text.split("/") if (match := _STAGE.fullmatch(part))]
    if not len(matches) == text.count("/") + 1 <= 2:
        raise SpecError(f"cannot read {text!r}: write name, or name:key=value,key=value")
    return [_stage(match) for match in matches]


def _stage(match: re.Match[str]) -> Stage:
    pairs = [setting.split("=", 1) for setting in match["settings"].split(",")] if match["settings"] else []
    settings = {key: unquote(value) for key, value in pairs}
    if len(settings) < len(pairs):
        raise SpecError(f"{match[0]!r} gives an option twice")
    origin = Origin(*map(unquote, match["origin"].split(";")[1:])) if match["origin"] else None
    return Stage(match["name"], int(match["revision"]) if match["revision"] else None, settings, origin)


def _escaped(value: str) -> str:
    return quote(value, safe="+:=@()", errors="backslashreplace")
