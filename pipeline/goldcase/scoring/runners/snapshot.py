"""The built-in scorer: the candidates in their frozen order, as the provider gave them."""

from collections import deque
from pathlib import Path

from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.base import Answered, Runner, taken
from goldcase.scoring.selection import ReadyCase


class SnapshotRunner(Runner):
    def __init__(self) -> None:
        super().__init__(Path(__file__).parent)
        self.sources.add([Path(__file__)])

    def answer(self, pending: deque[ReadyCase]) -> Answered:
        for case in taken(pending):
            ranking = [{"candidate_ref": ref} for ref in case.refs]
            status = {"status": case.snapshot_status} if case.lane_like == "retrieval" else {}
            yield case, Reply({"ranking": ranking} | status)
