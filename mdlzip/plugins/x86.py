"""The filter for x86 machine code."""

from mdlzip.kit import Filter, Table, compiled, hookimpl, zeros

_CALL_OR_JUMP = 0xE8  # With the lowest bit set, it is a jump.
_REACH = 1 << 24


class X86(Filter):
    """Makes the targets of x86 calls and jumps absolute, so that they repeat."""

    name = "x86"

    def forward(self, block: bytes) -> bytes:
        return _converted(block, True)

    def backward(self, filtered: bytes) -> bytes:
        return _converted(filtered, False)


def _converted(block: bytes, forward: bool) -> bytes:
    code = zeros(len(block), "B")
    code[:] = block
    _convert(code, forward)
    return bytes(code)


@compiled
def _convert(code: Table, forward: bool) -> None:
    at = 0
    while at + 5 <= len(code):
        if code[at] & 0xFE != _CALL_OR_JUMP:
            at += 1
            continue
        # Operands are skipped even when unchanged, and the last byte stays 0 or 255 when changed.
        # So both directions visit the same places.
        if code[at + 4] == 0 or code[at + 4] == 255:
            _convert_operand(code, at + 1, forward)
        at += 5


def _convert_operand(code: Table, at: int, forward: bool) -> None:
    """Relative targets are little-endian. Absolute ones are big-endian, so that like bytes come first."""
    low, high = (at, at + 2) if forward else (at + 2, at)
    target = code[low] | code[at + 1] << 8 | code[high] << 16 | (code[at + 3] & 1) << 24
    target += at if forward else -at
    code[high] = target & 255
    code[at + 1] = (target >> 8) & 255
    code[low] = (target >> 16) & 255
    code[at + 3] = 255 if target & _REACH else 0


@hookimpl
def mdlzip_filters() -> list[type[Filter]]:
    return [X86]
