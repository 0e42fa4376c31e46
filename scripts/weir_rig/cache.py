"""The directory outside the checkout where downloads are kept."""

import fcntl
import os
import tempfile
from collections.abc import Callable
from pathlib import Path


def cache_directory(name: str) -> Path:
    # scripts/rig resolves the default, so that it is spelled in one place.
    directory = Path(os.environ["WEIR_CACHE_DIR"]) / name
    directory.mkdir(parents=True, exist_ok=True)
    return directory


def cached(kind: str, name: str, fill: Callable[[Path], None]) -> Path:
    """A directory that `fill` writes once. Other processes see it whole or not at all."""
    entry = cache_directory(kind) / name
    if entry.exists():
        return entry
    with (cache_directory("locks") / kind).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not entry.exists():
            with tempfile.TemporaryDirectory(dir=entry.parent, prefix=".draft-") as scratch:
                draft = Path(scratch) / name
                draft.mkdir()
                fill(draft)
                draft.rename(entry)
    return entry
