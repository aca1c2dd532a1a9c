"""One question to a scorer, and what came back."""

from dataclasses import dataclass, field
from typing import Any

from goldcase.lanes.base import ReadyCase

# Lane, case, the input's hash, and which time of asking.
CallKey = tuple[str, str, str, int]
# A command or a saved line may echo these. They say which case it answers, and nothing else.
ADDRESS = ("case_id", "lane", "input_sha256")


def call_key(case: ReadyCase, repeat: int) -> CallKey:
    return case.lane.name, case.case_id, case.input_sha256, repeat


@dataclass(frozen=True)
class Reply:
    """A prediction, or else an `error` (a key of ERRORS) and its `detail`."""

    prediction: Any = None
    error: str | None = None
    detail: str | None = None
    elapsed_ms: float | None = None
    forbidden_fields: list[str] = field(default_factory=list)
