"""The built-in scorer: the candidates in their frozen order, as the provider gave them."""

from collections import deque
from pathlib import Path

from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.base import Answered, Identity, Runner, source_sha256, taken
from goldcase.scoring.selection import ReadyCase


class SnapshotRunner(Runner):
    def __init__(self) -> None:
        super().__init__()
        self.identity = Identity(source_sha256([Path(__file__)]))

    def answer(self, pending: deque[ReadyCase]) -> Answered:
        for case in taken(pending):
            ranking = [{"candidate_ref": ref} for ref in case.refs]
            status = {"status": case.snapshot_status} if case.lane_like == "retrieval" else {}
            yield case, Reply({"ranking": ranking} | status)
