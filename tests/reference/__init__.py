"""A slow decoder written from docs/format.md alone, to show that the page is enough.

It uses only the standard library. Change it from the page, never from mdlzip's source.
"""

from .container import decode
from .errors import Invalid, Unsupported

__all__ = ["Invalid", "Unsupported", "decode"]
