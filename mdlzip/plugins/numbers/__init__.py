"""The filter that shows a numeric model the numbers of a text file, a float array or one channel."""

from mdlzip.kit import Filter, Option, hookimpl


class Numbers(Filter):
    """Puts one column of a CSV, text, .npy or WAV file first, as integers, for a numeric model."""

    name = "numbers"
    # Only `forward` heeds these. Each is a keyword of `read_numbers`, whose default is spelled otherwise.
    column = Option("", "the column's name, or its number from 1", implied=True)
    precision = Option(-1, "the decimals to model, or -1 to choose", between=(-1, 22), implied=True)
    delimiter = Option(
        "auto",
        "what separates the cells",
        choices=["auto", "tab", "semicolon", "pipe", "comma", "space", "none"],
        implied=True,
    )
    decimal = Option("auto", "the decimal mark", choices=["auto", "point", "comma"], implied=True)
    header = Option(
        -1, "the header's line, 0 for none, or -1 to find it", between=(-1, 1 << 30), implied=True
    )
    missing = Option(
        "refuse", "what to do with empty cells and NaN", choices=["refuse", "skip"], implied=True
    )

    def forward(self, block: bytes) -> bytes:
        from mdlzip.plugins.numbers.parts import taken_apart  # It imports NumPy.

        return taken_apart(block, self.settings())

    def backward(self, filtered: bytes, size: int) -> bytes:
        from mdlzip.plugins.numbers.parts import rebuilt

        return rebuilt(filtered, size)


@hookimpl
def mdlzip_filters() -> list[type[Filter]]:
    return [Numbers]
