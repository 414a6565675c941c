"""The first stage: two lattices, with all their orders averaged by how well each has done lately."""

from mdlzip.kit import LANES, Lanes, Table, float_bits, from_bits, lane_sum, load, splat, store
from mdlzip.plugins.samples.lanes import between
from mdlzip.plugins.samples.lattice import Lattice, backward_errors

JOINT_STAGES = 2 * LANES
# In samples. How many sensors move together changes more slowly than a sound does.
_JOINT_MEMORY, _JOINT_MEMORY_OF_MANY, _OWN_MEMORY = 1000, 4000, 96
_MISS_RATE, _LEAST_MISS = 0.007, 0.05
_STEADY_RATE, _LEAST_STEADY_SHARE = 0.002, 0.35
_SHARPNESS = 16  # An order's weight is about its misses to the power of minus this.
_ONE_DOUBLING = 1 << 23  # In the bits of a float32, which are nearly its logarithm.
_WIDEST_GAP = 5 * _ONE_DOUBLING // 2
_BITS_OF_ONE = 127 * _ONE_DOUBLING


class Orders:
    """One channel's. The joint lattice sees all channels in turn; the other sees one, and forgets sooner."""

    def __init__(self, channels: int) -> None:
        self._joint = Lattice(JOINT_STAGES, _JOINT_MEMORY if channels <= 2 else _JOINT_MEMORY_OF_MANY)
        self._own = Lattice(LANES, _OWN_MEMORY)
        self._own_errors = backward_errors(LANES)
        self._misses_of_average = 1.0
        # Channels cancel each other well only if their samples count alike, so their weights change slowly.
        self._steady_level, self._steady_rate = 0.0, _STEADY_RATE if channels > 1 else 1.0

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

    def update(self, joint_errors: Table, value: float, error: float, level: float) -> None:
        """`level` is the usual size of an error just now. Loud passages would otherwise rule the fit."""
        per_level = 1.0 / level
        miss = abs(error) * per_level + _LEAST_MISS
        self._misses_of_average += _MISS_RATE * (miss - self._misses_of_average)
        _score(self._joint, value, per_level)
        _score(self._own, value, per_level)
        self._steady_level += self._steady_rate * (level - self._steady_level)
        steady = max(self._steady_level, _LEAST_STEADY_SHARE * level)
        self._joint.update(joint_errors, value, 1.0 / (steady * steady))
        self._own.update(self._own_errors, value, per_level * per_level)

    def _weights(self, lattice: Lattice, at: int) -> Lanes:
        lead = float_bits(splat(self._misses_of_average)) - float_bits(load(lattice.misses, at))
        return from_bits(between(lead, -_WIDEST_GAP, _WIDEST_GAP) * _SHARPNESS + _BITS_OF_ONE)


def _score(lattice: Lattice, value: float, per_level: float) -> None:
    for at in range(0, lattice.stages, LANES):
        sizes = from_bits(float_bits(value - load(lattice.predictions, at)) & 0x7FFFFFFF)
        misses = load(lattice.misses, at) * (1 - _MISS_RATE) + _MISS_RATE * _LEAST_MISS
        store(lattice.misses, at, misses + sizes * (_MISS_RATE * per_level))
