"""Lock a file, and make sure that what was written would survive a power cut."""

import fcntl
import os
from pathlib import Path
from typing import IO, Any


def try_lock(stream: IO[Any]) -> bool:
    """The kernel frees this lock when its holder dies, so there is never a stale one to clear."""
    try:
        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def sync_tree(folder: Path) -> None:
    for path in (*folder.rglob("*"), folder):
        sync(path)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
