"""Lets a model's `fit` reuse its family's search, which `select` would otherwise repeat for each choice."""

import hashlib
import weakref
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_held: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()


def reused(search: Callable[[], T], data: Any, *settings: Hashable) -> T:
    """The result of an equal search that something still holds, or else of a new one.

    The data, the settings and the function's code must determine it. Threads may share it.
    """
    key = search.__code__, hashlib.sha256(data).digest(), settings
    found = _held.get(key)
    if found is None:
        found = _held[key] = search()
    return found


def holding(found: object) -> Callable[[], dict[str, Any]]:
    """A `more_details` that adds none, but keeps a search for as long as its candidates last."""

    def no_details(held: object = found) -> dict[str, Any]:
        return {}

    return no_details
