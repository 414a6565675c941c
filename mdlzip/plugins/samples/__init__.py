"""`samples`, the practical code for recordings and measurements. docs/samples.md explains the design."""

from mdlzip.kit import (
    LANES,
    Channel,
    Extent,
    Layout,
    Model,
    NumericModel,
    Option,
    Samples,
    hookimpl,
    receive_integer,
)

MOST_CHANNELS = 512
"""More are taken as one sequence, since each would need memory of its own."""
_TRACK_BYTES = 32 << 10


def as_coded(layout: Layout) -> Layout:
    """Too many channels are one sequence, which is smoothest if those that lie whole are left so."""
    is_too_many = layout.is_planar and layout.channels > MOST_CHANNELS
    return layout._replace(channels=1, is_planar=False) if is_too_many else layout


class Adaptive(NumericModel):
    """Adaptive filters and a learnt residual distribution: the one for sound and sensors."""

    name = "samples"
    keeps_history = False
    taps = Option(
        256, "the long filter's length", choices=[LANES << doubling for doubling in range(8)], implied=True
    )

    def layout_of(self, block: bytes) -> Layout | None:
        layout = super().layout_of(block)
        return layout and as_coded(layout)

    def fit_stored(self, block: bytes, layout: Layout, extent: Extent) -> list[int]:
        from mdlzip.plugins.samples.values import gaps_worth_listing, spacing_of

        spacing = spacing_of(block, layout, extent)
        gaps = gaps_worth_listing(block, layout, extent, spacing)
        return [spacing - 1, int(bool(gaps)), *gaps]

    def run_numbers(self, channel: Channel, samples: Samples) -> None:
        from mdlzip.plugins.samples.engine import draw_samples
        from mdlzip.plugins.samples.grids import EveryValue, ListedValues
        from mdlzip.plugins.samples.values import receive_places

        samples.divide(receive_integer(channel) + 1)
        low, high = samples.low, samples.high
        is_listed = channel.parameter(2)
        grid = ListedValues(low, receive_places(channel, high - low)) if is_listed else EveryValue(low, high)
        tracks = min(samples.channels if samples.channels <= MOST_CHANNELS else 1, samples.count)
        draw_samples(channel, samples, grid, tracks, self.taps)

    def natural_class(self) -> str:
        return "regression"

    def memory(self, size: int) -> int:
        from mdlzip.plugins.samples.values import WIDEST_LISTED

        return super().memory(size) + WIDEST_LISTED + min(size, MOST_CHANNELS) * _TRACK_BYTES + (1 << 20)


@hookimpl
def mdlzip_models() -> list[type[Model]]:
    return [Adaptive]
