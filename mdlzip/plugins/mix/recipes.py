"""The recipes of revision 1. Archives name them, so a released one never changes: add another instead.

The values come from benchmarks/tune.py.
"""

from mdlzip.plugins.mix.recipe import ALL, Context, Rates, Recipe, order

_TEXT = Recipe(
    contexts=(
        order(3),
        order(6),
        Context(recent=0xFF, word=ALL),
        Context(word=ALL, last_word=ALL),
        Context(match=0x7FFF, shape=0xFFFF),
        Context(recent=0xFF, field=0xFFFF),
        Context(recent=0xFF, shape=ALL),
    ),
    match_length=12,
    certain_counts=3,
    nodes_told_apart=18,
    rates=Rates(
        shared_floor=0.003,
        shared_boost=0.034,
        shared_decay=0.00012,
        own_floor=0.0017,
        own_boost=0.024,
        first_weight=2.1,
        match_input=2.4,
        bias_input=1.7,
        confidence=0.21,
        inheritance=0.16,
        inertia=1.4,
        inertia_slope=0.35,
        inertia_tail=0.073,
    ),
)

_PROSE = Recipe(
    contexts=(
        order(2),
        order(4),
        order(6),
        Context(recent=0xFF, word=ALL),
        Context(word=ALL, last_word=ALL),
        Context(recent=0xFF, line=0xFF00),
    ),
    match_length=9,
    certain_counts=4,
    nodes_told_apart=18,
    rates=Rates(
        shared_floor=0.0017,
        shared_boost=0.024,
        own_boost=0.014,
        first_weight=1.8,
        match_input=2.8,
        bias_input=1.7,
        inheritance=0.39,
        inertia_tail=0.12,
    ),
)

_BINARY = Recipe(
    contexts=(
        order(1),
        order(2),
        order(3),
        order(6),
        Context(recent=0xFF000000, older=0xFF000000),
        Context(shape=ALL),
        Context(word=ALL),
    ),
    match_length=7,
    certain_counts=4,
    nodes_told_apart=18,
    rates=Rates(
        shared_floor=0.0025,
        shared_boost=0.024,
        shared_decay=5e-05,
        own_floor=0.0035,
        first_weight=1.3,
        match_input=5.8,
        bias_input=2.0,
        inheritance=0.23,
        inertia=1.4,
        inertia_slope=0.21,
        inertia_tail=0.022,
    ),
)

_X86 = Recipe(
    contexts=(
        order(1),
        order(2),
        Context(recent=0xFFFF00),
        Context(match=0x7FFF),
        Context(recent=0xFFFF0000),
        order(6),
        Context(recent=0xF0F0F0FF),
    ),
    match_length=8,
    certain_counts=3,
    nodes_told_apart=18,
    rates=Rates(
        shared_floor=0.0017,
        shared_boost=0.041,
        own_boost=0.02,
        first_weight=2.1,
        match_input=4.8,
        bias_input=1.7,
        inheritance=0.23,
        first_step=0.7,
        inertia=1.7,
        inertia_slope=0.42,
        inertia_tail=0.022,
    ),
)

_TABLE = Recipe(
    contexts=(
        order(2),
        Context(above=0xFF, column=ALL),
        Context(recent=0xFF, above=0xFFFF),
        order(6),
        order(8),
        Context(above=0xFFFF, column=ALL),
    ),
    match_length=9,
    certain_counts=4,
    nodes_told_apart=18,
    columns_told_apart=4,
    rates=Rates(
        shared_floor=0.0071,
        shared_boost=0.041,
        shared_decay=7.1e-05,
        own_floor=0.0082,
        own_boost=0.07,
        first_weight=1.8,
        match_input=3.4,
        bias_input=1.7,
        confidence=0.29,
        inheritance=0.28,
        inertia=1.2,
        inertia_tail=0.19,
    ),
)

_SAMPLES = Recipe(
    contexts=(
        Context(recent=0xFF, column=ALL),
        Context(above=0xFFFF, column=ALL),
        order(6),
        Context(above=0xF0F0FF, column=ALL),
        Context(column=ALL),
    ),
    match_length=11,
    certain_counts=3,
    nodes_told_apart=18,
    columns_told_apart=4,
    rates=Rates(
        shared_floor=0.003,
        shared_boost=0.2,
        own_floor=0.0041,
        own_boost=0.14,
        first_weight=3.0,
        match_input=1.2,
        bias_input=0.61,
        confidence=0.42,
        inheritance=0.079,
        first_step=0.3,
        inertia=2.9,
    ),
)

_DNA = Recipe(
    contexts=(
        order(3),
        Context(line=0xFFFF),
        order(1),
    ),
    match_length=17,
    certain_counts=2,
    nodes_told_apart=18,
    rates=Rates(
        shared_floor=0.0035,
        shared_boost=0.024,
        shared_decay=0.00012,
        first_weight=2.5,
        bias_input=0.86,
        confidence=0.21,
        inertia=1.7,
        inertia_tail=0.73,
    ),
)

RECIPES = {
    "text": _TEXT,
    "prose": _PROSE,
    "binary": _BINARY,
    "x86": _X86,
    "table": _TABLE,
    "samples": _SAMPLES,
    "dna": _DNA,
}
