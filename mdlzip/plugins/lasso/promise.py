"""The table that sets what a fit paid beside what its penalty promised."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mdlzip.kit import Finding, subset_bits
from mdlzip.plugins.lasso.fit import Fit

_L1_NOTE = (
    "Vector bits are for the steps that were sent, and paid bits add the data under them. Penalty bits are "
    "n lambda |theta| for the lasso's unrounded answer as one fit, and promised bits add the data under it. "
    "Neither side has K, the steps' sizes or sigma."
)
_L0_NOTE = (
    "Vector bits are for the steps that were sent, and paid bits add the data under them. Penalty bits are "
    "log2((M + 1) B(M, d)) + (d / 2) log2 n for the same terms, which is an estimate and no bound."
)


class Account(NamedTuple):
    vector_bits: float
    penalty_bits: float
    paid_bits: float
    promised_bits: float | None = None


def l0_penalty_bits(fit: Fit, rows: int) -> float:
    return math.log2(fit.size + 1) + subset_bits(fit.size, fit.count) + fit.count / 2 * math.log2(rows)


def promise_finding(key: str, accounts: Sequence[Account], is_l1: bool, note: str = "") -> Finding:
    """`key` heads the column that numbers the accounts."""
    rows = [(number, *account) for number, account in enumerate(accounts)]
    return Finding(
        "Paid and promised", (key, *Account._fields), rows, (_L1_NOTE if is_l1 else _L0_NOTE) + note
    )
