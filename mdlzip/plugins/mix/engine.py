"""The engine's loop.

A block is cut into segments that share all tables. Each phase is done for every segment before the next
phase starts, so that one segment's slots arrive from memory while the others are worked on.
"""

from mdlzip.kit import (
    LANES,
    Channel,
    Constant,
    at_least,
    compiled_unchecked,
    float_bits,
    load,
    pick,
    splat,
    table_of,
    where,
)
from mdlzip.plugins.mix.byte_tree import BRANCHES, INNER, NOT_BELOW, ByteTree
from mdlzip.plugins.mix.contexts import Contexts, Past
from mdlzip.plugins.mix.match import STRENGTHS, Finder, Match
from mdlzip.plugins.mix.mixer import Mixer, Mixture
from mdlzip.plugins.mix.recipe import Recipe
from mdlzip.plugins.mix.shortcut import Shortcut
from mdlzip.plugins.mix.slots import Probe, Slots
from mdlzip.plugins.mix.turns import Turns

SEGMENTS = 4
_BETWEEN_BYTES, _CHOOSING, _FINISHED = range(3)
_ROOT = 0
_NO_ENTRY = -1
_REFUTED = STRENGTHS
_MATCH_STATES = STRENGTHS + 1
_ROUNDS_AT_ONE_RATE = 64


def _path_signs(branch: int) -> list[float]:
    """1 or -1 at the four nodes that lead to this branch, for a 1 or a 0 there."""
    signs = [0.0] * LANES
    leaf = BRANCHES + branch
    for depth in range(4):
        signs[leaf >> depth + 1] = 1.0 if leaf >> depth & 1 else -1.0
    return signs


# The last row, for NOT_BELOW, is empty.
_SIGNS = table_of([sign for branch in range(BRANCHES) for sign in _path_signs(branch)] + [0.0] * LANES, "f")


class Segment:
    def __init__(self, number: int, start: int, end: int, recipe: Recipe, stride: int) -> None:
        self.number = number
        self.end = end
        self.state = _BETWEEN_BYTES if start < end else _FINISHED
        self.has_coded = False
        self.node = _ROOT
        self.branch = 0
        self.declined_shortcut = _NO_ENTRY
        self.past = Past(start, stride)
        self.match = Match()
        self.probe = Probe()
        self.mixture = Mixture(len(recipe.contexts))


class Engine:
    def __init__(self, recipe: Recipe, size: int, tree: ByteTree, stride: int) -> None:
        self._context_count = Constant(len(recipe.contexts))
        self._nodes_told_apart = recipe.nodes_told_apart
        self._columns_told_apart = recipe.columns_told_apart
        self._signs = _SIGNS
        self._tree = tree
        self._contexts = Contexts(recipe, stride)
        self._finder = Finder(recipe.match_length, size)
        self._shortcut = Shortcut(recipe)
        self._turns = Turns(SEGMENTS)
        self._slots = Slots(recipe, size)
        situations = recipe.nodes_told_apart * recipe.columns_told_apart * _MATCH_STATES
        self._mixer = Mixer(recipe, situations * (len(recipe.contexts) + 1))

    def pace(self, rounds: int, steps: int) -> None:
        self._slots.pace(rounds)
        if rounds % _ROUNDS_AT_ONE_RATE == 0:
            self._mixer.pace(steps)

    def start_byte(self, segment: Segment, channel: Channel) -> None:
        """Follow the match as far as it is safe, then start fetching slots for the next byte to mix."""
        past, match, history = segment.past, segment.match, channel.history
        while past.position < segment.end:
            if self._turns.must_wait(segment.number, match, channel):
                return
            if not self._take_shortcut(segment, channel):
                hashes = self._contexts.hashes(past, match.look_ahead(history), history)
                self._slots.aim_at_byte(segment.probe, hashes)
                segment.state = _CHOOSING
                return
            self._accept(segment, history[match.source], channel)
        segment.state = _FINISHED

    def gather(self, segment: Segment) -> None:
        """Turn the slots and the match into the mixer's inputs."""
        probe, match = segment.probe, segment.match
        found = self._slots.find(probe)
        for context in range(self._context_count):
            nodes, visits = self._slots.nodes(probe, context), self._slots.visits(probe, context)
            self._mixer.set_context(segment.mixture, context, nodes, visits, segment.node == _ROOT)
        expected = pick(match.length > 0, self._tree.groups(segment.node)[match.expected], NOT_BELOW)
        match_state = pick(expected == NOT_BELOW, 0, pick(match.refuted, _REFUTED, match.strength))
        shared_set = self._shared_set(segment, found, match_state)
        self._mixer.set_match(segment.mixture, load(self._signs, expected * LANES), shared_set)

    def mix(self, segment: Segment) -> None:
        self._mixer.mix(segment.mixture)

    def code(self, segment: Segment, channel: Channel) -> None:
        """Code one choice among 16, which leads to a byte or to another choice."""
        groups = self._tree.groups(segment.node)
        segment.branch = channel.nibble(load(segment.mixture.ones, 0), groups, segment.number)
        child = self._tree.child(segment.node, segment.branch)
        if child >= INNER:
            segment.node = child - INNER
            self._slots.aim_at_node(segment.probe, segment.node)
        else:
            segment.node = _ROOT
            self._finish_byte(segment, child, channel)

    def learn(self, segment: Segment) -> None:
        signs = load(self._signs, segment.branch * LANES)
        on_path, bits, ones = float_bits(signs), at_least(signs, 0.0), load(segment.mixture.ones, 0)
        self._mixer.learn(segment.mixture, where(on_path, bits - ones, splat(0.0)))
        self._slots.learn(segment.probe, on_path, bits, ones)

    def _shared_set(self, segment: Segment, found: int, match_state: int) -> int:
        choice = found * _MATCH_STATES + match_state
        choice = choice * self._nodes_told_apart + min(segment.node, self._nodes_told_apart - 1)
        return choice * self._columns_told_apart + min(segment.past.column, self._columns_told_apart - 1)

    def _finish_byte(self, segment: Segment, byte: int, channel: Channel) -> None:
        if segment.declined_shortcut != _NO_ENTRY:
            self._shortcut.learn(segment.declined_shortcut, byte == segment.match.expected)
            segment.declined_shortcut = _NO_ENTRY
        self._accept(segment, byte, channel)
        segment.state = _BETWEEN_BYTES

    def _accept(self, segment: Segment, byte: int, channel: Channel) -> None:
        match, history = segment.match, channel.history
        channel.settle(byte, segment.number)
        self._contexts.advance(segment.past, byte)
        match.advance(byte, history)
        self._finder.offer(match, byte, segment.past.position, history)

    def _take_shortcut(self, segment: Segment, channel: Channel) -> bool:
        """If the match is safe enough, ask whether it is right, and return whether it was."""
        match, shortcut = segment.match, self._shortcut
        if match.length < shortcut.length:
            return False
        expected = channel.history[match.source]
        entry = shortcut.find(segment.past.recent, expected, match.length)
        risk = shortcut.risk(entry)
        if risk > shortcut.acceptable_risk:
            segment.declined_shortcut = entry
            return False
        right = channel.guess(expected, 1.0 - risk, segment.number)
        shortcut.learn(entry, right)
        match.refuted = not right
        return right


@compiled_unchecked
def run_engine(channel: Channel, engine: Engine, segments: tuple[Segment, ...]) -> None:
    rounds = steps = 0
    is_finished = False
    while not is_finished:
        engine.pace(rounds, steps)
        rounds += 1
        for segment in segments:
            if segment.state == _CHOOSING:
                engine.gather(segment)
        for segment in segments:
            if segment.state == _CHOOSING:
                engine.mix(segment)
        for segment in segments:
            segment.has_coded = segment.state == _CHOOSING
            if segment.has_coded:
                engine.code(segment, channel)
            if segment.state == _BETWEEN_BYTES:
                engine.start_byte(segment, channel)
        is_finished = True
        for segment in segments:
            if segment.has_coded:
                engine.learn(segment)
                steps += 1
            is_finished &= segment.state == _FINISHED
