"""A block's own alphabet, which both codes send first."""

import math

from mdlzip.kit import Alphabet, Channel, Table, table_of
from mdlzip.plugins.counting import byte_counts

_ALL = bytes(range(256))


class Letters:
    """Some of the 256 bytes, in order."""

    def __init__(self, members: bytes) -> None:
        self.members = members
        self.size = len(members)
        self.width = (self.size - 1).bit_length()

    @staticmethod
    def of(block: bytes) -> "Letters":
        """The bytes that occur, or all 256 if naming those would cost a uniform code more than it saves."""
        used = Letters(bytes(byte for byte, count in enumerate(byte_counts(block)) if count) or _ALL)
        return min(Letters(_ALL), used, key=lambda letters: letters.bits() + letters.uniform_bits(len(block)))

    @staticmethod
    def receive(channel: Channel) -> "Letters":
        """Whether it is every byte. If not, its size, and then a set of that size, each uniformly."""
        if channel.parameter(2):
            return Letters(_ALL)
        missing, members = 1 + channel.parameter(255), bytearray()
        for byte in range(256):
            spare = 256 - byte - missing
            if missing and not (spare and channel.parameter_reaches(byte + 1, spare / missing)):
                channel.settle_parameter(byte)
                members.append(byte)
                missing -= 1
        return Letters(bytes(members))

    def parameters(self) -> list[int]:
        return [1] if self.size == 256 else [0, self.size - 1, *self.members]

    def bits(self) -> float:
        return 1.0 if self.size == 256 else 1.0 + math.log2(255 * math.comb(256, self.size))

    def uniform_bits(self, count: int) -> float:
        return count * math.log2(self.size)

    def numbered(self) -> Alphabet:
        """The letters' numbers, as an alphabet."""
        return Alphabet(f"below{self.size}")

    def ranks(self) -> Table:
        """Each letter's number, by its byte."""
        return table_of((max(self.members.find(byte), 0) for byte in range(256)), "B")
