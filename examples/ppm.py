"""PPM with escapes, in plain Python: mdlzip --plugin examples/ppm.py -m ppm FILE

Each context, longest first, shares out the probability that the longer ones left, and keeps some back as
an escape (Howard's method D). Multiplying the escapes in costs the same bits as coding them one by one.
"""

from collections import Counter, defaultdict

from mdlzip.kit import Option, SequentialModel


class Contexts:
    def __init__(self, order: int) -> None:
        self.order = order
        self.past = b""
        self.counts: defaultdict[bytes, Counter[int]] = defaultdict(Counter)

    def longest_first(self) -> list[Counter[int]]:
        return [self.counts[self.past[start:]] for start in range(len(self.past) + 1)]

    def predict(self) -> list[float]:
        shares: dict[int, float] = {}
        escape = 1.0
        for counts in self.longest_first():
            # Exclusion: after an escape, it is none of the bytes that a longer context offered.
            offered = {byte: count for byte, count in counts.items() if byte not in shares}
            if total := sum(offered.values()):
                shares |= {byte: escape * (count - 0.5) / total for byte, count in offered.items()}
                escape *= len(offered) / (2 * total)
        weights = [escape / max(256 - len(shares), 1)] * 256
        for byte, share in shares.items():
            weights[byte] = share
        return weights

    def update(self, byte: int) -> None:
        for counts in self.longest_first():
            counts[byte] += 1
            if counts[byte] > 1:  # This context predicted it, so the shorter ones were never asked.
                break
        self.past = (self.past + bytes([byte]))[-self.order :]


class PPM(SequentialModel):
    """Prediction by partial matching, with escapes and exclusion."""

    name = "ppm"
    order = Option(4, "the most bytes of context", between=(1, 8))

    def predictor(self, size: int) -> Contexts:
        return Contexts(self.order)

    def block_size(self) -> int:
        return 256 << 10

    def memory(self, size: int) -> int:
        return 400 * (self.order + 1) * size  # At worst, each byte starts a Counter at each order.
