"""Shtarkov's normalised maximum likelihood, exactly.

NML gives every string with the same counts the same probability. So the code sends the counts with the
probability that NML gives them, and then says which string it is.
"""

from collections.abc import Sequence

from mdlzip.kit import AlphabetOption, Channel, Model, count_symbols, draw_without_replacement
from mdlzip.plugins.nml.counts import count_parameters, counts_memory, receive_counts


class NML(Model):
    """Normalised maximum likelihood: its regret is the minimax regret, on every block."""

    name = "nml"
    universal = True
    alphabet = AlphabetOption()

    def fit(self, block: bytes) -> Sequence[int]:
        return count_parameters(count_symbols(block)[: self.alphabet.size])

    def run(self, channel: Channel) -> None:
        draw_without_replacement(channel, receive_counts(channel, self.alphabet.size, channel.size))

    def memory(self, size: int) -> int:
        return counts_memory(self.alphabet.size, size)
