"""The ledger: where every bit of an archive went. docs/report.md defines each figure."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from mdlzip import registry, spec
from mdlzip.archive.blocks import Coding, methods_of
from mdlzip.archive.frames import Source
from mdlzip.archive.meter import Meter
from mdlzip.archive.settings import DEFAULT_MODEL
from mdlzip.archive.workers import Resources
from mdlzip.archive.writer import Settings, Writer, Written
from mdlzip.coding.alphabet import alphabet_of
from mdlzip.coding.findings import Finding
from mdlzip.coding.outside import outside_bits
from mdlzip.coding.run import memory
from mdlzip.coding.stopwatch import aside
from mdlzip.errors import blaming
from mdlzip.model import Hindsight, IdealKind, ReferenceClass
from mdlzip.numeric.base import NumericClass, NumericModel
from mdlzip.registry import Method


@dataclass(frozen=True)
class Report:
    """Sums over the blocks of one archive. None is unknown.

    file_bits = model_bits + coder_overhead_bits + container_bits - stored_saving_bits
    """

    bytes: int
    blocks: int
    stored_blocks: int
    model: str
    against: str
    file_bits: int
    container_bits: int
    stored_saving_bits: int | None
    coder_overhead_bits: float | None
    model_bits: float
    parameter_bits: float | None
    outside_bytes: int | None
    outside_bits: float | None
    """The part of `model_bits` that goes on the `outside_bytes`, which are not in the model's alphabet."""
    best_in_class_bits: float
    regret_bits: float
    ideal_regret_bits: float | None
    ideal_kind: IdealKind
    asymptotic_regret_bits: float | None
    impossible_at: int | None
    """The first offset whose byte the model gave probability zero. Then `model_bits` is infinite."""
    findings: dict[int, tuple[Finding, ...]]
    """What the model says of each block, by the block's offset."""

    @property
    def bits_per_byte(self) -> float | None:
        return self.file_bits / self.bytes if self.bytes else None


Hindsights = dict[tuple[str, int, int], Hindsight]
"""What is known of one input, by the class and the block's offset and size."""


class _Reference(NamedTuple):
    name: str
    instance: ReferenceClass
    filtering: Method | None = None
    """The method whose filter finds the numbers that the class is to see."""


class Ledger:
    """A Writer's observer. `add` each block that it writes. Ledgers of one input may share `hindsights`."""

    itemises = False

    def __init__(self, against: str | None, hindsights: Hindsights | None = None) -> None:
        if against is not None:
            registry.create(ReferenceClass, against)  # Fail now, and not after a block has been coded.
        self._against = against
        self._hindsights = {} if hindsights is None else hindsights
        self._waiting: dict[int, tuple[str, Hindsight]] = {}
        self._counts: Counter[str] = Counter()
        self._bits = dict.fromkeys(("data", "parameters", "outside", "best", "ideal", "asymptotic"), 0.0)
        self._models: dict[str, None] = {}
        self._classes: dict[str, None] = {}
        self._ideal_kinds: set[IdealKind] = set()
        self._impossible_at: int | None = None
        self._findings: dict[int, tuple[Finding, ...]] = {}

    def memory(self, method: Coding, size: int) -> int:
        reference = self._reference(method).instance
        with blaming(f"class {reference.name} failed in memory"):
            return memory(reference, size) + 2 * size  # The block and its payload are still held.

    def observe(self, method: Coding, block: bytes, offset: int) -> None:
        with aside():
            name, reference, filtering = self._reference(method)
            key = name + (filtering.label if filtering else ""), offset, len(block)
            if key not in self._hindsights:
                seen = bytes(filtering.filter.forward(block)) if filtering and filtering.filter else block
                self._hindsights[key] = _hindsight(reference, seen)
            hindsight = self._hindsights[key]
        is_universal = isinstance(method, Method) and method.model.universal
        self._waiting[offset] = name, hindsight if is_universal else Hindsight(hindsight.best_bits)

    def add(self, written: Written) -> None:
        header, encoded = written.frame.header, written.encoded
        name, hindsight = self._waiting.pop(header.offset)
        self._models.update(dict.fromkeys(written.method.label.split(" + ")))
        self._classes[name] = None
        self._ideal_kinds.add(hindsight.ideal_kind)
        self._counts.update(
            bytes=header.size,
            blocks=1,
            stored_blocks=int(not header.spec),
            file=header.frame_size,
            # The spec of a split block is part of its description, which the parameters pay for.
            payloads=header.payload_size + len(header.spec) * header.is_split,
            streams=encoded.length,
            outside_bytes=encoded.outside_bytes,
        )
        figures = (
            encoded.data_bits,
            encoded.parameter_bits,
            encoded.outside_bits,
            hindsight.best_bits,
            hindsight.ideal_regret_bits,
            hindsight.asymptotic_regret_bits,
        )
        for key, bits in zip(self._bits, figures, strict=True):
            self._bits[key] += math.nan if bits is None else float(bits)  # One unknown makes the sum unknown.
        if encoded.findings:
            self._findings[header.offset] = encoded.findings
        if self._impossible_at is None:
            self._impossible_at = encoded.impossible_at

    def report(self) -> Report:
        counts, bits = self._counts, self._bits
        is_finite = self._impossible_at is None
        model_bits = bits["data"] + bits["parameters"] + bits["outside"] if is_finite else math.inf
        ideal_kind = next(iter(self._ideal_kinds)) if len(self._ideal_kinds) == 1 else "none"
        return Report(
            bytes=counts["bytes"],
            blocks=counts["blocks"],
            stored_blocks=counts["stored_blocks"],
            model=" + ".join(self._models),
            against=" + ".join(self._classes),
            file_bits=8 * counts["file"],
            container_bits=8 * (counts["file"] - counts["payloads"]),
            stored_saving_bits=8 * (counts["streams"] - counts["payloads"]) if is_finite else None,
            coder_overhead_bits=8 * counts["streams"] - model_bits if is_finite else None,
            model_bits=model_bits,
            parameter_bits=bits["parameters"] if is_finite else None,
            outside_bytes=counts["outside_bytes"] if is_finite else None,
            outside_bits=bits["outside"] if is_finite else None,
            best_in_class_bits=bits["best"],
            regret_bits=model_bits - bits["best"],
            ideal_regret_bits=None if ideal_kind == "none" else _known(bits["ideal"]),
            ideal_kind=ideal_kind,
            asymptotic_regret_bits=_known(bits["asymptotic"]),
            impossible_at=self._impossible_at,
            findings=self._findings,
        )

    def _reference(self, method: Coding) -> _Reference:
        """A split block is set against the class of its first model of bytes."""
        models = (each.model for each in methods_of(method))
        whole = (each for each in models if isinstance(method, Method) or not isinstance(each, NumericModel))
        model = next(whole, None) or registry.method(DEFAULT_MODEL).model
        with blaming(f"model {model.name} failed in natural_class"):
            name = self._against or model.natural_class()
            name = registry.over_alphabet(ReferenceClass, name, alphabet_of(model))
            reference = registry.create(ReferenceClass, name)
            if not (isinstance(model, NumericModel) and isinstance(reference, NumericClass)):
                return _Reference(name, reference)
            (stage,) = spec.parse(name)
            layout = reference.layout_options() or model.layout_options()
            name = str(stage._replace(settings=stage.settings | layout))
            assert isinstance(method, Method)
            return _Reference(name, registry.create(ReferenceClass, name), method if method.filter else None)


def measure(
    source: Source, settings: Settings, resources: Resources, against: str | None, meter: Meter
) -> Report:
    """Compress a stream, keeping nothing but the accounts."""
    ledger = Ledger(against)
    for written in Writer(settings, resources, meter, ledger).write(source):
        ledger.add(written)
    return ledger.report()


def _hindsight(reference: ReferenceClass, block: bytes) -> Hindsight:
    alphabet = alphabet_of(reference)
    with blaming(f"class {reference.name} failed"):
        hindsight = Hindsight(*reference.hindsight(alphabet.symbols_in(block)))
        # The class pays for outside bytes as a model does, so any model can be set against any class.
        return hindsight._replace(best_bits=hindsight.best_bits + outside_bits(alphabet, block))


def _known(bits: float) -> float | None:
    return None if math.isnan(bits) else bits
