"""The logistic mixer. A lane is a node of a nibble's binary tree, so one pass mixes all 15 predictions.

An input's weight is a sum: one from each shared set that is chosen, and one of its own, chosen by its state.
"""

from typing import NamedTuple

from mdlzip.kit import (
    LANES,
    Constant,
    Lanes,
    Table,
    at_least,
    at_most,
    count_nonzero,
    float_bits,
    from_bits,
    load,
    scratch,
    splat,
    store,
    to_float,
    to_int,
    zeros,
)

LOGIT_UNIT = 2.0**-24
"""An input times this is a logit. Inputs stay in the units of a float's bits, which saves scaling each."""

_MAX_LOGIT = 12.0
_LOG2_E = 1.442695


class Rate(NamedTuple):
    """A set of weights learns at floor + boost / (1 + steps * decay)."""

    floor: float = 0.003
    boost: float = 0.03
    decay: float = 7e-5


_USUAL_RATE = Rate()


def stretch(ones: Lanes, zeros: Lanes) -> Lanes:
    """An input for the mixer, from positive weights of any scale for a 1 and for a 0."""
    # A float's bit pattern is close to its logarithm, so this is in proportion to the logit, nearly.
    return to_float(float_bits(ones) - float_bits(zeros))


class Mixture:
    """One prediction's inputs, the places of its weights, and its result in `ones`."""

    def __init__(self, inputs: int, selectors: int = 1) -> None:
        self.inputs = scratch([0.0] * inputs * LANES, "f")
        self.ones = scratch([0.0] * LANES, "f")
        self.own = scratch([0] * inputs, "q")
        self.shared = scratch([0] * selectors, "q")


class Mixer:
    """All weights start at zero. `own` has LANES of them for each state of each input."""

    def __init__(
        self,
        inputs: int,
        shared_sets: int = 1,
        states: int = 1,
        rates: tuple[Rate, Rate] = (_USUAL_RATE, _USUAL_RATE),
        negligible_error: float = 0.0,
    ) -> None:
        if inputs < 2:
            raise ValueError("a mixer needs two inputs or more")
        self._inputs, self._states = Constant(inputs), Constant(states)
        self._shared = zeros(shared_sets * inputs * LANES, "f")
        self.own = zeros(inputs * states * LANES, "f")
        self._skips = Constant(negligible_error > 0)
        self._error_scale = 1 / (negligible_error or 1)
        self._shared_rate, self._own_rate = map(_Schedule, rates)

    @staticmethod
    def memory(inputs: int, shared_sets: int = 1, states: int = 1) -> int:
        return 4 * LANES * inputs * (shared_sets + states)

    def pace(self, steps: int) -> None:
        """Lower the learning rates to suit this many steps. Until it is called they stay at their highest."""
        self._shared_rate.advance_to(steps)
        self._own_rate.advance_to(steps)

    def set_input(self, mixture: Mixture, number: int, stretched: Lanes, state: int = 0) -> None:
        store(mixture.inputs, number * LANES, stretched)
        mixture.own[number] = (number * self._states + state) * LANES

    def set_shared(self, mixture: Mixture, selector: int, shared_set: int) -> None:
        mixture.shared[selector] = shared_set * self._inputs * LANES

    def mix(self, mixture: Mixture) -> None:
        # Two sums halve the chain of additions. Their order is part of the format.
        even, odd = self._term(mixture, 0), self._term(mixture, 1)
        for number in range(2, self._inputs):
            if number & 1:
                odd = odd + self._term(mixture, number)
            else:
                even = even + self._term(mixture, number)
        store(mixture.ones, 0, _squash(even + odd))

    def learn(self, mixture: Mixture, errors: Lanes) -> None:
        if self._skips and count_nonzero(to_int(errors * self._error_scale)) == 0:
            return
        shared_step, own_step = errors * load(self._shared_rate.now, 0), errors * load(self._own_rate.now, 0)
        for number in range(self._inputs):
            value = load(mixture.inputs, number * LANES)
            _add(self.own, mixture.own[number], value * own_step)
            for selector in range(len(mixture.shared)):
                _add(self._shared, mixture.shared[selector] + number * LANES, value * shared_step)

    def _term(self, mixture: Mixture, number: int) -> Lanes:
        weight = load(self.own, mixture.own[number])
        for selector in range(len(mixture.shared)):
            weight = weight + load(self._shared, mixture.shared[selector] + number * LANES)
        return weight * load(mixture.inputs, number * LANES)


class _Schedule:
    """A learning rate that starts high and settles."""

    def __init__(self, rate: Rate) -> None:
        self._floor, self._boost, self._decay = map(float, rate)
        self.now = scratch([(rate.floor + rate.boost) * LOGIT_UNIT] * LANES, "f")

    def advance_to(self, steps: int) -> None:
        store(self.now, 0, splat((self._floor + self._boost / (1.0 + steps * self._decay)) * LOGIT_UNIT))


def _add(weights: Table, at: int, change: Lanes) -> None:
    store(weights, at, load(weights, at) + change)


def _squash(logits: Lanes) -> Lanes:
    """1 / (1 + exp(-logit)) from arithmetic alone, since libm's exp differs between machines."""
    offset = 32  # Makes the exponent positive, so that truncation rounds it down.
    limit = _MAX_LOGIT / LOGIT_UNIT
    exponent = at_least(at_most(logits, limit), -limit) * (-_LOG2_E * LOGIT_UNIT) + float(offset)
    whole = to_int(exponent)
    fraction = exponent - to_float(whole)
    two_to_fraction = fraction * (fraction * 0.3431 + 0.6569) + 1.0
    return 1.0 / (from_bits(float_bits(two_to_fraction) + ((whole - offset) << 23)) + 1.0)
