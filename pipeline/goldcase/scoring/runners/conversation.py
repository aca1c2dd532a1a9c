"""Pick a command's answers out of whatever it prints."""

import re
import time
from contextlib import suppress
from typing import Any

from goldcase.core.cells import as_text
from goldcase.core.errors import RunError
from goldcase.core.json_values import decode
from goldcase.core.names import quote
from goldcase.lanes.base import Lane, ReadyCase
from goldcase.lanes.grading import Grading
from goldcase.lanes.providing import Providing
from goldcase.lanes.registry import LANES, UNASSIGNED
from goldcase.model_output.failures import failure_in
from goldcase.model_output.messages import is_model_output
from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.child import Child

_NO_LIST = ("empty", "failed", "unavailable")
_BARE_GRADE = re.compile(rb"\s*(true|false|-?[0-9][0-9.e+-]*)\s*", re.IGNORECASE)
_BARE_LIST = re.compile(rb'\s*\[\s*[{"\]]')  # and not a log line such as [1] started
_KEYS_OF_ANY_LANE = {
    key for lane in LANES.values() if not lane.has_common_keys for key in lane.keys
}
_LOG_KEYS = {"level", "levelname", "severity", "msg"}


class Conversation:
    def __init__(self, child: Child) -> None:
        self.child = child
        self.near_miss: Reply | None = None  # a line that seemed meant as the latest answer
        self._names_cases: bool | None = None
        self._lane: Lane[Any] = UNASSIGNED  # of the latest answer
        self._answered: set[str] = set()

    def listen(
        self, asked: list[ReadyCase], seconds: float, *, in_batch: bool = False
    ) -> tuple[ReadyCase, dict[str, Any]] | None:
        deadline = time.monotonic() + seconds
        while (line := self.child.read_line(deadline)) is not None:
            said = _object_in(line, asked[0].lane)
            is_named = "case_id" in said
            for case in asked if is_named or not (in_batch or self._names_cases) else ():
                if _is_for(said, case) and _is_answer(said, case.lane):
                    self.near_miss, self._names_cases = None, is_named
                    self._lane = case.lane
                    if not failure_in(said):
                        self._answered.add(case.case_id)
                    return case, said
                if _is_for(said, case) and b"{" in line and not said.keys() & _LOG_KEYS:
                    text = quote(line.decode(errors="replace").strip())
                    broken = Reply(error="invalid", detail=f"{text} is not JSON on one line")
                    self.near_miss = Reply(said) if said else broken
            self._refuse_a_late_failure(said)
            self.child.skip(line)
        return None

    def end(self, *, kindly: bool) -> None:
        """End the command. Raise RunError if a surplus answer shows that others were mismatched."""
        unasked = self.child.close(kindly=kindly)
        objects = [_object_in(line, self._lane) for line in unasked]
        for said in objects:
            self._refuse_a_late_failure(said)
        answers = (_is_answer(said, self._lane) for said in objects)
        if self._names_cases is False and any(answers):
            raise RunError(
                "it gave more answers than it was asked for, so they cannot be matched to cases",
                "Repeat the case_id in each answer, and print logs to stderr.",
            )

    def _refuse_a_late_failure(self, said: dict[str, Any]) -> None:
        case_id = as_text(said.get("case_id"))
        if case_id in self._answered and not said.keys() & _LOG_KEYS and failure_in(said):
            raise RunError(
                f"it answered {quote(case_id)}, and then reported that the case had failed",
                "Print one line for each case, and print logs to stderr.",
            )


def _object_in(line: bytes, lane: Lane[Any]) -> dict[str, Any]:
    """Return a line's JSON object. A progress mark without a line end may come before it."""
    with suppress(ValueError):
        if isinstance(lane, Grading) and lane.takes_any_prediction and _BARE_GRADE.fullmatch(line):
            return {"value": decode(line.decode().strip().lower())}
        if isinstance(lane, Providing) and _BARE_LIST.match(line):
            return {"candidates": decode(line.decode())}
        return dict(decode(line[line.index(b"{") :].decode()))
    return {}


def _is_for(said: dict[str, Any], case: ReadyCase) -> bool:
    named = as_text(said.get("case_id", case.case_id)), said.get("lane", case.lane.name)
    return named == (case.case_id, case.lane.name)


def _is_answer(said: dict[str, Any], lane: Lane[Any]) -> bool:
    """Return whether a line is an answer. Another lane's key gives an error now, not a time-out."""
    has_key = not _KEYS_OF_ANY_LANE.union(lane.keys).isdisjoint(said)
    if said.keys() & _LOG_KEYS - set(lane.keys):
        return has_key and "case_id" in said
    names_its_case = "case_id" in said and bool(
        lane.takes_any_prediction or failure_in(said) or is_model_output(said)
    )
    return has_key or names_its_case or said.get("status") in _NO_LIST
