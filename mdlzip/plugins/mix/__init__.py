"""`mix`, the default model: context mixing, driven by a recipe. docs/mix.md explains the design."""

from mdlzip.kit import Channel, Model, Option, hookimpl
from mdlzip.plugins.mix.byte_tree import MAX_DEPTH, NIBBLE_DEPTHS, ByteTree, best_depths
from mdlzip.plugins.mix.engine import SEGMENTS, Engine, Segment, run_engine
from mdlzip.plugins.mix.match import Finder
from mdlzip.plugins.mix.recipe import Recipe
from mdlzip.plugins.mix.recipes import RECIPES
from mdlzip.plugins.mix.slots import Slots
from mdlzip.plugins.mix.stride import MAX_STRIDE, find_stride

# A smaller block cannot repay the 64 bytes that describe a tree, and is quick anyway.
_TREE_FROM = 128 << 10
# Interleaving is faster but costs a little size, most of all in a short block.
_SEGMENT_SIZE = 256 << 10
_SMALL_TABLES = 16 << 20  # The weights and the rest, with room for rounding up to huge pages.


class Mix(Model):
    """Logistic mixing of many contexts and a match model: the one to compress with."""

    name = "mix"
    planner = "auto"
    recipe = Option("text", "which contexts and rates to use", choices=tuple(RECIPES))

    def fit(self, block: bytes) -> list[int]:
        stride = [find_stride(block) - 1] if self._has_records() else []
        return stride + (best_depths(block) if len(block) >= _TREE_FROM else [])

    def run(self, channel: Channel) -> None:
        recipe, size = self.ingredients(), channel.size
        stride = channel.parameter(MAX_STRIDE) + 1 if self._has_records() else 1
        depths = (
            [channel.parameter(MAX_DEPTH + 1) for _ in range(256)] if size >= _TREE_FROM else NIBBLE_DEPTHS
        )
        channel.cut(max(1, min(size // _SEGMENT_SIZE, SEGMENTS)))
        # Spare segments are empty, so that one compiled kernel serves every size.
        bounds = [min(channel.segment_start(number), size) for number in range(SEGMENTS + 1)]
        segments = tuple(Segment(n, bounds[n], bounds[n + 1], recipe, stride) for n in range(SEGMENTS))
        run_engine(channel, Engine(recipe, size, ByteTree(depths), stride), segments)

    def memory(self, size: int) -> int:
        recipe = self.ingredients()
        return Slots.memory(recipe, size) + Finder.memory(size) + _SMALL_TABLES

    def natural_class(self) -> str:
        return "markov:order=2"

    def ingredients(self) -> Recipe:
        return RECIPES[self.recipe]

    def _has_records(self) -> bool:
        return self.ingredients().uses("above", "column")


@hookimpl
def mdlzip_models() -> list[type[Model]]:
    return [Mix]
