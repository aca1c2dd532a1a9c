"""Exchange JSON lines with any command.

A command that answers each line as it comes is asked one case at a time, so that a time-out or a
crash is charged to the right case and no call is paid for twice. One that answers only when its
input ends (it buffers, sorts or batches) is found out by ending its input early, and is then
given batches.
"""

import hashlib
import os
import shlex
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from goldcase.cases.cells import as_text
from goldcase.read.json_values import decode
from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.base import Answered, source_sha256, taken
from goldcase.scoring.runners.child import Child, Silence
from goldcase.scoring.runners.code import CodeRunner, as_argv
from goldcase.scoring.runners.pace import Pace
from goldcase.scoring.scorer import Scorer
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.predictions import PREDICTIONS

_SCRIPTS = ".py .js .mjs .cjs .ts .mts .sh .rb .pl .php .r .lua .jq .awk .go .java .jar".split()
_NO_LIST = ("empty", "failed", "unavailable")


class CommandRunner(CodeRunner):
    def __init__(self, root: Path, scorer: Scorer, cleanup: ExitStack) -> None:
        super().__init__(root, scorer, cleanup)
        command = scorer.config.command or []
        self._argv = as_argv(command)
        self.check_program(self._argv[0])
        self._pace = Pace(scorer.timeout)
        files = list(_named_files(self.folder, command))
        as_typed = hashlib.sha256(shlex.join(self._argv).encode()).hexdigest()
        self.identify(source_sha256(files) if files else as_typed, files)

    def answer(self, pending: deque[ReadyCase]) -> Answered:
        kept: list[Child] = []  # a process that is waiting for its next case
        try:
            while batch := list(islice(taken(pending), self._pace.batch_size)):
                if len(batch) > 1:
                    yield from self._ask_together(batch)
                for case in batch:
                    yield case, self._ask_alone(case, kept)
        finally:
            for child in kept:
                child.close(kindly=True)

    def _ask_together(self, batch: list[ReadyCase]) -> Answered:
        """Leaves in `batch` what it did not answer, since nothing shows which was at fault."""
        child = self.start(self._argv)
        try:
            for case in batch:
                child.send(self.request(case))
            child.end_input()
            with suppress(Silence):
                while batch and (found := self._listen(child, batch, self.scorer.timeout, False)):
                    batch.remove(found[0])
                    yield found[0], Reply(found[1])
        finally:
            child.close(kindly=not batch)

    def _ask_alone(self, case: ReadyCase, kept: list[Child], again: bool = False) -> Reply:
        was_kept = bool(kept)
        child = kept.pop() if kept else self.start(self._argv)
        timeout, asked_at, found = self.scorer.timeout, time.monotonic(), None
        patience = timeout if again else self._pace.patience
        try:
            child.send(self.request(case))
            found = self._listen(child, [case], patience, True)
            if not found and patience < timeout:
                child.end_input()
                found = self._listen(child, [case], timeout - patience, True)
            if not found:
                raise self.timed_out(child)
        except Silence as silence:
            # It may serve one case and leave, or have dropped its work when its input ended.
            is_blameless = silence.exit_code == 0 and (was_kept or self._pace.is_probe(child))
            if again or not is_blameless:
                return silence.reply()
        finally:
            if found and child.takes_input:
                kept.append(child)
            else:
                child.close(kindly=bool(found))
        if not found:
            return self._ask_alone(case, kept, again=True)
        seconds = time.monotonic() - asked_at
        self._pace.note(child, seconds, patience, names_case="case_id" in found[1])
        return Reply(found[1], elapsed_ms=seconds * 1000)

    def _listen(
        self, child: Child, asked: list[ReadyCase], seconds: float, is_alone: bool
    ) -> tuple[ReadyCase, dict[str, Any]] | None:
        deadline = time.monotonic() + seconds
        while (line := child.read_line(deadline)) is not None:
            said = _object_in(line)
            if is_alone or "case_id" in said:
                for case in asked:
                    if _answers(said, case):
                        return case, said
            child.skip(line)
        return None


def _object_in(line: bytes) -> dict[str, Any]:
    """From the first brace, since a progress mark without a line end may come before it."""
    with suppress(ValueError):
        return dict(decode(line[line.index(b"{") :].decode()))
    return {}


def _answers(said: dict[str, Any], case: ReadyCase) -> bool:
    """A log line can be JSON, and can name the case, but it has not the lane's key."""
    is_addressed = "case_id" in said
    if is_addressed and as_text(said["case_id"]) != case.case_id:
        return False
    return said.get("lane", case.lane) == case.lane and (
        PREDICTIONS[case.lane_like].KEY in said
        or said.get("status") in _NO_LIST
        or bool(is_addressed and said.get("error"))
        # The answer of another lane: an error now, rather than a time-out later.
        or any(model.KEY in said for model in PREDICTIONS.values() if is_addressed)
    )


def _named_files(folder: Path, command: str | list[str]) -> Iterator[Path]:
    """The scripts among its words. Other files may be logs or caches, which change as it runs."""
    words = command
    if isinstance(words, str):
        try:
            words = shlex.split(words)
        except ValueError:
            words = []
    for word in words:
        with suppress(OSError):
            path = (folder / word).resolve()
            is_own_program = path.is_relative_to(folder) and os.access(path, os.X_OK)
            if path.is_file() and (path.suffix.lower() in _SCRIPTS or is_own_program):
                yield path
