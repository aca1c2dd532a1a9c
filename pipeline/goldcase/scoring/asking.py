"""Put every case to a runner, in parallel, writing each reply down as it comes."""

import threading
from collections.abc import Sequence
from functools import partial

from goldcase.core.names import counted
from goldcase.core.progress import Progress
from goldcase.core.results import Row, Rows
from goldcase.lanes.base import ReadyCase
from goldcase.scoring.calls import CallKey, Reply, call_key
from goldcase.scoring.forbidden import ForbiddenFields
from goldcase.scoring.parallel_calls import Round
from goldcase.scoring.replies import checked
from goldcase.scoring.runners.base import Runner
from goldcase.scoring.scorer import Scorer
from goldcase.store.journal import Journal

Asked = list[tuple[ReadyCase, list[Reply]]]


def journalled(entries: Rows, *, of_judge: bool = False) -> dict[CallKey, Reply]:
    own = (entry for entry in entries if entry.get("of_judge", False) == of_judge)
    return {tuple(entry["call"]): Reply(**entry["reply"]) for entry in own}


def due(
    scorer: Scorer, cases: Sequence[ReadyCase], replies: dict[CallKey, Reply], repeat: int
) -> list[ReadyCase]:
    """Return the cases left to ask. A deterministic scorer is not asked again where it failed."""

    def failed(case: ReadyCase) -> bool:
        first = replies.get(call_key(case, 0))
        return bool(scorer.config.deterministic and first and first.error)

    return [case for case in cases if call_key(case, repeat) not in replies and not failed(case)]


def ask(
    scorer: Scorer,
    runner: Runner,
    cases: Sequence[ReadyCase],
    journal: Journal,
    forbidden: ForbiddenFields,
    progress: Progress,
    round_: Round,
) -> Asked:
    replies = journalled(journal.entries, of_judge=scorer.is_grader)
    wanted = {call_key(case, repeat) for case in cases for repeat in range(scorer.repeats)}
    replies = {key: reply for key, reply in replies.items() if key in wanted}
    errors = sum(reply.error is not None for reply in replies.values())
    lock, env_mask = threading.Lock(), runner.env_mask
    known_sources, known_files = len(runner.sources.hashes), 0

    def record(repeat: int, case: ReadyCase, reply: Reply) -> None:
        nonlocal errors, known_sources, known_files
        key, reply = call_key(case, repeat), checked(case, reply, forbidden, env_mask)
        with lock:
            entry: Row = {"call": key, "reply": vars(reply)}
            if scorer.is_grader:
                entry |= {"of_judge": True}
                if len(files := runner.sources.all_files()) > known_files:
                    entry["read"], known_files = {scorer.name: files}, len(files)
            elif len(runner.sources.hashes) > known_sources:  # it imported more to answer this
                entry["sources"] = sources = runner.sources.hashes.copy()
                known_sources = len(sources)
            if scorer.runs_code:
                journal.append(entry)
            replies[key] = reply
            errors += reply.error is not None
            spared = errors * (scorer.repeats - 1) if scorer.config.deterministic else 0
            calls = max(len(replies), len(cases) * scorer.repeats - spared)
            done = f"{len(replies):,} of {calls:,} calls"
            progress(f"{scorer.name}: {done}, {counted(errors, 'error')}")

    # Each round starts new processes, so that a cache or a hash seed cannot hide a difference.
    for repeat in range(scorer.repeats):
        left = [
            case
            for case in due(scorer, cases, replies, repeat)
            if runner.answers_again(case, repeat)
        ]
        round_(runner, left, scorer.jobs, partial(record, repeat))
    keys = ((case, [call_key(case, n) for n in range(scorer.repeats)]) for case in cases)
    return [(case, [replies[key] for key in calls if key in replies]) for case, calls in keys]
