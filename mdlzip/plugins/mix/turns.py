"""Lets a segment wait for another whose bytes it is copying.

Copying is faster than coding, so a match soon catches up with the segment that it follows. In a file
that holds the same data twice, the two even start level.
"""

from mdlzip.kit import Channel, table_of
from mdlzip.plugins.mix.match import Match

_NOBODY = -1


class Turns:
    def __init__(self, segments: int) -> None:
        self._waits_for = table_of([_NOBODY] * segments, "q")

    def must_wait(self, segment: int, match: Match, channel: Channel) -> bool:
        """Whether the byte that the match expects is still to be revealed."""
        self._waits_for[segment] = _NOBODY
        # Unrevealed bytes read as zeros, so nothing else needs a closer look.
        if (match.length == 0) | (channel.history[match.source] != 0):
            return False
        leader = _about_to_reveal(match.source, channel)
        if leader == _NOBODY:
            return False
        if self._leads_to(leader, segment):  # They would wait for each other, so this one goes on alone.
            match.length = 0
            return False
        self._waits_for[segment] = leader
        return True

    def _leads_to(self, start: int, goal: int) -> bool:
        segment = start
        while (segment != _NOBODY) & (segment != goal):
            segment = self._waits_for[segment]
        return segment == goal


def _about_to_reveal(offset: int, channel: Channel) -> int:
    for segment in range(channel.segments):
        if channel.position(segment) == offset and offset < channel.segment_start(segment + 1):
            return segment
    return _NOBODY
