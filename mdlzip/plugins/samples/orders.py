"""The first stage: two lattices, with all their orders averaged by how well each has done lately."""

from mdlzip.kit import LANES, Lanes, Table, float_bits, from_bits, lane_sum, load, splat, store
from mdlzip.plugins.samples.lanes import between
from mdlzip.plugins.samples.lattice import Lattice, backward_errors

JOINT_STAGES = 2 * LANES
# In samples. How many sensors move together changes more slowly than a sound does.
_JOINT_MEMORY, _JOINT_MEMORY_OF_MANY, _OWN_MEMORY = 1000, 2000, 96
_MISS_RATE, _LEAST_MISS = 0.007, 0.05
_GREATEST_BURST = 10.0
_SHARPNESS = 16  # An order's weight is about its misses to the power of minus this.
_ONE_DOUBLING = 1 << 23  # In the bits of a float32, which are nearly its logarithm.
_WIDEST_GAP = 5 * _ONE_DOUBLING // 2
_BITS_OF_ONE = 127 * _ONE_DOUBLING


class Loudness:
    """How much a sample counts in the joint lattice.

    Channels cancel each other only if all count alike, so the loudest of the last frame speaks for them all.
    """

    def __init__(self, channels: int) -> None:
        self._channels, self._turn, self._of_last_frame, self._so_far = channels, 0, 0.0, 0.0

    def weight(self, level: float) -> float:
        """Call it once for each sample, with its channel's level."""
        usual = max(self._of_last_frame, level * (1 / _GREATEST_BURST)) if self._channels > 1 else level
        self._so_far, self._turn = max(self._so_far, level), self._turn + 1
        if self._turn == self._channels:
            self._of_last_frame, self._so_far, self._turn = self._so_far, 0.0, 0
        return 1.0 / (usual * usual)


class Orders:
    """One channel's. The joint lattice sees all channels in turn; the other sees one, and forgets sooner."""

    def __init__(self, channels: int) -> None:
        are_many = channels > 2
        self._joint = Lattice(JOINT_STAGES, _JOINT_MEMORY_OF_MANY if are_many else _JOINT_MEMORY, are_many)
        self._own = Lattice(LANES, _OWN_MEMORY, False)
        self._own_errors = backward_errors(LANES)
        self._misses_of_average = 1.0

    def predict(self, joint_errors: Table) -> None:
        self._joint.predict(joint_errors)
        self._own.predict(self._own_errors)

    def average(self) -> float:
        weights = self._weights(self._own, 0)
        weighted = weights * load(self._own.predictions, 0)
        for at in range(0, JOINT_STAGES, LANES):
            more = self._weights(self._joint, at)
            weights, weighted = weights + more, weighted + more * load(self._joint.predictions, at)
        return lane_sum(weighted) / lane_sum(weights)

    def update(
        self, joint_errors: Table, loudness: Loudness, value: float, error: float, level: float
    ) -> None:
        """`level` is the usual size of an error just now. Loud passages would otherwise rule the fit."""
        per_level = 1.0 / level
        miss = abs(error) * per_level + _LEAST_MISS
        self._misses_of_average += _MISS_RATE * (miss - self._misses_of_average)
        _score(self._joint, value, per_level)
        _score(self._own, value, per_level)
        self._joint.update(joint_errors, value, loudness.weight(level))
        self._own.update(self._own_errors, value, per_level * per_level)

    def _weights(self, lattice: Lattice, at: int) -> Lanes:
        lead = float_bits(splat(self._misses_of_average)) - float_bits(load(lattice.misses, at))
        return from_bits(between(lead, -_WIDEST_GAP, _WIDEST_GAP) * _SHARPNESS + _BITS_OF_ONE)


def _score(lattice: Lattice, value: float, per_level: float) -> None:
    for at in range(0, lattice.stages, LANES):
        sizes = from_bits(float_bits(value - load(lattice.predictions, at)) & 0x7FFFFFFF)
        misses = load(lattice.misses, at) * (1 - _MISS_RATE) + _MISS_RATE * _LEAST_MISS
        store(lattice.misses, at, misses + sizes * (_MISS_RATE * per_level))
