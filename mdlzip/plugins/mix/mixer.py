"""The logistic mixer. A lane is a node of the choice's binary tree, so one pass mixes all 15 predictions.

An input's weight is the sum of two: one from a shared set, which the engine chooses, and one of the
context's own, chosen by how often and how variously its slot has been used.
"""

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
    lookup,
    splat,
    store,
    table_of,
    to_float,
    to_int,
    zeros,
)
from mdlzip.plugins.mix.recipe import Recipe
from mdlzip.plugins.mix.slots import COUNT, HALF

_PAIR = 2 * LANES  # Inputs come in pairs: two for each context, then the match and a bias.
_UNIT = 2.0**-24  # Inputs stay in the units of a float's bit pattern, which saves scaling each.
_VARIETIES = 4
_SLOT_STATES = (COUNT + 1) * _VARIETIES
# By the lanes with a count. The check and a single path make five.
_VARIETY = bytes((used > 5) + (used > 8) + (used > 12) for used in range(LANES + 1))
_CONFIDENCE_BEND = 0.05  # Each further count adds a little less.
_MAX_LOGIT = 12.0
_LOG2_E = 1.442695


class Mixture:
    """One segment's inputs, weights in use, and result."""

    def __init__(self, contexts: int) -> None:
        self.inputs = zeros((contexts + 1) * _PAIR, "f")
        self.own_sets = zeros(contexts, "q")
        self.shared_set = 0
        self.ones = zeros(LANES, "f")


class Mixer:
    def __init__(self, recipe: Recipe, shared_sets: int) -> None:
        rates = recipe.rates
        self._contexts = Constant(len(recipe.contexts))
        self._shared = zeros(shared_sets * (self._contexts + 1) * _PAIR, "f")
        self._own = zeros(self._contexts * 2 * _SLOT_STATES * _PAIR, "f")
        self._variety = memoryview(_VARIETY)
        scale = rates.confidence / HALF / _UNIT
        self._confidence = table_of((scale * n / (1 + n * _CONFIDENCE_BEND) for n in range(LANES)), "f")
        self._first_weight = rates.first_weight / self._contexts
        self._match_input = rates.match_input / _UNIT
        self._bias_input = rates.bias_input / _UNIT
        self._error_scale = 1 / rates.negligible_error
        self._shared_rate = _Schedule(rates.shared_floor, rates.shared_boost, rates.shared_decay)
        self._own_rate = _Schedule(rates.own_floor, rates.own_boost, rates.own_decay)

    def pace(self, steps: int) -> None:
        self._shared_rate.advance_to(steps)
        self._own_rate.advance_to(steps)

    def set_context(self, mixture: Mixture, context: int, nodes: Lanes, visits: int, is_root: bool) -> None:
        one = to_float(nodes | COUNT)
        middle = float(HALF + COUNT)
        # A float's bit pattern is close to its logarithm, so this is the logit to within a few percent.
        logit = to_float(float_bits(one) - float_bits(2 * middle - one))
        store(mixture.inputs, context * _PAIR, logit)
        store(
            mixture.inputs, context * _PAIR + LANES, (one - middle) * lookup(load(self._confidence, 0), nodes)
        )
        state = visits * _VARIETIES + self._variety[count_nonzero(nodes & COUNT)]
        mixture.own_sets[context] = ((2 * context + is_root) * _SLOT_STATES + state) * _PAIR

    def set_match(self, mixture: Mixture, signs: Lanes, shared_set: int) -> None:
        """`signs` is 1 or -1 at the nodes where the match expects a 1 or a 0, and 0 elsewhere."""
        store(mixture.inputs, self._contexts * _PAIR, signs * self._match_input)
        store(mixture.inputs, self._contexts * _PAIR + LANES, splat(self._bias_input))
        mixture.shared_set = shared_set * (self._contexts + 1) * _PAIR

    def mix(self, mixture: Mixture) -> None:
        inputs, shared, last = mixture.inputs, mixture.shared_set, self._contexts * _PAIR
        # Two sums halve the chain of additions. Their order is part of the format.
        logits = load(self._shared, shared + last) * load(inputs, last)
        linears = load(self._shared, shared + last + LANES) * load(inputs, last + LANES)
        for context in range(self._contexts):
            at, own = context * _PAIR, mixture.own_sets[context]
            logits = logits + (self._weight(shared + at, own) + self._first_weight) * load(inputs, at)
            linears = linears + self._weight(shared + at + LANES, own + LANES) * load(inputs, at + LANES)
        store(mixture.ones, 0, _squash((logits + linears) * _UNIT))

    def learn(self, mixture: Mixture, errors: Lanes) -> None:
        if count_nonzero(to_int(errors * self._error_scale)) == 0:
            return
        shared_step, own_step = errors * self._shared_rate.now, errors * self._own_rate.now
        inputs, shared = mixture.inputs, mixture.shared_set
        for pair in range(self._contexts + 1):
            first, second = load(inputs, pair * _PAIR), load(inputs, pair * _PAIR + LANES)
            _add_pair(self._shared, shared + pair * _PAIR, first * shared_step, second * shared_step)
            if pair < self._contexts:
                _add_pair(self._own, mixture.own_sets[pair], first * own_step, second * own_step)

    def _weight(self, shared: int, own: int) -> Lanes:
        return load(self._shared, shared) + load(self._own, own)


class _Schedule:
    """A learning rate that starts high and settles."""

    def __init__(self, floor: float, boost: float, decay: float) -> None:
        self._floor, self._boost, self._decay = floor, boost, decay
        self.now = 0.0

    def advance_to(self, steps: int) -> None:
        self.now = (self._floor + self._boost / (1.0 + steps * self._decay)) * _UNIT


def _add_pair(weights: Table, at: int, first: Lanes, second: Lanes) -> None:
    store(weights, at, load(weights, at) + first)
    store(weights, at + LANES, load(weights, at + LANES) + second)


def _squash(logits: Lanes) -> Lanes:
    """1 / (1 + exp(-logit)) from arithmetic alone, since libm's exp differs between machines."""
    offset = 32  # Makes the exponent positive, so that truncation rounds it down.
    exponent = at_least(at_most(logits, _MAX_LOGIT), -_MAX_LOGIT) * -_LOG2_E + float(offset)
    whole = to_int(exponent)
    fraction = exponent - to_float(whole)
    two_to_fraction = fraction * (fraction * 0.3431 + 0.6569) + 1.0
    return 1.0 / (from_bits(float_bits(two_to_fraction) + ((whole - offset) << 23)) + 1.0)
