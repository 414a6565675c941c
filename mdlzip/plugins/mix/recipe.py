"""What a recipe is: plain data that tells the engine what to look at and how fast to learn."""

from typing import NamedTuple

ALL = 0xFFFFFFFF


class Context(NamedTuple):
    """A context is a hash of 32-bit features of the past. Each field masks one of them."""

    recent: int = 0
    """The last four bytes, the latest lowest."""
    older: int = 0
    """The four before those."""
    match: int = 0
    """From the lowest byte: what the match model expects, then how far it is trusted."""
    word: int = 0
    """A hash of the letters since the last non-letter, ignoring case."""
    last_word: int = 0
    """That hash for the word before."""
    shape: int = 0
    """The last four bytes once each run of letters, digits or spaces is cut to one."""
    field: int = 0
    """From the lowest byte: the delimiters so far on this line, then its first visible byte."""
    line: int = 0
    """From the lowest byte: the byte above in the last line, then the column."""
    above: int = 0
    """From the lowest byte, in records: one record back, two back, and the byte before one back."""
    column: int = 0
    """The offset in such a record."""


def order(length: int) -> Context:
    """The last `length` bytes, up to 8."""
    mask = (1 << 8 * length) - 1
    return Context(recent=mask & ALL, older=mask >> 32)


class Rates(NamedTuple):
    """The real-valued settings."""

    # A weight set learns at floor + boost / (1 + steps * decay).
    shared_floor: float = 0.001
    shared_boost: float = 0.008
    shared_decay: float = 7e-5
    own_floor: float = 0.001
    own_boost: float = 0.01
    own_decay: float = 7e-5
    negligible_error: float = 0.016
    """Weights are left alone when no error is this large."""
    first_weight: float = 1.5
    """What the contexts' weights add up to at the start."""
    match_input: float = 2.0
    bias_input: float = 0.4
    confidence: float = 0.35
    """The scale of the input that grows with a node's count."""
    inheritance: float = 0.67
    """How much of the mixed prediction a new node starts from."""
    first_step: float = 0.85
    """How far it then moves towards its first bit."""
    # A node with a count moves 1 / (inertia + count * inertia_slope + inertia_tail * 2**count) of the way.
    inertia: float = 1.0
    inertia_slope: float = 0.6
    inertia_tail: float = 0.15
    shortcut_risk: float = 0.05
    """A long match is followed without mixing while a miss is less likely than this."""


class Recipe(NamedTuple):
    contexts: tuple[Context, ...]
    """At most 16."""
    match_length: int
    """How many bytes must agree for a match to start, from 3 to 32."""
    rates: Rates = Rates()
    shortcut_length: int = 8
    """The length from which a match counts as long."""
    certain_counts: int = 5
    """Counts rise to this on every visit. Each step beyond, up to 7, is taken half as often."""
    # A shared weight set is chosen by the contexts found, the match, and these two.
    nodes_told_apart: int = 2
    columns_told_apart: int = 1

    def uses(self, *features: str) -> bool:
        return any(getattr(context, feature) for context in self.contexts for feature in features)
