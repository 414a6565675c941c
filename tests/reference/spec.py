"""The page's "Spec" section."""

import re
from collections import namedtuple
from urllib.parse import unquote_to_bytes

from .errors import Invalid, require

NAME = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}"
REVISION = r"[1-9][0-9]{0,5}"
VALUE = r"[^,;/]*"
SETTING = rf"{NAME}={VALUE}"
STAGE = re.compile(
    rf"(?P<name>{NAME})"
    rf"(?:@(?P<revision>{REVISION}))?"
    rf"(?::(?P<settings>{SETTING}(?:,{SETTING})*))?"
    rf"(?P<origin>;{VALUE};{VALUE};{VALUE})?"
)

Stage = namedtuple("Stage", "name revision options origin")


def parse_value(text):
    try:
        return unquote_to_bytes(text).decode("utf-8")
    except UnicodeDecodeError:
        raise Invalid("a value in the spec is not UTF-8") from None


def parse_settings(text):
    options = {}
    for setting in text.split(","):
        name, value = setting.split("=", 1)
        require(name not in options, "the spec repeats an option")
        options[name] = parse_value(value)
    return options


def parse_stage(text):
    match = STAGE.fullmatch(text)
    require(match, "the spec is malformed")
    options = parse_settings(match["settings"]) if match["settings"] else {}
    origin = tuple(map(parse_value, match["origin"].split(";")[1:])) if match["origin"] else None
    return Stage(match["name"], int(match["revision"] or 1), options, origin)


def parse_spec(text):
    """The filter's stage, or None, and the model's."""
    stages = [parse_stage(part) for part in text.split("/")]
    require(len(stages) <= 2, "the spec has more than two stages")
    return (stages[0] if len(stages) == 2 else None), stages[-1]


def is_built_in(stage, names):
    """Whether this is revision 1 of one of these built-ins, and no plugin of the same name."""
    return stage.name in names and stage.revision == 1 and stage.origin is None
