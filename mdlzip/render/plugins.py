"""What `mdlzip models` prints."""

import inspect
from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from mdlzip.discovery import Entry
from mdlzip.model import Model, can_be_primed, is_stepwise
from mdlzip.render.text import printable

_HEADINGS = {
    "model": "Models: -m NAME, or -m NAME:KEY=VALUE,...",
    "filter": "Filters: -m FILTER/MODEL",
    "planner": "Planners: --planner NAME",
    "class": "Reference classes: --against NAME",
    "family": "Families: mdlzip select --family NAME",
}


def catalogue(entries: list[Entry]) -> Iterator[RenderableType]:
    for number, (kind, heading) in enumerate(_HEADINGS.items()):
        yield Text("\n" * bool(number) + heading, "bold underline")
        for entry in entries:
            if entry.plugin.kind == kind:
                yield from _entry(entry)


def _entry(entry: Entry) -> Iterator[RenderableType]:
    plugin = entry.plugin
    facts = [f"revision {plugin.revision}", f"from {entry.origin}" if entry.origin else "built in"]
    if is_stepwise(plugin):
        facts.append("stepwise: can be mixed")
    elif issubclass(plugin, Model):
        facts.append("cannot be mixed" if plugin.fit is Model.fit else "sends parameters: cannot be mixed")
    if can_be_primed(plugin):
        facts.append("can be primed")
    yield Text.assemble("\n  ", (plugin.name, "bold"), (printable(f"  ({', '.join(facts)})"), "dim"))
    lines = inspect.cleandoc(plugin.__doc__ or "").splitlines()[:1]
    lines += [
        f"{key}={option.default}: {option.help}; {option.allowed}" for key, option in plugin.options().items()
    ]
    if issubclass(plugin, Model) and plugin.planner:
        lines.append(f"With no option given, the planner {plugin.planner} chooses for each block.")
    for line in lines:
        yield Padding.indent(Text(printable(line)), 6)
