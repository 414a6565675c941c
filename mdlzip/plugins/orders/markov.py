"""The two-part code that sends a Markov order, and the family of those orders."""

from collections.abc import Sequence

from mdlzip.kit import Channel, DamagedError, Family, Finding, Model, Search
from mdlzip.parts import ContextNumbers
from mdlzip.plugins.orders import coding
from mdlzip.plugins.orders.letters import Letters
from mdlzip.plugins.orders.options import BEST, MAX_DEPTH, UNIFORM, WordOrNumber, depth_option, order_for

_SEARCH_BYTES = 72  # For each symbol: its place in two sorts, and two levels of contexts with their counts.


class Markov(Model):
    """Sends the block's own letters and a Markov order, then the data under them."""

    name = "markov"
    order = WordOrNumber((BEST, UNIFORM), MAX_DEPTH, "letters of context, which are paid for even if given")

    def fit(self, block: bytes) -> Sequence[int]:
        from mdlzip.plugins.orders.order_search import parameters

        return parameters(block, self.order)

    def run(self, channel: Channel) -> list[Finding]:
        letters = Letters.receive(channel)
        if coding.receive_is_uniform(channel, letters):
            coding.draw_uniformly(channel, letters)
            return _sent(letters, UNIFORM, None)
        order = 0
        while channel.parameter(2):
            order += 1
            if order > order_for(self.order, letters):
                raise DamagedError("the Markov order is higher than any that an encoder writes")
        alpha = coding.ALPHAS[channel.parameter(len(coding.ALPHAS))]
        coding.draw_in_contexts(channel, letters, _LastLetters(order, letters, channel.size), alpha)
        return _sent(letters, order, alpha)

    def memory(self, size: int) -> int:
        if self.order == UNIFORM:
            return coding.memory(0, 0)
        contexts = min(256 ** int(self.order), size + 1) if self.order.isdigit() else size + 1
        return max(coding.memory(contexts, size), _SEARCH_BYTES * size)

    def natural_class(self) -> str:
        order = min(int(self.order), 8) if self.order.isdigit() else 0
        return f"markov:order={order}" if order else "iid"


class MarkovFamily(Family):
    """The order of a Markov chain over the file's own letters."""

    name = "markov"
    max_order = depth_option("the highest order")

    def search_bytes(self, data: bytes) -> Search:
        from mdlzip.plugins.orders.order_search import search

        return search(data, self.max_order)

    def memory(self, size: int) -> int:
        return _SEARCH_BYTES * size


class _LastLetters:
    def __init__(self, order: int, letters: Letters, size: int) -> None:
        self.current = 0
        self.capacity = min(letters.size**order, size + 1)
        self._numbers = ContextNumbers(order, letters.numbered(), self.capacity)
        self._ranks = letters.ranks()
        self._missing = order

    def is_known(self) -> bool:
        return self._missing <= 0

    def advance(self, byte: int) -> None:
        self._numbers.advance(self._ranks[byte])
        self.current = self._numbers.current
        self._missing -= 1


def _sent(letters: Letters, order: int | str, alpha: float | None) -> list[Finding]:
    return [Finding("The chain that was sent", ("letters", "order", "alpha"), [(letters.size, order, alpha)])]
