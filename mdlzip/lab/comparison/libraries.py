"""The baselines that come as libraries: gzip, bzip2, xz and zstd."""

import importlib
import re
import sys
import zlib
from typing import Any, NamedTuple

from mdlzip.archive.workers import Resources
from mdlzip.coding.stopwatch import Stopwatch
from mdlzip.errors import ModelError, SpecError
from mdlzip.lab.comparison.archives import ZSTD_MODULE
from mdlzip.lab.comparison.contents import Content
from mdlzip.lab.comparison.sweeps import expanded
from mdlzip.lab.comparison.trips import PIECE_SIZE, Original, Trip


class _Kind(NamedTuple):
    module: str
    levels: range
    usual_level: int


_KINDS = {
    "gzip": _Kind("zlib", range(1, 10), 9),
    "bzip2": _Kind("bz2", range(1, 10), 9),
    "xz": _Kind("lzma", range(10), 9),
    "zstd": _Kind(ZSTD_MODULE, range(1, 23), 19),
}
NAMES = tuple(_KINDS)

_GZIP_WRAPPER = 16 + zlib.MAX_WBITS
_XZ_DICTIONARY_BITS = (18, 20, 21, 22, 22, 23, 23, 24, 25, 26)
_NAMED = rf"(?:{'|'.join(NAMES)})(?::[^\s,]*)?"


def specs_in(text: str) -> list[str]:
    """Those of a text such as `gzip,zstd:level=1..3`, with their levels. None if it is a command."""
    if not re.fullmatch(rf"{_NAMED}(?:,{_NAMED})*", text):
        return []
    return [str(Library.named(spec)) for item in text.split(",") for spec in expanded(item)]


class Library(NamedTuple):
    name: str
    level: int

    @classmethod
    def named(cls, spec: str) -> "Library":
        name, _, options = spec.partition(":")
        levels, level = _KINDS[name].levels, _KINDS[name].usual_level
        if options and options not in (f"level={each}" for each in levels):
            raise SpecError(f"{spec}: the only option of {name} is level, from {levels[0]} to {levels[-1]}")
        return cls(name, int(options.removeprefix("level=") or level))

    def __str__(self) -> str:
        return f"{self.name}:level={self.level}"

    def version(self) -> str:
        """bz2 and lzma tell none, so Python's stands in."""
        known = {"gzip": "ZLIB_RUNTIME_VERSION", "zstd": "zstd_version"}
        return getattr(self._module(), known[self.name]) if self.name in known else sys.version

    def trip(self, content: Content, resources: Resources, verify: bool) -> Trip:
        resources.require(self._memory(content.size), str(self))
        encoding, decoding, length = Stopwatch(), Stopwatch(), 0
        with content.open() as source, content.open() as again:
            original = Original(again)
            with encoding:
                compressor = self._compressor(content.size)
            with decoding:
                decompressor = self._decompressor()
            for left in range(content.size or 1, 0, -PIECE_SIZE):
                piece = source.read(PIECE_SIZE)
                with encoding:
                    packed = compressor.compress(piece) if left > PIECE_SIZE else self._end(compressor, piece)
                length += len(packed)
                while verify and (packed or not (decompressor.eof or _needs_input(decompressor))):
                    with decoding:
                        restored = decompressor.decompress(packed, PIECE_SIZE)
                    original.expect(restored)
                    packed = getattr(decompressor, "unconsumed_tail", b"")
            if verify:
                original.expect_end()
                if not decompressor.eof:
                    raise ModelError("its stream is cut short")
        return Trip.of_baseline(str(self), length, encoding.seconds, decoding.seconds if verify else None)

    def _module(self) -> Any:
        return importlib.import_module(_KINDS[self.name].module)

    def _compressor(self, size: int) -> Any:
        match self.name:
            case "gzip":
                return zlib.compressobj(self.level, wbits=_GZIP_WRAPPER)
            case "bzip2":
                return self._module().BZ2Compressor(self.level)
            case "xz":
                lzma = self._module()
                options = {"id": lzma.FILTER_LZMA2, "preset": self.level, "dict_size": self._dictionary(size)}
                return lzma.LZMACompressor(filters=[options])
        # As its command does with a file: it states the size, and adds a checksum as the others do.
        zstd = self._module()
        option = zstd.CompressionParameter
        compressor = zstd.ZstdCompressor(
            options={option.compression_level: self.level, option.checksum_flag: 1}
        )
        compressor.set_pledged_input_size(size)
        return compressor

    def _end(self, compressor: Any, piece: bytes) -> bytes:
        if self.name == "zstd":  # Told of the end only afterwards, it may add an empty block.
            return compressor.compress(piece, compressor.FLUSH_FRAME)
        return compressor.compress(piece) + compressor.flush()

    def _decompressor(self) -> Any:
        if self.name == "gzip":
            return zlib.decompressobj(_GZIP_WRAPPER)
        classes = {"bzip2": "BZ2Decompressor", "xz": "LZMADecompressor", "zstd": "ZstdDecompressor"}
        return getattr(self._module(), classes[self.name])()

    def _dictionary(self, size: int) -> int:
        """xz's, but only ample for a small file. Python's lzma takes 50 ms to clear that of level 9."""
        return min(1 << _XZ_DICTIONARY_BITS[self.level], max(16 * size, 1 << 16))

    def _memory(self, size: int) -> int:
        """Roughly what both directions touch. Tables are filled only as far as the input reaches."""
        if self.name == "xz":
            dictionary = self._dictionary(size)
            return 2 * dictionary + 11 * min(size, dictionary)
        if self.name == "zstd":
            return min(32 * size, 96 << 20 + max(self.level - 19, 0))
        return min(16 * size, (12 if self.name == "bzip2" else 1) << 20)


def _needs_input(decompressor: Any) -> bool:
    """zlib's keeps no input of its own, and hands back what it has not used."""
    return getattr(decompressor, "needs_input", True)
