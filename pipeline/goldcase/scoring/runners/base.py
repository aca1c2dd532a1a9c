"""What every runner offers."""

import hashlib
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from goldcase.read.files import sha256_of
from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.transcript import Transcript
from goldcase.scoring.selection import ReadyCase

Answered = Generator[tuple[ReadyCase, Reply], None, None]


@dataclass(frozen=True)
class Identity:
    source_sha256: str
    revision: str | None = None
    dirty: bool | None = None  # whether the source differs from that revision


class Runner(ABC):
    identity: Identity

    def __init__(self) -> None:
        self.transcript = Transcript()
        self.stop = threading.Event()
        self.warnings: list[str] = []

    @abstractmethod
    def answer(self, pending: deque[ReadyCase]) -> Answered:
        """Take cases until none is left, and reply once to each. Each job calls this once."""


def taken(pending: deque[ReadyCase]) -> Iterator[ReadyCase]:
    with suppress(IndexError):  # other jobs take from it too
        while True:
            yield pending.popleft()


def source_sha256(files: Iterable[Path]) -> str:
    """One file's own hash; for several, the hash of their sorted hashes, one a line."""
    hashes = sorted(map(sha256_of, set(files)))
    lines = "".join(f"{digest}\n" for digest in hashes)
    return hashes[0] if len(hashes) == 1 else hashlib.sha256(lines.encode()).hexdigest()
