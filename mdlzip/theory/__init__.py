"""The mathematics behind the reports. No I/O, and nothing here reaches a coded probability."""

from mdlzip.theory.shtarkov import asymptotic_regret, log2_shtarkov

__all__ = ["asymptotic_regret", "log2_shtarkov"]
