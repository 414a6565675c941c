"""Tells a table or page that a comparison wrote from a file of the corpus around it, which must be kept."""

import contextlib
import os
from collections.abc import Iterable

from mdlzip.lab.comparison.sources import digest_of
from mdlzip.lab.comparison.store import Store


def remember(paths: Iterable[str]) -> None:
    if digests := list(filter(None, map(digest_of, paths))):
        with contextlib.closing(Store()) as store:
            store.put(dict.fromkeys(map(str.encode, digests), True))


def among(paths: Iterable[str]) -> list[str]:
    """Those that are still as they were written, or empty."""
    digests = {path: digest for path in paths if (digest := digest_of(path))}
    if not digests:
        return []
    with contextlib.closing(Store()) as store:
        return [
            path
            for path, digest in digests.items()
            if store.get(digest.encode()) or not os.path.getsize(path)
        ]
