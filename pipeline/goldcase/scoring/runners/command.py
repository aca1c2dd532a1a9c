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
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.base import Answered, Identity, Scratch, taken
from goldcase.scoring.runners.child import Silence
from goldcase.scoring.runners.code import CodeRunner, as_argv
from goldcase.scoring.runners.conversation import Conversation
from goldcase.scoring.runners.pace import Pace
from goldcase.scoring.scorer import Scorer
from goldcase.scoring.selection import ReadyCase

_SCRIPTS = ".py .js .mjs .cjs .ts .mts .sh .rb .pl .php .r .lua .jq .awk .go .java .jar".split()


class CommandRunner(CodeRunner):
    def __init__(self, root: Path, scorer: Scorer, scratch: Scratch) -> None:
        super().__init__(root, scorer, scratch)
        command = scorer.config.command or []
        self._argv = as_argv(command)
        self.check_program(self._argv[0])
        self._pace = Pace(scorer.timeout, scorer.jobs)
        fix = "Name it by its path from the workspace."
        self.add_sources(_named_files(self.folder, command), fix)

    def identity(self) -> Identity:
        identity = super().identity()
        as_typed = hashlib.sha256(shlex.join(self._argv).encode()).hexdigest()
        return identity if self.sources.hashes else replace(identity, source_sha256=as_typed)

    def answer(self, pending: deque[ReadyCase]) -> Answered:
        kept: list[Conversation] = []  # one that is waiting for its next case
        try:
            while batch := list(islice(taken(pending), self._pace.batch_size)):
                if len(batch) > 1:
                    yield from self._ask_together(batch)
                for case in batch:
                    yield case, self._ask_alone(case, kept)
        finally:
            for talk in kept:
                talk.end(kindly=True)

    def _converse(self) -> Conversation:
        self.sources.add(self.sources.files)
        return Conversation(self.start(self._argv))

    def _ask_together(self, batch: list[ReadyCase]) -> Answered:
        """Leaves in `batch` what it did not answer, since nothing shows which was at fault."""
        talk = self._converse()
        try:
            for case in batch:
                talk.child.send(self.request(case))
            talk.child.end_input()
            with suppress(Silence):
                while batch and (found := talk.listen(batch, self.scorer.timeout, in_batch=True)):
                    batch.remove(found[0])
                    yield found[0], Reply(found[1])
        finally:
            talk.end(kindly=not batch)

    def _ask_alone(self, case: ReadyCase, kept: list[Conversation], again: bool = False) -> Reply:
        was_kept = bool(kept)
        talk = kept.pop() if kept else self._converse()
        child, timeout, asked_at, found = talk.child, self.scorer.timeout, time.monotonic(), None
        patience = timeout if again else self._pace.patience
        try:
            child.send(self.request(case))
            found = talk.listen([case], patience)
            if not found and patience < timeout:
                child.end_input()
                found = talk.listen([case], timeout - patience)
            if not found:
                raise self.timed_out(child)
        except Silence as silence:
            if silence.exit_code == 0 and talk.near_miss:
                return talk.near_miss
            # It may serve one case and leave, or have dropped its work when its input ended.
            if again or silence.exit_code != 0 or not (was_kept or self._pace.may_retry(child)):
                return silence.reply()
        finally:
            if found and child.takes_input:
                kept.append(talk)
            else:
                talk.end(kindly=bool(found))
        if not found:
            return self._ask_alone(case, kept, again=True)
        seconds = time.monotonic() - asked_at
        self._pace.note(child, seconds, patience, names_case="case_id" in found[1])
        return Reply(found[1], elapsed_ms=seconds * 1000)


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
