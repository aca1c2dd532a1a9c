"""Hash a file, and stamp it by size, times and inode so that it need not be hashed again."""

import hashlib
import os
from pathlib import Path

# File times are coarse (two seconds on FAT), so a second edit soon after may not move them.
FRESH_NANOSECONDS = 2 * 10**9


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def stamp_of(status: os.stat_result) -> int:
    """Return a number that changes when the file does.

    It includes the change time, because a program can set the modification time back.
    """
    return hash((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def is_fresh(status: os.stat_result, now_ns: int) -> bool:
    """Return whether the file changed too recently for its stamp to be trusted."""
    return max(status.st_mtime_ns, status.st_ctime_ns) > now_ns - FRESH_NANOSECONDS
