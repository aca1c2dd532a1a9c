"""A file's hash, and when its size, times and inode may stand in for that."""

import hashlib
import os
from pathlib import Path

# File times are coarse (two seconds on FAT), so a second edit soon after may not move them.
FRESH_NANOSECONDS = 2 * 10**9


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def stamp_of(status: os.stat_result) -> int:
    """A program can put the modification time back, but not the change time."""
    return hash((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def is_fresh(status: os.stat_result, now_ns: int) -> bool:
    return max(status.st_mtime_ns, status.st_ctime_ns) > now_ns - FRESH_NANOSECONDS
