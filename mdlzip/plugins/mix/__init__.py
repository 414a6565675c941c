"""`mix`, the default model: context mixing, driven by a recipe. docs/mix.md explains the design."""

from mdlzip.kit import Channel, Model, Option, hookimpl
from mdlzip.plugins.lms.layout import MAX_CHANNELS, MAX_ROW_BYTES, MAX_WIDTH, Layout
from mdlzip.plugins.mix import recipes
from mdlzip.plugins.mix.byte_tree import MAX_DEPTH, ByteTree, best_depths, nibble_tree
from mdlzip.plugins.mix.engine import Engine, Segment, run_engine
from mdlzip.plugins.mix.features.records import Shape
from mdlzip.plugins.mix.recipe import Recipe
from mdlzip.plugins.mix.stride import find_stride

# A smaller block cannot repay the 64 bytes that describe a tree, and is quick anyway.
_TREE_FROM = 128 << 10
LARGEST_SHAPE = Shape(MAX_ROW_BYTES, MAX_WIDTH, MAX_CHANNELS)


class RecipeOption(Option[str]):
    @property
    def allowed(self) -> str:
        return f"one of {', '.join(recipes.KINDS)}, followed by a level from 1 to 9"


class Mix(Model):
    """Logistic mixing of many contexts and a match model: the one to compress with."""

    name = "mix"
    planner = "auto"
    primable = True
    # A longer name would take a full block's container past 48 bytes.
    use = RecipeOption("text6", "the recipe", choices=recipes.NAMES)

    def fit(self, block: bytes) -> list[int]:
        shape = [number - 1 for number in self._shape_of(block)] if self._has_records() else []
        return shape + (best_depths(block) if len(block) >= _TREE_FROM else [])

    def run(self, channel: Channel) -> None:
        self.run_engine(channel)

    def run_engine(self, channel: Channel) -> Engine:
        """Returns the engine, with what it has learnt."""
        recipe, size = self.ingredients(), channel.size
        shape = (
            Shape(*(channel.parameter(most) + 1 for most in LARGEST_SHAPE))
            if self._has_records()
            else Shape()
        )
        has_tree = (
            size >= _TREE_FROM and not channel.primed
        )  # The prime's tree lacks the bytes that it lacks.
        tree = ByteTree([channel.parameter(MAX_DEPTH + 1) for _ in range(256)]) if has_tree else nibble_tree()
        if not channel.primed:
            channel.cut(max(1, min(size // recipe.effort.segment_size, recipe.effort.segments)))
        segments = [
            Segment(number, channel.segment_start(number), channel.segment_start(number + 1), recipe, shape)
            for number in range(channel.segments)
        ]
        engine = Engine(recipe, size, tree, shape)
        run_engine(channel, engine, segments)
        return engine

    def memory(self, size: int) -> int:
        return Engine.memory(self.ingredients(), size)

    def natural_class(self) -> str:
        return "markov:order=2"

    def ingredients(self) -> Recipe:
        return recipes.load(self.use)

    def _has_records(self) -> bool:
        return self.ingredients().uses("above", "column", "spread", "sample")

    def _shape_of(self, block: bytes) -> Shape:
        if self.ingredients().uses("spread", "sample") and (layout := Layout.of_residuals(block)):
            return Shape(layout.width * (layout.row or layout.channels), layout.width, layout.channels)
        return Shape(find_stride(block).length)


@hookimpl
def mdlzip_models() -> list[type[Model]]:
    return [Mix]
