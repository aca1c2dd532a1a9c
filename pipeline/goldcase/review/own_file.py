"""One person's file of JSON lines, to which the app adds a line for each answer."""

import fcntl
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from goldcase.authoring.editor import json_lines
from goldcase.authoring.naming import slug
from goldcase.core.canonical import sha256
from goldcase.core.disk import sync
from goldcase.core.names import fold
from goldcase.core.results import Row, Rows

ENDING = ".review.jsonl"


def file_name(person: str) -> str:
    """Return a name of one's own, so that two people's files never meet in a merge."""
    return f"{slug(person)}-{sha256(fold(person))[:4]}{ENDING}".removeprefix("-")


@dataclass(frozen=True)
class OwnFile:
    path: Path

    def append(self, row: Row) -> None:
        """Return once the line is on disk. After an OSError, the file is as it was."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX)  # a compile reads under a shared lock
            size = _end_last_line(file)
            try:
                left = json_lines([row]).encode()
                while left:
                    left = left[file.write(left) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)
                raise
        if not size:
            sync(self.path.parent)

    def rows(self) -> Rows:
        rows = Rows()
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            with suppress(ValueError, TypeError):
                rows.append(dict(json.loads(line)))
        return rows


def _end_last_line(file: BinaryIO) -> int:
    """End a line that an editor or a power cut left open, and return the file's size."""
    size = file.seek(0, os.SEEK_END)
    is_open = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
    return size + file.write(b"\n") if is_open else size
