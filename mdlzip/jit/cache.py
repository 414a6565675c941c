"""Machine code on disk. A missing, damaged or unwritable cache is only a miss."""

import contextlib
import hashlib
import os
from pathlib import Path

_DIGEST_SIZE = hashlib.sha256().digest_size
_UNUSABLE = (OSError, RuntimeError)  # The second is for a user with no home folder.


def folder() -> Path:
    import platformdirs

    return Path(os.environ.get("MDLZIP_CACHE_DIR") or platformdirs.user_cache_dir("mdlzip")).expanduser()


def read(key: str) -> bytes | None:
    try:
        entry = (folder() / key).read_bytes()
    except _UNUSABLE:
        return None
    code = entry[_DIGEST_SIZE:]
    return code if entry[:_DIGEST_SIZE] == _digest(key, code) else None


def write(key: str, code: bytes) -> None:
    # Racing writers need no lock: a reader takes a half-written entry for a damaged one.
    with contextlib.suppress(*_UNUSABLE):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder() / key).write_bytes(_digest(key, code) + code)


def _digest(key: str, code: bytes) -> bytes:
    return hashlib.sha256(key.encode() + code).digest()
