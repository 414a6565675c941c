"""The reference classes of tree sources.

The deepest tree always fits best, and would make every regret meaningless. So a class is the sources with
the tree that MDL selects for the block. Its ideal regret is what CTW's theorem promises against that tree.
"""

from mdlzip.kit import AlphabetOption, Hindsight, ReferenceClass
from mdlzip.plugins.trees.bit_pruning import BitPruner
from mdlzip.plugins.trees.options import TreeOptions, bit_alpha_option, depth_option, floor_option
from mdlzip.plugins.trees.pruning import Pruner


class ContextTree(TreeOptions, ReferenceClass):
    """Each symbol depends on its leaf of the MDL-pruned context tree."""

    name = "context-tree"

    def hindsight(self, block: bytes) -> Hindsight:
        pruner = Pruner(block, self.alphabet.size, self.alphabet.size, self.prior())
        if block:
            pruner.prune_symbols()
        return _hindsight(pruner)

    def memory(self, size: int) -> int:
        return Pruner.memory(self.alphabet.size, self.depth, size)


class BitTrees(ReferenceClass):
    """Each bit of a symbol depends on its leaf of an MDL-pruned tree, chosen by the symbol's earlier bits."""

    name = "bit-trees"
    depth = depth_option(16)
    alpha = bit_alpha_option()
    floor = floor_option()
    alphabet = AlphabetOption()

    def hindsight(self, block: bytes) -> Hindsight:
        pruner = BitPruner(block, self.alphabet, self.depth, self.alpha, self.floor)
        pruner.prune()
        return _hindsight(pruner)

    def memory(self, size: int) -> int:
        return BitPruner.memory(self.depth, size)


def _hindsight(pruner: Pruner | BitPruner) -> Hindsight:
    return Hindsight(pruner.best_bits, pruner.bits - pruner.best_bits, "bound")
