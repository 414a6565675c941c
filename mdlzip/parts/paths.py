"""The way to each of a nibble's 16 answers, through the binary tree that `Channel.expect_nibble` takes."""

from array import array

from mdlzip.kit import LANES, Lanes, at_least, float_bits, load, scratch, splat, where


def _signs_towards(answer: int) -> list[float]:
    signs = [0.0] * LANES
    leaf = LANES + answer
    for depth in range(4):
        signs[leaf >> depth + 1] = 1.0 if leaf >> depth & 1 else -1.0
    return signs


_SIGNS = array("f", [sign for answer in range(LANES) for sign in _signs_towards(answer)] + [0.0] * LANES)


class Paths:
    def __init__(self) -> None:
        self._signs = scratch(_SIGNS, "f")

    def signs(self, answer: int) -> Lanes:
        """1 or -1 at the four nodes on the way, for a 1 or a 0 there, and 0 elsewhere. Answer 16 has none."""
        return load(self._signs, answer * LANES)

    def errors(self, answer: int, ones: Lanes) -> Lanes:
        """At the nodes on the way, each bit less its probability of being 1."""
        signs = self.signs(answer)
        return where(float_bits(signs), at_least(signs, 0.0) - ones, splat(0.0))
