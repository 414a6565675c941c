"""Reads the input as bytes or as numbers, whichever the family and the options call for."""

from collections.abc import Mapping
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip import registry, spec
from mdlzip.archive.workers import Resources
from mdlzip.errors import LimitError, ModelError, NumbersError, SpecError
from mdlzip.family import Family
from mdlzip.numeric.reading import Numbers, Request, is_numbers, numbers_of, read_numbers, reading_memory
from mdlzip.registry import Method

MAX_BYTES = 256 << 20
MAX_NUMBERS = MAX_BYTES // 8
_OFFER_OF_BYTES = "--bytes reads its bytes"


class Sample(NamedTuple):
    values: NDArray[Any]
    coded: bytes
    """What each trial encodes. For numbers it is the same however they were saved: a raw array of int64."""
    file_size: int
    precision: int | None = None
    """None for bytes."""
    label: str = ""
    notes: tuple[str, ...] = ()
    filter: str | None = None

    @property
    def size(self) -> int:
        return len(self.values)

    def method(self, candidate_spec: str) -> Method:
        """What encodes `coded`."""
        method = registry.method(candidate_spec)
        if self.precision is None:
            return method
        if method.filter or "dtype" not in method.model.options():
            raise ModelError(f"the candidate {candidate_spec} is for numbers, so it must be a NumericModel")
        (stage,) = spec.parse(candidate_spec)
        return registry.method(str(stage._replace(settings=stage.settings | {"dtype": "i8"})))

    def spec_for_file(self, candidate_spec: str) -> str:
        return f"{self.filter}/{candidate_spec}" if self.filter else candidate_spec


class Reader:
    def __init__(
        self, family: Family, resources: Resources, as_bytes: bool, options: Mapping[str, Any]
    ) -> None:
        """`options` are the keywords of `read_numbers`."""
        Request(**options).check()
        self._options = {key: value for key, value in options.items() if value is not None}
        self._name, self._resources = family.name, resources
        takes_bytes = type(family).search_bytes is not Family.search_bytes
        takes_numbers = type(family).search_numbers is not Family.search_numbers
        flag = next((f"--{key}" for key in self._options), None)
        if not (takes_bytes or takes_numbers):
            raise ModelError(f"family {family.name} defines neither search_bytes nor search_numbers")
        if flag and as_bytes:
            raise SpecError(f"{flag} is for numbers, and cannot go with --bytes")
        if flag and not takes_numbers:
            raise SpecError(f"{flag} is for numbers, but family {family.name} takes bytes")
        if as_bytes and not takes_bytes:
            raise SpecError(f"family {family.name} takes numbers, and not bytes")
        self._may_be_bytes = takes_bytes and not flag
        self._may_be_numbers = takes_numbers and not as_bytes

    def from_file(self, file: BinaryIO) -> Sample:
        return self.from_bytes(file.read(min(MAX_BYTES, self._resources.memory()) + 1))

    def from_bytes(self, data: bytes) -> Sample:
        if len(data) > MAX_BYTES:
            raise LimitError(f"select takes at most {MAX_BYTES >> 20} MiB; give it a part of the input")
        if len(data) > self._resources.memory():
            raise LimitError("the input is larger than the memory limit; raise that with --memlimit")
        if self._may_be_numbers and (not self._may_be_bytes or is_numbers(data)):
            sample, other = _sample(self._numbers_in(data), len(data)), _OFFER_OF_BYTES
        else:
            sample = Sample(np.frombuffer(data, np.uint8), data, len(data))
            other = "--column reads a column of numbers"
        if self._may_be_bytes and self._may_be_numbers:
            guess = f"the file was read as {'bytes' if sample.precision is None else 'numbers'}; {other}"
            return sample._replace(notes=(guess, *sample.notes))
        return sample

    def from_array(self, array: Any) -> Sample:
        """A family of bytes takes each number as a byte."""
        if for_text := sorted(self._options.keys() - {"column", "precision", "missing"}):
            raise SpecError(f"{for_text[0]} is for text, and not for an array")
        numbers = numbers_of(array, **self._options)
        if self._may_be_numbers:
            return _sample(numbers, 0)
        if numbers.precision or not 0 <= numbers.values.min() <= numbers.values.max() <= 255:
            raise SpecError(f"as bytes for family {self._name}, the numbers must be integers from 0 to 255")
        return self.from_bytes(numbers.values.astype(np.uint8).tobytes())

    def _numbers_in(self, data: bytes) -> Numbers:
        self._resources.require(reading_memory(data), "reading the numbers")
        try:
            return read_numbers(data, **self._options)
        except NumbersError as error:
            if self._may_be_bytes:
                raise NumbersError(f"{error} (or {_OFFER_OF_BYTES})") from None
            if self._options or is_numbers(data):
                raise
            raise NumbersError(f"family {self._name} takes numbers from .npy, WAV or text: {error}") from None


def _sample(numbers: Numbers, file_size: int) -> Sample:
    if len(numbers.values) > MAX_NUMBERS:
        raise LimitError(f"select takes at most {MAX_NUMBERS:,} numbers; give it a part of the input")
    coded = numbers.values.astype("<i8", copy=False).tobytes()
    return Sample(
        numbers.values, coded, file_size, numbers.precision, numbers.label, numbers.notes, numbers.filter
    )
