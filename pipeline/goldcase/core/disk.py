"""Lock or replace a file, and make sure that what was written would survive a power cut."""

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
    """Decode any form of Unicode: UTF-8 with or without its mark, or the UTF-16 of Windows."""
    return data.decode(json.detect_encoding(data))


def try_lock(stream: IO[Any] | int) -> bool:
    """The kernel frees this lock when its holder dies, so there is never a stale one to clear."""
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
    """One edit of its files at a time, since two at once would lose one."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        wait_for_lock(descriptor)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden file to write, which takes the place of `path` once it is whole."""
    # The same name each time, so that the next write clears what a kill left.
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
