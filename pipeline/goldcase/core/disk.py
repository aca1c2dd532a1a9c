"""Lock files, replace them atomically, and flush them so that they survive a power cut."""

import fcntl
import json
import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from goldcase.core.pools.pool import POLL_SECONDS


def decode_handwritten(data: bytes) -> str:
    """Decode UTF-8, with or without a byte-order mark, or UTF-16 or UTF-32."""
    return data.decode(json.detect_encoding(data))


def try_lock(stream: IO[Any] | int) -> bool:
    """Take an exclusive lock if it is free, and return whether it was taken.

    The kernel frees the lock when its holder dies, so there is never a stale one to clear.
    """
    try:
        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def wait_for_lock(stream: IO[Any] | int, waiting: Callable[[], None] = lambda: None) -> None:
    while not try_lock(stream):
        waiting()
        time.sleep(POLL_SECONDS)


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Lock a folder while its files are edited, so that two edits cannot overwrite each other."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        wait_for_lock(descriptor)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write to, and rename it to `path` if the block succeeds."""
    # The name is fixed, so that the next write clears what a killed process left.
    staged = path.with_name(f".{zlib.crc32(os.fsencode(path.name)):08x}.part")
    try:
        yield staged
        staged.replace(path)
    finally:
        if os.path.lexists(staged):
            staged.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as staged:
        staged.write_bytes(content)
        sync(staged)


def sync_tree(folder: Path) -> None:
    for path in (*folder.rglob("*"), folder):
        sync(path)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
