"""What is compared: models, planners and baselines, checked before any work."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from mdlzip import registry
from mdlzip.archive.settings import Settings
from mdlzip.errors import SpecError
from mdlzip.lab.comparison import commands, libraries
from mdlzip.lab.comparison.sweeps import MAX_CODES, expanded
from mdlzip.lab.ledger import Ledger
from mdlzip.model import Planner, ReferenceClass
from mdlzip.spec import Origin

DEFAULT_MODELS = ("two-part", "nml", "kt:order=0..2", "switch", "ctw", "mix")


class Code(NamedTuple):
    kind: Literal["model", "planner", "library", "command"]
    spec: str

    @property
    def is_baseline(self) -> bool:
        return self.kind in ("library", "command")

    def settings(self, block_size: int | None) -> Settings:
        """A comparison verifies in its own way."""
        if self.kind == "planner":
            return Settings(planner=self.spec, block_size=block_size, verify=False)
        return Settings(self.spec, block_size=block_size, verify=False)


class Makeup(NamedTuple):
    """What a code is made of on one machine, besides mdlzip itself and the plugin files."""

    parts: str
    is_outside: bool = False
    """Whether it runs a plugin that is not built in."""
    can_decode: bool = True


def named(models: Iterable[str], planners: Iterable[str], baselines: Iterable[str]) -> list[Code]:
    """With sweeps expanded, and each once."""
    codes = [Code("model", spec) for text in models for spec in expanded(text)]
    codes += [Code("planner", spec) for text in planners for spec in expanded(text)]
    for text in baselines:
        specs = libraries.specs_in(text)
        codes += [Code("library", spec) for spec in specs] or [Code("command", text)]
    codes = list(dict.fromkeys(codes))
    if len(codes) > MAX_CODES:
        raise SpecError(f"that makes {len(codes):,} codes, over the limit of {MAX_CODES:,}")
    first_called: dict[str, Code] = {}
    for code in codes:
        if (first := first_called.setdefault(code.spec, code)) != code:
            raise SpecError(f"{code.spec} names both a {first.kind} and a {code.kind}; spell one another way")
    return codes


def makeup(code: Code, against: str | None, block_size: int | None) -> Makeup:
    """Raises SpecError unless the code can run here."""
    if code.kind == "library":
        return Makeup(libraries.Library.named(code.spec).version())
    if code.kind == "command":
        command = commands.Command.parsed(code.spec)
        return Makeup(command.makeup(), can_decode=bool(command.decompress))
    code.settings(block_size)
    Ledger(against)
    origins: list[Origin | None] = [registry.origin_of(ReferenceClass, against)] if against else []
    if code.kind == "planner":
        origins.append(registry.origin_of(Planner, code.spec))
    else:
        origins += registry.method(code.spec).origins
    # A plugin file has no version, and goes along with the tasks.
    return Makeup(", ".join(map(_described, filter(None, origins))), any(origins))


def _described(origin: Origin) -> str:
    return f"{origin} ({origin.source_hash})" if origin.version else origin.package
