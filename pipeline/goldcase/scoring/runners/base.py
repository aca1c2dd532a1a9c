"""What every runner offers."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.sources import Sources
from goldcase.scoring.runners.transcript import Transcript
from goldcase.scoring.selection import ReadyCase

Answered = Generator[tuple[ReadyCase, Reply], None, None]


@dataclass(frozen=True)
class Identity:
    source_sha256: str
    revision: str | None = None
    dirty: bool | None = None  # whether the source, or any tracked file, differs from it


class Runner(ABC):
    def __init__(self, home: Path) -> None:
        self.sources = Sources(home)
        self.transcript = Transcript()
        self.stop = threading.Event()
        self.warnings: list[str] = []

    def identity(self) -> Identity:
        return Identity(self.sources.sha256)

    @abstractmethod
    def answer(self, pending: deque[ReadyCase]) -> Answered:
        """Take cases until none is left, and reply once to each. Each job calls this once."""


def taken(pending: deque[ReadyCase]) -> Iterator[ReadyCase]:
    with suppress(IndexError):  # other jobs take from it too
        while True:
            yield pending.popleft()
