"""The built-in scorer: the candidates in their frozen order, as the provider gave them."""

from collections import deque
from pathlib import Path

from goldcase.lanes.base import ReadyCase
from goldcase.lanes.ranked_lists import RankedLane
from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.base import Answered, Runner, taken


class SnapshotRunner(Runner):
    def __init__(self) -> None:
        super().__init__(Path(__file__).parent)
        self.sources.add([Path(__file__)])

    def answer(self, pending: deque[ReadyCase]) -> Answered:
        for case in taken(pending):
            assert isinstance(case.lane, RankedLane)
            yield case, Reply(case.lane.from_snapshot(case))
