"""The options of the two codes and the two families."""

from mdlzip.kit import Option
from mdlzip.plugins.orders.letters import Letters

MAX_DEPTH = 32
_LEAST_SPLIT_BITS = 6
BEST, UNIFORM, AUTO = "best", "uniform", "auto"


class WordOrNumber(Option[str]):
    """One of a few words, of which the first is the default, or a number of the kind of `most`."""

    def __init__(self, words: tuple[str, ...], most: float, help: str) -> None:
        self._words = words
        self._number = Option(most, help, between=(0, most))
        super().__init__(words[0], help, implied=True)

    @property
    def allowed(self) -> str:
        return f"{', '.join(self._words)}, or {self._number.allowed}"

    def checked(self, given: object) -> str:
        return str(given if given in self._words else self._number.checked(given))


def depth_option(what: str) -> WordOrNumber:
    return WordOrNumber((AUTO,), MAX_DEPTH, f"{what}; auto is 16 for two letters, 12 up to four, and then 8")


def depth_for(setting: str, letters: Letters) -> int:
    return int(setting) if setting.isdigit() else {1: 16, 2: 12}.get(letters.width, 8)


def split_bits(letters: Letters) -> int:
    """A context is split with probability 2**-this. Any cheaper, and some leaf often splits by chance."""
    return max(letters.width, _LEAST_SPLIT_BITS)


def order_for(setting: str, letters: Letters) -> int:
    return min(depth_for(setting, letters), highest_order(letters))


def highest_order(letters: Letters) -> int:
    """A context must fit 64 bits."""
    return min(64 // max(letters.width, 1), MAX_DEPTH)
