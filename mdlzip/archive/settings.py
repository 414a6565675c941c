"""What a user asks of compression, and the planner that carries it out."""

from dataclasses import dataclass
from functools import cached_property

from mdlzip import registry, spec
from mdlzip.archive.frames import MAX_BLOCK_SIZE
from mdlzip.errors import SpecError, blaming
from mdlzip.model import Plan, Planner
from mdlzip.numeric.base import NumericModel
from mdlzip.numeric.layout import Layout

DEFAULT_MODEL = "mix"
_RESTATED = ("dtype", "channels", "offset", "planar")


@dataclass(frozen=True)
class Settings:
    """Everything that decides an archive's bytes, and whether they are checked."""

    model: str | None = None
    planner: str | None = None
    block_size: int | None = None
    level: int | None = None
    """None leaves it to the planner."""
    verify: bool = True
    """Whether a block of an outside model or filter is decoded in a fresh process, and compared."""

    def __post_init__(self) -> None:
        if self.model is not None and self.planner is not None:
            raise SpecError("give a model or a planner, not both: a planner chooses the models")
        if not (self.level is None or (type(self.level) is int and 1 <= self.level <= 9)):
            raise SpecError(f"the level must be a whole number from 1 to 9, not {self.level!r}")
        if not isinstance(self.model, str | None):
            raise SpecError(f"a model is named by text, not {self.model!r}; for a level, write level=")
        if not (isinstance(self.full_block, int) and 1 <= self.full_block <= MAX_BLOCK_SIZE):
            raise SpecError("the block size must be a whole number of bytes, from 1 byte to 1 GiB")

    def new_planner(self) -> Planner:
        text = self._planner_spec
        return _OneModel(self.model_spec) if text is None else registry.create(Planner, text)

    @cached_property
    def full_block(self) -> int:
        planner = self.new_planner()  # Even if the size is given, so that a bad planner fails early.
        if self.block_size is not None:
            return self.block_size
        culprit = f"planner {planner.name}" if self._planner_spec else f"model {self.model_spec}"
        with blaming(f"{culprit} failed in block_size"):
            return int(planner.block_size())

    @property
    def model_spec(self) -> str:
        return DEFAULT_MODEL if self.model is None else self.model

    @property
    def has_planner(self) -> bool:
        return self._planner_spec is not None

    @cached_property
    def _planner_spec(self) -> str | None:
        """None if one model codes every block."""
        text = self.planner
        if text is None:
            model = registry.method(self.model_spec).model
            text = model.planner if self.model_spec == model.name else None
        if self.level is None:
            return text
        if text is None:
            raise SpecError(f"model {self.model_spec} has no levels; give a level or this model, not both")
        return _at_level(text, self.level)


def _at_level(text: str, level: int) -> str:
    planner = registry.create(Planner, text)
    if "level" not in planner.options():
        raise SpecError(f"planner {planner.name} has no levels")
    (stage,) = spec.parse(text)
    if stage.settings.get("level", str(level)) != str(level):
        raise SpecError(f"the level is given twice: as {level}, and in {text}")
    return str(stage._replace(settings=stage.settings | {"level": str(level)}))


class _OneModel(Planner):
    name = "constant"

    def __init__(self, model: str) -> None:
        self._model = model
        self._stated: Layout | None = None
        self._start = 0

    def plan(self, ahead: bytes) -> Plan:
        """A header or an offset tells only of the first block, so a numeric model is told of the others."""
        start, self._start = self._start, self._start + len(ahead)
        if start == 0:
            method = registry.method(self._model)
            if isinstance(method.model, NumericModel) and not method.filter:
                self._stated = method.model.layout_of_input(ahead)
        if start == 0 or self._stated is None:
            return Plan(len(ahead), self._model)
        (stage,) = spec.parse(self._model)
        kept = {key: value for key, value in stage.settings.items() if key not in _RESTATED}
        layout = self._stated.within(start, len(ahead))
        options = layout.options(len(ahead)) if layout else {"dtype": "u1", "offset": str(len(ahead))}
        return Plan(len(ahead), str(stage._replace(settings=kept | options)))

    def block_size(self) -> int:
        return registry.method(self._model).model.block_size()
