"""Give the predictions of a stored run again, without calling its scorer."""

import json
from collections import deque
from collections.abc import Sequence
from functools import partial

from goldcase.core.results import Row
from goldcase.lanes.base import ReadyCase
from goldcase.scoring.calls import Reply
from goldcase.scoring.replies import contract_fault
from goldcase.scoring.runners.base import Answered, Identity, Runner, taken
from goldcase.store.runs import StoredRun


class StoredRunner(Runner):
    def __init__(self, run: StoredRun, cases: Sequence[ReadyCase]) -> None:
        super().__init__(run.folder)
        self._record = run.record
        rows = {(row["lane"], row["case_id"]): row for row in run.scores()}
        self._replies = {
            (case.lane.name, case.case_id): deque(
                self._stored_replies(case, rows.get((case.lane.name, case.case_id)))
            )
            for case in cases
        }

    def identity(self) -> Identity:
        return Identity(*(self._record[key] for key in ("source_sha256", "revision", "dirty")))

    def answers_again(self, case: ReadyCase, repeat: int) -> bool:
        return bool(self._replies[case.lane.name, case.case_id])

    def answer(self, pending: deque[ReadyCase]) -> Answered:
        return (
            (case, self._replies[case.lane.name, case.case_id].popleft()) for case in taken(pending)
        )

    def _stored_replies(self, case: ReadyCase, row: Row | None) -> list[Reply]:
        """Return a reply for each call that the run made. The first stays first."""
        run = f"run {self._record['run_id']}"
        if row is None:
            return [Reply(error="absent", detail=f"{run} did not have this case")]
        if row["input_sha256"] != case.input_sha256:
            return [Reply(error="stale", detail=f"{run} had another input for this case")]
        first, *others = (
            json.loads(text or "null") for text in (row["prediction"], *row["other_predictions"])
        )
        reply = partial(
            Reply, elapsed_ms=row["elapsed_ms"], forbidden_fields=row["forbidden_fields"]
        )
        answers = [reply(other) for other in others if not contract_fault(case, other)]
        failed = row["failed_calls"]
        if contract_fault(case, first):
            # Without a stored error, the lane has changed since, and checking the reply says how.
            return [reply(first, row["error"], row["detail"])] * max(failed, 1) + answers
        copies = max(1, row["calls"] - failed - len(answers))
        return (
            [reply(first)] * copies + answers + [reply(None, row["error"], row["detail"])] * failed
        )
