"""What a comparison gives: one flat record for each file and code."""

from collections.abc import Mapping
from dataclasses import dataclass

from mdlzip.coding.findings import Finding
from mdlzip.model import IdealKind


@dataclass(frozen=True, kw_only=True)
class Result:
    """One cell. From `bytes` to `bits_per_byte` it has the keys of `report --json`. None is unknown.

    A baseline has no ledger, so of those it has only `bytes`, `model`, `file_bits` and `bits_per_byte`.
    """

    file: str
    spec: str
    """The code as the user named it, once any sweep is expanded. It is the same for every file."""
    is_baseline: bool = False
    verified: bool = False
    """Whether the stream was decoded, and found equal to the file."""
    error: str | None = None
    """Why the cell failed. It then has no figures but `bytes`."""
    bytes: int
    blocks: int | None = None
    stored_blocks: int | None = None
    model: str | None = None
    against: str | None = None
    file_bits: int | None = None
    container_bits: int | None = None
    stored_saving_bits: int | None = None
    coder_overhead_bits: float | None = None
    model_bits: float | None = None
    parameter_bits: float | None = None
    outside_bytes: int | None = None
    outside_bits: float | None = None
    best_in_class_bits: float | None = None
    regret_bits: float | None = None
    ideal_regret_bits: float | None = None
    ideal_kind: IdealKind | None = None
    asymptotic_regret_bits: float | None = None
    impossible_at: int | None = None
    findings: Mapping[int, tuple[Finding, ...]] | None = None
    """They are unpacked each time that they are read, so that thousands of cells need little memory."""
    bits_per_byte: float | None = None
    encode_seconds: float | None = None
    decode_seconds: float | None = None
    """Neither includes compiling."""
    resumed: bool = False
    """Whether an earlier run measured it, speeds included."""
