"""The recipes of revision 1. Archives name them, so a released one never changes: add another instead.

The values come from benchmarks/tune.py.
"""

from mdlzip.plugins.mix.recipe import ALL, Context, Recipe, order

RECIPES = {
    "text": Recipe(
        (
            order(1),
            order(2),
            order(3),
            order(4),
            order(6),
            Context(word=ALL, recent=0xFF),
            Context(word=ALL, last_word=ALL),
        ),
        (6, 13),
    ),
    "prose": Recipe(
        (
            order(2),
            order(3),
            order(4),
            order(6),
            Context(word=ALL, recent=0xFF),
            Context(word=ALL, last_word=ALL),
        ),
        (9,),
    ),
    "binary": Recipe(
        (order(1), order(2), order(3), order(4), order(6), Context(recent=0xFFFF00), Context(match=0x7FFF)),
        (5,),
    ),
    "x86": Recipe(
        (
            order(1),
            order(2),
            order(3),
            order(4),
            Context(followers=0xFFFF0000, recent=0xFF),
            Context(recent=0xFFFF00),
            Context(match=0x7FFF),
        ),
        (6,),
    ),
    "table": Recipe(
        (
            order(2),
            order(4),
            Context(column=ALL, recent=0xFF),
            Context(column=ALL, above=0xFF),
            Context(above=0xFFFF, recent=0xFF),
        ),
        (6,),
        columns_told_apart=4,
    ),
    "samples": Recipe(
        (
            order(2),
            Context(column=ALL, recent=0xFF),
            Context(column=ALL, above=0xFF),
            Context(above=0xFFFF, recent=0xFF),
        ),
        (8,),
        columns_told_apart=4,
    ),
    "dna": Recipe((order(3), order(6), Context(line=0xFFFF)), (13,)),
}
