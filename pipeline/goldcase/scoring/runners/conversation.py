"""Pick a command's answers out of whatever it prints."""

import time
from contextlib import suppress
from typing import Any

from goldcase.core.cells import as_text
from goldcase.core.errors import RunError
from goldcase.core.json_values import decode
from goldcase.core.names import quote
from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.child import Child
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.predictions import PREDICTIONS

_NO_LIST = ("empty", "failed", "unavailable")
_LOG_KEYS = {"level", "levelname", "severity", "msg"}
_COMMON_WORDS = {"labels", "class", "direct", "score"}  # in other lanes these are as likely noise


class Conversation:
    def __init__(self, child: Child) -> None:
        self.child = child
        self.near_miss: Reply | None = None  # a line that seemed meant as the latest answer
        self._names_cases: bool | None = None
        self._lane = ""  # of the latest answer

    def listen(
        self, asked: list[ReadyCase], seconds: float, *, in_batch: bool = False
    ) -> tuple[ReadyCase, dict[str, Any]] | None:
        deadline = time.monotonic() + seconds
        while (line := self.child.read_line(deadline)) is not None:
            said = _object_in(line)
            is_named = "case_id" in said
            for case in asked if is_named or not (in_batch or self._names_cases) else ():
                if _is_for(said, case) and _is_answer(said, case.lane_like):
                    self.near_miss, self._names_cases = None, is_named
                    self._lane = case.lane_like
                    return case, said
                if _is_for(said, case) and b"{" in line and not said.keys() & _LOG_KEYS:
                    text = quote(line.decode(errors="replace").strip())
                    broken = Reply(error="invalid", detail=f"{text} is not JSON on one line")
                    self.near_miss = Reply(said) if said else broken
            self.child.skip(line)
        return None

    def end(self, *, kindly: bool) -> None:
        """An answer too many, with no case_id, means that others went to the wrong cases."""
        unasked = self.child.close(kindly=kindly)
        answers = (_is_answer(_object_in(line), self._lane) for line in unasked)
        if self._names_cases is False and any(answers):
            raise RunError(
                "it gave more answers than it was asked for, so they cannot be matched to cases",
                "Repeat the case_id in each answer, and print logs to stderr.",
            )


def _object_in(line: bytes) -> dict[str, Any]:
    """From the first brace, since a progress mark without a line end may come before it."""
    with suppress(ValueError):
        return dict(decode(line[line.index(b"{") :].decode()))
    return {}


def _is_for(said: dict[str, Any], case: ReadyCase) -> bool:
    named = as_text(said.get("case_id", case.case_id)), said.get("lane", case.lane)
    return named == (case.case_id, case.lane)


def _is_answer(said: dict[str, Any], lane: str) -> bool:
    """Another lane's key will do: that is an error now, rather than a time-out later."""
    keys = {key for model in PREDICTIONS.values() for key in model.KEYS} - _COMMON_WORDS
    has_key = not keys.union(PREDICTIONS[lane].KEYS if lane else ()).isdisjoint(said)
    if said.keys() & _LOG_KEYS:
        return has_key and "case_id" in said
    is_error = "case_id" in said and bool(said.get("error"))
    return has_key or is_error or said.get("status") in _NO_LIST
