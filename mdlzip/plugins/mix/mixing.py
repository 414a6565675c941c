"""The usual predictor: it feeds the slots' nodes and the match to the logistic mixer."""

import struct

from mdlzip.kit import (
    LANES,
    Channel,
    Constant,
    Lanes,
    at_least,
    count_nonzero,
    float_bits,
    load,
    scratch,
    to_float,
)
from mdlzip.parts import LOGIT_UNIT, Mixer, Mixture, Paths, Rate, stretch
from mdlzip.plugins.mix.nodes import HALF, NODES, Nodes
from mdlzip.plugins.mix.recipe import Recipe
from mdlzip.plugins.mix.slots import COUNT, Slots
from mdlzip.plugins.mix.step import MATCH_STATES, ROOT, Step

_VARIETIES = 4
_SLOT_STATES = (COUNT + 1) * _VARIETIES
OWN_WEIGHTS = 2 * _SLOT_STATES
WEIGHT_STEP = 1 / 96
"""A starting weight is a signed byte times this."""

# By the lanes with a count. The check and a single path make five.
_VARIETY = bytes((used > 5) + (used > 8) + (used > 12) for used in range(LANES + 1))
_LANES_BY_CODE = [struct.pack("f", ((code ^ 128) - 128) * WEIGHT_STEP) * LANES for code in range(256)]
_NODES_TOLD_APART = 18
_SELECTED_SETS = 1 << 11
_ROUNDS_AT_ONE_RATE = 64


def _mixer_for(recipe: Recipe) -> Mixer:
    """It has an input for each context, and one for the match."""
    rates = recipe.rates
    shared = Rate(rates.shared_floor, rates.shared_boost, rates.shared_decay)
    own = Rate(rates.own_floor, rates.own_boost, rates.own_decay)
    inputs, negligible = len(recipe.contexts) + 1, recipe.effort.negligible_error
    mixer = Mixer(inputs, _shared_sets(recipe), OWN_WEIGHTS, (shared, own), negligible)
    mixer.own.cast("B")[:] = b"".join([_LANES_BY_CODE[code] for code in recipe.weights])
    return mixer


def _shared_sets(recipe: Recipe) -> int:
    situations = _NODES_TOLD_APART * MATCH_STATES * (len(recipe.contexts) + 1)
    return _SELECTED_SETS * len(recipe.selectors) + situations


def _stretched(nodes: Lanes) -> Lanes:
    one = to_float(nodes | COUNT)
    return stretch(one, 2.0 * (HALF + COUNT) - one)


class Mixing:
    slot_form = NODES

    def __init__(self, recipe: Recipe) -> None:
        self._contexts = Constant(len(recipe.contexts))
        self._selectors = Constant(len(recipe.selectors))
        self._paths = Paths()
        self._variety = scratch(_VARIETY, "B")
        self._match_input = scratch([recipe.rates.match_input / LOGIT_UNIT] * LANES, "f")
        self._nodes = Nodes(recipe)
        self.mixer = _mixer_for(recipe)

    @staticmethod
    def workspace(recipe: Recipe) -> Mixture:
        return Mixture(len(recipe.contexts) + 1, len(recipe.selectors) + 1)

    @staticmethod
    def memory(recipe: Recipe) -> int:
        return Mixer.memory(len(recipe.contexts) + 1, _shared_sets(recipe), OWN_WEIGHTS)

    def pace(self, rounds: int, steps: int) -> None:
        if rounds % _ROUNDS_AT_ONE_RATE == 0:
            self.mixer.pace(steps)

    def gather(self, mixture: Mixture, step: Step, slots: Slots) -> None:
        is_root = step.node == ROOT
        for context in range(self._contexts):
            nodes, visits = slots.read(step.probe, context), slots.visits(step.probe, context)
            state = is_root * _SLOT_STATES + visits * _VARIETIES + self._variety[count_nonzero(nodes & COUNT)]
            self.mixer.set_input(mixture, context, _stretched(nodes), state)
        match = self._paths.signs(step.expected) * load(self._match_input, 0)
        self.mixer.set_input(mixture, self._contexts, match, 2 * step.match_state + is_root)
        self._choose_shared_sets(mixture, step)

    def weigh(self, mixture: Mixture, step: Step) -> None:
        self.mixer.mix(mixture)

    def predict(self, mixture: Mixture, step: Step, channel: Channel, segment: int) -> None:
        channel.expect_nibble(load(mixture.ones, 0), segment)

    def learn(self, mixture: Mixture, step: Step, slots: Slots) -> None:
        signs, ones = self._paths.signs(step.branch), load(mixture.ones, 0)
        self.mixer.learn(mixture, self._paths.errors(step.branch, ones))
        self._nodes.learn(slots, step.probe, float_bits(signs), at_least(signs, 0.0), ones)

    def _choose_shared_sets(self, mixture: Mixture, step: Step) -> None:
        for selector in range(self._selectors):
            selected = (step.probe.hashes[self._contexts + selector] + step.node) & (_SELECTED_SETS - 1)
            self.mixer.set_shared(mixture, selector, selector * _SELECTED_SETS + selected)
        situation = step.found * MATCH_STATES + step.match_state
        selected = situation * _NODES_TOLD_APART + min(step.node, _NODES_TOLD_APART - 1)
        self.mixer.set_shared(mixture, self._selectors, self._selectors * _SELECTED_SETS + selected)
