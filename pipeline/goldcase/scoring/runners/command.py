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

from goldcase.lanes.base import ReadyCase
from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.base import Answered, Identity, Scratch, taken
from goldcase.scoring.runners.child import Silence
from goldcase.scoring.runners.code import CodeRunner, as_argv
from goldcase.scoring.runners.conversation import Conversation
from goldcase.scoring.runners.pace import Pace
from goldcase.scoring.scorer import Scorer

SCRIPT_SUFFIXES = (
    ".py .js .mjs .cjs .ts .mts .sh .rb .pl .php .r .lua .jq .awk .go .java .jar".split()
)


class CommandRunner(CodeRunner):
    def __init__(self, root: Path, scorer: Scorer, scratch: Scratch) -> None:
        super().__init__(root, scorer, scratch)
        command = scorer.config.command or []
        self._argv = as_argv(command)
        self.check_program(self._argv[0])
        self._pace = Pace(scorer.timeout, scorer.jobs)
        fix = "Name it by its path from the workspace."
        self.add_sources(_script_files(self.folder, command), fix)

    def identity(self) -> Identity:
        identity = super().identity()
        as_typed = hashlib.sha256(shlex.join(self._argv).encode()).hexdigest()
        return identity if self.sources.hashes else replace(identity, source_sha256=as_typed)

    def answer(self, pending: deque[ReadyCase]) -> Answered:
        idle: list[Conversation] = []  # at most one, waiting for its next case
        try:
            while batch := list(islice(taken(pending), self._pace.batch_size)):
                if len(batch) > 1:
                    yield from self._ask_batch(batch)
                for case in batch:
                    yield case, self._ask_one(case, idle)
        finally:
            for conversation in idle:
                conversation.end(kindly=True)

    def _start_conversation(self) -> Conversation:
        self.sources.add(self.sources.files)
        return Conversation(self.start(self._argv))

    def _ask_batch(self, batch: list[ReadyCase]) -> Answered:
        """Send a batch to one process, and yield its answers.

        Unanswered cases stay in `batch` to be asked singly, since nothing shows which was at fault.
        """
        conversation = self._start_conversation()
        try:
            for case in batch:
                conversation.child.send(self.request(case))
            conversation.child.end_input()
            with suppress(Silence):
                while batch and (
                    answer := conversation.listen(batch, self.scorer.timeout, in_batch=True)
                ):
                    batch.remove(answer[0])
                    yield answer[0], Reply(answer[1])
        finally:
            conversation.end(kindly=not batch)

    def _ask_one(self, case: ReadyCase, idle: list[Conversation], is_retry: bool = False) -> Reply:
        is_reused = bool(idle)
        conversation = idle.pop() if idle else self._start_conversation()
        child, timeout, asked_at, answer = (
            conversation.child,
            self.scorer.timeout,
            time.monotonic(),
            None,
        )
        wait_seconds = timeout if is_retry else self._pace.wait_seconds
        try:
            child.send(self.request(case))
            answer = conversation.listen([case], wait_seconds)
            if not answer and wait_seconds < timeout:
                child.end_input()
                answer = conversation.listen([case], timeout - wait_seconds)
            if not answer:
                raise self.timed_out(child)
        except Silence as silence:
            if silence.exit_code == 0 and conversation.near_miss:
                return conversation.near_miss
            # It may serve one case and leave, or have dropped its work when its input ended.
            if is_retry or silence.exit_code != 0 or not (is_reused or self._pace.may_retry(child)):
                return silence.reply()
        finally:
            if answer and child.takes_input:
                idle.append(conversation)
            else:
                conversation.end(kindly=bool(answer))
        if not answer:
            return self._ask_one(case, idle, is_retry=True)
        seconds = time.monotonic() - asked_at
        self._pace.record_answer(child, seconds, wait_seconds, names_case="case_id" in answer[1])
        return Reply(answer[1], elapsed_ms=seconds * 1000)


def _script_files(folder: Path, command: str | list[str]) -> Iterator[Path]:
    """Yield the scripts that a command names.

    Other files that it names may be logs or caches, which change as it runs.
    """
    words = command
    if isinstance(words, str):
        try:
            words = shlex.split(words)
        except ValueError:
            words = []
    for word in words:
        with suppress(OSError):
            path = (folder / word).resolve()
            is_local_program = path.is_relative_to(folder) and os.access(path, os.X_OK)
            if path.is_file() and (path.suffix.lower() in SCRIPT_SUFFIXES or is_local_program):
                yield path
