"""The default planner. docs/levels.md says what it looks for.

It goes by content alone, and only encoders run it, so any of it can change in any release.
"""

from typing import Any

from mdlzip.kit import Option, Plan, Planner, hookimpl
from mdlzip.plugins.auto.parts import split_of
from mdlzip.plugins.auto.recordings import Finder, Recording
from mdlzip.plugins.auto.repeats import Repeats
from mdlzip.plugins.auto.runs import runs_of
from mdlzip.plugins.auto.sampled import claims_of, whole_block
from mdlzip.plugins.auto.survey import Survey

# The low levels are held to less memory. The high ones gain from seeing more at once.
_BLOCK_MIB = {1: 4, 2: 8, 8: 32, 9: 32}


class Auto(Planner):
    """Finds a block's repeats and its kinds of data, and gives each kind its own recipe of mix."""

    name = "auto"
    stateless = True
    level = Option(6, "1 is fastest, 9 smallest", between=(1, 9))

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        self._finder = Finder()
        self._recordings: list[Recording] = []

    def for_block(self, block: bytes) -> Planner:
        planner = Auto(level=self.level)
        planner._recordings = self._finder.recordings_in(block)
        return planner

    def plan(self, ahead: bytes) -> Plan:
        survey = Survey(ahead)
        repeats = Repeats(ahead, survey)
        claims = claims_of(ahead, self._recordings, self.level)
        if claims and (
            spec := whole_block(ahead, self._recordings[0], claims[0], repeats.copies, self.level)
        ):
            return Plan(len(ahead), spec)
        return Plan(len(ahead), split_of(ahead, runs_of(ahead, survey, repeats), claims, repeats, self.level))

    def block_size(self) -> int:
        return _BLOCK_MIB.get(self.level, 16) << 20


@hookimpl
def mdlzip_planners() -> list[type[Planner]]:
    return [Auto]
