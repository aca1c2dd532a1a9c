"""Put each of some cases to a runner once: from this machine, or from a cluster's workers."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from copy import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from goldcase.core.pools.pool import POLL_SECONDS
from goldcase.lanes.base import ReadyCase
from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.base import Runner
from goldcase.scoring.runners.sources import Sources

if TYPE_CHECKING:
    from goldcase.core.pools.cluster import Cluster

# A task starts the scorer anew, and is asked again if its worker dies.
_MOST_CASES_A_TASK = 100
_TASKS_A_JOB = 4

Record = Callable[[ReadyCase, Reply], None]
Round = Callable[[Runner, Sequence[ReadyCase], int, Record], None]


def ask_here(runner: Runner, cases: Sequence[ReadyCase], jobs: int, record: Record) -> None:
    pending = deque(cases)

    def work() -> None:
        with closing(runner.answer(pending)) as answers:
            for case, reply in answers:
                record(case, reply)

    with ThreadPoolExecutor(jobs) as pool:
        try:
            running = {pool.submit(work) for _ in range(min(jobs, len(cases)))}
            while running:
                ended, running = wait(running, POLL_SECONDS)
                for job in ended:
                    job.result()
        except BaseException:
            pending.clear()
            runner.stop.set()
            raise


def ask_on(
    cluster: Cluster, runner: Runner, cases: Sequence[ReadyCase], jobs: int, record: Record
) -> None:
    size = min(math.ceil(len(cases) / (jobs * _TASKS_A_JOB)) or 1, _MOST_CASES_A_TASK)
    tasks = (cases[start : start + size] for start in range(0, len(cases), size))
    for task in cluster.map(partial(_answer, runner, cluster.folder), tasks, most=jobs):
        runner.sources.merge(task.sources.hashes)
        runner.sources.read |= task.sources.read
        runner.sources.written |= task.sources.written
        runner.transcript.add(task.printed.encode(), task.noise_lines)
        for case, reply in task.replies:
            record(case, reply)


@dataclass(frozen=True)
class _Answers:
    replies: list[tuple[ReadyCase, Reply]]
    sources: Sources
    printed: str
    noise_lines: int


def _answer(original: Runner, run_folder: Path, cases: Sequence[ReadyCase]) -> _Answers:
    runner, pending, replies = copy(original), deque(cases), []
    for answer in runner.answer(pending):
        replies.append(answer)
        if not run_folder.exists():  # it was interrupted, so pay for no more calls
            pending.clear()
    transcript = runner.transcript
    return _Answers(replies, runner.sources, transcript.text(), transcript.noise_lines)
