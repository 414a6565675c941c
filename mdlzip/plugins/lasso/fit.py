"""The code for one vector of coefficients, which every form of the lasso sends.

A coefficient is a whole number of steps. Features of one group have one scale, and so one size of step.
"""

import math

from mdlzip.kit import (
    Channel,
    DamagedError,
    Table,
    fold_sign,
    integer_bits,
    receive_integer,
    unfold_sign,
    zeros,
)

MAX_TERMS = 512
MAX_NORM = 1 << 40
OCTAVE = 8
"""The places in an octave of the steps' sizes."""
MAX_PLACE = 60 * OCTAVE


def steps_in_one(place: int) -> float:
    """Coarse sizes divide 1, so that a copy of a channel can be predicted exactly."""
    mantissa, octave = (OCTAVE + place % OCTAVE) / OCTAVE, place // OCTAVE
    return mantissa * (1 << octave) if octave >= 0 else mantissa / (1 << -octave)


def place_above(least: float) -> int:
    """The first place with at least this many steps in one. It is for searches only."""
    place = OCTAVE * min(max(math.floor(math.log2(max(least, 1e-30))), -60), 59)
    while steps_in_one(place) < least and place < MAX_PLACE:
        place += 1
    return place


class Fit:
    """`count` terms with rising features, out of `size`. Each has its group, its steps and their place."""

    def __init__(self, size: int, is_l1: bool) -> None:
        self.size, self.is_l1 = size, is_l1
        self.count = 0
        self.last_place = 0
        """Each place is sent as its distance from the one before, even that of an earlier fit."""
        self.features, self.groups, self.steps, self.places = (zeros(MAX_TERMS, "q") for _ in range(4))

    def coefficient(self, term: int) -> float:
        return self.steps[term] / steps_in_one(self.places[term])

    def add(self, feature: int, group: int, steps: int, place: int) -> None:
        self.features[self.count], self.groups[self.count] = feature, group
        self.steps[self.count], self.places[self.count] = steps, place
        self.count += 1

    def receive_vector(self, channel: Channel) -> None:
        """Under l1 the magnitudes cut K into parts. Under l0 each is at most the greatest."""
        bound = receive_integer(channel)
        self.count = channel.parameter(self._most_terms(bound)) + 1 if bound else 0
        if bound > MAX_NORM or self.count > MAX_TERMS:
            raise DamagedError("a fit has too many terms or steps")
        passed = 0
        for term in range(self.count):
            left = self.count - term
            self.features[term] = passed + _receive_gap(channel, self.size - passed, left)
            passed = self.features[term] + 1
            if self.is_l1:
                magnitude = _receive_gap(channel, bound - 1, left - 1) + 1 if left > 1 else bound
                bound -= magnitude
            else:
                magnitude = channel.parameter(bound) + 1
            self.steps[term] = -magnitude if channel.parameter(2) else magnitude

    def receive_places(self, channel: Channel) -> None:
        """Call it once the groups are filled in."""
        stride = 1 if self.count and channel.parameter(2) else OCTAVE
        for term in range(self.count):
            if self._opens_group(term):
                distance = min(receive_integer(channel), 8 * MAX_PLACE)
                self.last_place = (self.last_place // stride + unfold_sign(distance)) * stride
                if abs(self.last_place) > MAX_PLACE:
                    raise DamagedError("a fit has an impossible step")
            self.places[term] = self.last_place

    def write(self, parameters: Table, at: int) -> int:
        """Put what `fit` must return for it from `at` on, and return the end: at most 4d + 3 further."""
        parameters[at] = self._bound()
        if not self.count:
            return at + 1
        parameters[at + 1] = self.count - 1
        at += 2
        for term in range(self.count):
            parameters[at] = self.features[term] - (self.features[term - 1] + 1 if term else 0)
            parameters[at + 1] = abs(self.steps[term]) - 1
            at += 1 if self.is_l1 and term == self.count - 1 else 2  # What is left of K needs no sending.
            parameters[at] = int(self.steps[term] < 0)
            at += 1
        stride = self._stride()
        parameters[at] = int(stride == 1)
        for term in range(self.count):
            if self._opens_group(term):
                at += 1
                parameters[at] = self._distance(term, stride)
        self.last_place = self.places[self.count - 1]
        return at + 1

    def vector_bits(self) -> float:
        """For the steps, given their bound. Under l1 it is at most K log2(2M)."""
        if not self.count:
            return 0.0
        count, bound = self.count, self._bound()
        magnitudes = _choices_bits(bound - 1, count - 1) if self.is_l1 else count * math.log2(bound)
        return math.log2(self._most_terms(bound)) + _choices_bits(self.size, count) + magnitudes + count

    def other_bits(self) -> float:
        """For the bound, and for the sizes of the steps."""
        bits, stride = integer_bits(self._bound()) + min(self.count, 1), self._stride()
        for term in range(self.count):
            if self._opens_group(term):
                bits += integer_bits(self._distance(term, stride))
        return bits

    def _bound(self) -> int:
        """K, or under l0 the greatest magnitude."""
        bound = 0
        for term in range(self.count):
            bound = bound + abs(self.steps[term]) if self.is_l1 else max(bound, abs(self.steps[term]))
        return bound

    def _most_terms(self, bound: int) -> int:
        return min(bound, self.size) if self.is_l1 else self.size

    def _opens_group(self, term: int) -> bool:
        return term == 0 or self.groups[term] != self.groups[term - 1]

    def _stride(self) -> int:
        for term in range(self.count):
            if self.places[term] % OCTAVE:
                return 1
        return OCTAVE

    def _distance(self, term: int, stride: int) -> int:
        before = self.places[term - 1] if term else self.last_place
        return fold_sign(self.places[term] // stride - before // stride)


def _receive_gap(channel: Channel, room: int, members: int) -> int:
    """How many of `room` places come before the first of some members, if all subsets are as likely.

    Unlike `receive_subset` it needs no tables, so a kernel can call it for every frame.
    """
    low, high, beyond = 0, room - members, 0.0
    while low < high:
        middle, reached = (low + high + 1) >> 1, 1.0
        for member in range(members):
            reached *= float(room - middle - member) / float(room - low - member)
        # Both are chances given that the gap is at least `low`.
        if channel.parameter_reaches(middle, (reached - beyond) / (1.0 - reached)):
            low, beyond = middle, beyond / reached
        else:
            high, beyond = middle - 1, reached
    channel.settle_parameter(low)
    return low


def _choices_bits(room: int, members: int) -> float:
    """`subset_bits`, whose lgamma does not compile."""
    bits, product = 0.0, 1.0
    for member in range(members):
        product *= (room - member) / (member + 1)
        if not 1e-200 < product < 1e200:
            bits, product = bits + math.log2(product), 1.0
    return bits + math.log2(product)
