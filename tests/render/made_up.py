"""Results with figures that can be added up by eye."""

from mdlzip import Result

HOSTILE = [
    "</script><img src=x onerror=document.title='run'>",
    "=1+1",
    " @SUM(A1);-2",
    "a|b *c* _d_ [e](f) `g` <b> &amp; ~~h~~ $i$ www.j.k \\",
    "50% #1 {x} ^y \\input{z} --w",
    "[bold]raw\udcff\x1b[2J\n",
    "日本語の名前" * 12,
]


def cell(file, spec, size, bits, seconds=1.0, **fields):
    """Its container is 100 bits, and its regret a tenth of its length."""
    ledger = {
        "verified": True,
        "model_bits": bits,
        "file_bits": round(min(bits, 8 * size)) + 100,
        "container_bits": 100,
        "against": "iid",
        "regret_bits": bits / 10,
        "ideal_regret_bits": 5.0,
        "ideal_kind": "exact",
        "encode_seconds": seconds,
    }
    return Result(file=file, spec=spec, bytes=size, **ledger | fields)


def baseline(file, spec, size, bits):
    return Result(
        file=file, spec=spec, is_baseline=True, verified=True, bytes=size, file_bits=bits, encode_seconds=1.0
    )


def failed(file, spec, size, error="it crashed"):
    return Result(file=file, spec=spec, bytes=size, error=error)


def grid(files, specs):
    """Earlier codes are shorter and slower, and later files larger."""
    return [
        cell(file, spec, 100 * (row + 1), (row + 1) * (200 + 10 * column), 1 / (column + 1))
        for row, file in enumerate(files)
        for column, spec in enumerate(specs)
    ]
