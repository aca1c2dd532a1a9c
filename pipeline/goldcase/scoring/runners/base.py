"""What every runner offers."""

import tempfile
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldcase.lanes.base import ReadyCase
from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.env_mask import EnvMask
from goldcase.scoring.runners.sources import Sources
from goldcase.scoring.runners.transcript import Transcript


class Scratch(ExitStack):
    inside: Path | None = None  # where a cluster's workers can see them

    def folder(self, prefix: str) -> Path:
        made = tempfile.TemporaryDirectory(prefix=prefix, dir=self.inside)
        return Path(self.enter_context(made)).resolve()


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
        self.journal_path: Path | None = None  # where a scorer notes the files that it writes

    def __getstate__(self) -> dict[str, Any]:
        """Return the state of a copy, which has a transcript and sources of its own."""
        return vars(self) | {"transcript": None, "stop": None, "sources": deepcopy(self.sources)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, transcript=Transcript(), stop=threading.Event())

    @property
    def env_mask(self) -> EnvMask:
        """Return the mask of secrets. It is made on use, so that none is sent to a cluster."""
        return EnvMask({}, {})

    def identity(self) -> Identity:
        return Identity(self.sources.sha256)

    def answers_again(self, case: ReadyCase, repeat: int) -> bool:
        """Return whether it has an answer for this repeat of the case, counted from 0."""
        return True

    @abstractmethod
    def answer(self, pending: deque[ReadyCase]) -> Answered:
        """Take cases until none is left, and reply once to each. Each job calls this once."""


def taken(pending: deque[ReadyCase]) -> Iterator[ReadyCase]:
    with suppress(IndexError):  # other jobs take from it too
        while True:
            yield pending.popleft()
