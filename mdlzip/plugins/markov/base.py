"""What the codes of order K share."""

from typing import Any

from mdlzip.kit import (
    Alphabet,
    AlphabetOption,
    LimitError,
    Model,
    Option,
    SpecError,
)
from mdlzip.parts.contexts import KEY_BITS, ContextNumbers, KeyNumbers

_MOST_SYMBOLS = 1 << 30  # Tables hold positions in 32 bits. Only a block of bits can be longer.


class OrderOption(Option[int]):
    """A context must fit 64 bits, so the plugin calls `check_order` once it knows its alphabet."""

    def __init__(self, default: int) -> None:
        super().__init__(default, "symbols of context", between=(0, KEY_BITS), implied=True)

    @property
    def allowed(self) -> str:
        return "an integer from 0 to 8 for bytes, to 32 for four symbols, and to 64 for bits"


def check_order(name: str, order: int, alphabet: Alphabet) -> None:
    highest = KEY_BITS // alphabet.width
    if order > highest:
        raise SpecError(f"{name}: order must be an integer from 0 to {highest} for {alphabet}, not {order}")


class MarkovCode(Model):
    """A code with one independent order-0 code for each context. The past starts as zeros."""

    universal = True
    order = OrderOption(0)
    alphabet = AlphabetOption()

    def __init__(self, /, **options: Any) -> None:
        super().__init__(**options)
        check_order(self.name, self.order, self.alphabet)

    def contexts(self, size: int) -> ContextNumbers:
        return ContextNumbers(self.order, self.alphabet, self.most_contexts(size))

    def most_contexts(self, size: int) -> int:
        """How many contexts can be met in a block, counting the one after its last symbol."""
        return min(self.alphabet.size**self.order, size + 1)

    def memory(self, size: int) -> int:
        if size > _MOST_SYMBOLS:
            raise LimitError(
                f"{self.name} takes at most {_MOST_SYMBOLS} symbols in a block; use smaller blocks"
            )
        return KeyNumbers.memory(self.most_contexts(size))

    def natural_class(self) -> str:
        return f"markov:order={self.order}" if self.order else "iid"

    def block_size(self) -> int:
        # With more contexts than bytes have at order 2, memory grows with the block.
        return super().block_size() // (1 if self.alphabet.size**self.order <= 1 << 16 else 4)
