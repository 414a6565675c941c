"""The plugin contract: models, filters, planners and reference classes. docs/plugins.md is its manual."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from mdlzip.coding.alphabet import Alphabet, alphabet_of
from mdlzip.coding.channel import Channel
from mdlzip.coding.findings import Finding
from mdlzip.coding.split import Split
from mdlzip.errors import ModelError
from mdlzip.jit.kernel import compiled
from mdlzip.options import Option, Plugin
from mdlzip.spec import Stage, StageList

DEFAULT_BLOCK_SIZE = 16 << 20

IdealKind = Literal["exact", "bound", "benchmark", "asymptotic", "none"]


class AlphabetOption(Option[Alphabet]):
    """Declared as `alphabet`, it lets a model or a reference class run over other symbols than bytes.

    The plugin then gets symbols in place of bytes, and its sizes count symbols.
    """

    def __init__(self, default: str = "bytes") -> None:
        super().__init__(Alphabet(default), "the symbols", implied=True)

    @property
    def allowed(self) -> str:
        return Alphabet.SPELLINGS


class Model(Plugin):
    """A probability model. Raise `revision` whenever a coded probability changes."""

    kind = "model"

    universal: ClassVar[bool] = False
    """Whether this code aims at its class's minimax regret, so that reports set the two side by side."""

    planner: ClassVar[str | None] = None
    """The planner that chooses its options when a user gives only its name."""

    primable: ClassVar[bool] = False
    """Whether it can be primed although it has a `fit`, which then sees only the prime."""

    def run(self, channel: Channel) -> Iterable[Finding] | None:
        """Draw the whole block from the channel. This one method encodes, decodes and measures.

        It may return findings. Only a report reads them, so a generator costs nothing otherwise.
        """
        raise NotImplementedError

    def fit(self, block: bytes) -> Sequence[int]:
        """A two-part code's parameters, which `run` gets from `channel.parameter`. Decoding skips this."""
        return ()

    def memory(self, size: int) -> int:
        """The most bytes that `fit` or `run` allocates for a block of this size."""
        return 0

    def block_size(self) -> int:
        """The block size to use unless the user gives one."""
        return DEFAULT_BLOCK_SIZE // alphabet_of(self).per_byte

    def natural_class(self) -> str:
        """The reference class that reports use unless the user gives one."""
        return "iid"


class Predictor(Protocol):
    def predict(self) -> Any:
        """Weights for the next symbol, a count tree, or the probability that its next bit is 1."""

    def update(self, byte: int, /) -> None:
        """Learn the symbol that came, or the bit."""


class SequentialModel(Model):
    """A model written as a predictor, which can be stepped one symbol at a time."""

    predicts: ClassVar[Literal["weights", "count tree", "bits"]] = "weights"
    native: bool = False
    """Whether to compile the predictor's methods."""

    def predictor(self, size: int) -> Predictor:
        """A predictor that has seen nothing, and will see at most `size` symbols."""
        raise NotImplementedError

    def findings(self, predictor: Any) -> Iterable[Finding]:
        """What a report should show of a predictor that has seen a block. Write it as a generator."""
        return ()

    def run(self, channel: Channel) -> Iterable[Finding] | None:
        check_prediction(self)
        loop, predictor = _LOOPS[self.predicts], self.predictor(channel.size)
        steps = channel.size * (alphabet_of(self).width if self.predicts == "bits" else 1)
        (loop if self.native else loop.py_func)(channel, predictor, steps)
        return self.findings(predictor)


class Components(StageList):
    """The value of a ModelsOption, which the registry fills in. Its text is what an archive stores."""

    models: tuple[SequentialModel, ...] = ()
    labels: tuple[str, ...] = ()
    """Each one's spelling within the list, without its origin."""
    stages: tuple[Stage, ...] = ()


class ModelsOption(Option[Components]):
    """An option whose value is stepwise models, over the alphabet of the model that has it."""

    def __init__(self, default: str, help: str) -> None:
        super().__init__(Components(default), help, implied=True)

    @property
    def allowed(self) -> str:
        return "stepwise models joined by +, each with its options joined by :"

    def checked(self, given: object) -> Components:
        return given if isinstance(given, Components) else Components(given)


def check_prediction(model: SequentialModel) -> None:
    if model.predicts not in _LOOPS:
        raise ModelError(f"predicts must be 'weights', 'count tree' or 'bits', not {model.predicts!r}")


def is_stepwise(plugin: type[Plugin]) -> bool:
    """Whether this is a model that a mixture can step: one with a predictor, and no parameters to send."""
    return issubclass(plugin, SequentialModel) and plugin.fit is Model.fit


def can_be_primed(plugin: type[Plugin]) -> bool:
    return issubclass(plugin, Model) and (plugin.primable or plugin.fit is Model.fit)


@compiled
def _run_on_weights(channel: Channel, predictor: Predictor, steps: int) -> None:
    for _ in range(steps):
        predictor.update(channel.byte(predictor.predict()))


@compiled
def _run_on_count_trees(channel: Channel, predictor: Predictor, steps: int) -> None:
    for _ in range(steps):
        predictor.update(channel.counted_byte(predictor.predict()))


@compiled
def _run_on_bits(channel: Channel, predictor: Predictor, steps: int) -> None:
    for _ in range(steps):
        predictor.update(channel.bit(predictor.predict()))


_LOOPS = {"weights": _run_on_weights, "count tree": _run_on_count_trees, "bits": _run_on_bits}


class Filter(Plugin):
    """A reversible transform that makes a block easier to model."""

    kind = "filter"

    def forward(self, block: bytes) -> bytes:
        raise NotImplementedError

    def backward(self, filtered: bytes, size: int) -> bytes:
        """`size` is the block's length. Raise DamagedError if `forward` cannot have written this."""
        raise NotImplementedError

    def origins(self, filtered: bytes, size: int) -> Sequence[int] | None:
        """For each filtered byte, the offset of the byte that `codelengths` charges, or -1 for none."""
        return range(size) if len(filtered) == size else None


class Plan(NamedTuple):
    """How to code the next `size` bytes."""

    size: int
    model: str | Split
    """As `-m` takes it, so it can start with a filter: `x86/mix`. Or several, for parts of the block."""


class Planner(Plugin):
    """Chooses where each block ends and what codes it. One instance sees one input, in order."""

    kind = "planner"

    stateless: ClassVar[bool] = False
    """Whether `plan` keeps no state and takes all of `ahead`, so that blocks can be planned side by side."""

    def for_block(self, block: bytes) -> Planner:
        """What plans the next block of a stateless planner. Calls come in order, so this may keep state."""
        return self

    def plan(self, ahead: bytes) -> Plan:
        """Plan a block that starts at `ahead`, which is a full block's worth unless the input ends."""
        raise NotImplementedError

    def block_size(self) -> int:
        """The size of a full block, unless the user gives one."""
        return DEFAULT_BLOCK_SIZE


class Hindsight(NamedTuple):
    """What a reference class says of one block, in bits."""

    best_bits: float
    ideal_regret_bits: float | None = None
    ideal_kind: IdealKind = "none"
    asymptotic_regret_bits: float | None = None


class ReferenceClass(Plugin):
    """A family of distributions against which regret is measured."""

    kind = "class"

    def hindsight(self, block: bytes) -> Hindsight:
        raise NotImplementedError

    def memory(self, size: int) -> int:
        """The most bytes that `hindsight` allocates for a block of this size."""
        return 0
