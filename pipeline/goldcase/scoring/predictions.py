"""Turn what a scorer returned, which may be a vendor's reply, into its lane's prediction."""

import re
from typing import Any

from pydantic import ValidationError

from goldcase.core.results import Row
from goldcase.lanes.base import ReadyCase
from goldcase.lanes.declared import DeclaredLane
from goldcase.lanes.grading import Grading
from goldcase.lanes.measurements import with_measurements
from goldcase.lanes.metrics import MEASUREMENTS
from goldcase.model_output.failures import doubt_about, failure_in
from goldcase.model_output.messages import is_model_output
from goldcase.model_output.reasoning import split_reasoning
from goldcase.model_output.reply import ReportedFailureError, read_reply
from goldcase.model_output.text import decoded

REASONING = "model_reasoning"  # the key under which a prediction keeps a reply's reasoning


def prediction_of(case: ReadyCase, said: Any) -> Any:
    """Return the prediction that `said` amounts to. Calling it on that again changes nothing.

    Raise ReportedFailureError if it says that it failed, and ValueError if it cannot be read.
    """
    lane = case.lane
    if isinstance(lane, Grading):
        return said
    if isinstance(said, dict):
        said = with_measurements(said, lane.keys)
    holder = said if isinstance(said, dict) else {}
    key = next((key for key in lane.keys if holder.get(key) is not None), None)
    inner = decoded(holder[key] if key else said)
    _refuse_failure(case, holder)
    if isinstance(inner, dict) and inner is not said:
        _refuse_failure(case, inner)
    if not _is_a_reply(case, said, key, inner):
        return lane.prepared(case, said)
    if isinstance(lane, DeclaredLane):  # its graders get the reply as it is
        read_reply(inner)
        return said
    reply = read_reply(inner, case.input)
    prediction = lane.from_reply(case, reply)
    if not isinstance(prediction, dict):
        return prediction
    kept = {name: holder[name] for name in holder if name != key and (key or name in MEASUREMENTS)}
    reasoning = {REASONING: reply.reasoning} if reply.reasoning else {}
    return prediction_of(case, kept | prediction | reasoning)


def without_reasoning(prediction: Any) -> Any:
    """Return a prediction as a grader gets it, since reasoning is never graded."""
    if isinstance(prediction, str):
        return split_reasoning(prediction).answer
    if not isinstance(prediction, dict):
        return prediction
    return {key: without_reasoning(part) for key, part in prediction.items() if key != REASONING}


def _refuse_failure(case: ReadyCase, said: Row) -> None:
    lane = case.lane
    measures_status = "status" in lane.prediction.model_fields
    if measures_status and str(said.get("status")).strip().lower() in ("failed", "unavailable"):
        return  # such a lane counts failed searches, and never as right
    spared = [*lane.keys, *(["status"] if measures_status else [])]
    is_empty = not (
        measures_status or any(said.get(key) not in (None, "", []) for key in lane.keys)
    )
    is_doubtful = is_empty and not said.keys().isdisjoint(lane.keys)
    if failure_in(said, spared) or (is_doubtful and doubt_about(said)):
        # Where the gold has such a key, it is a part of the answer.
        spared += [
            key for key in said if re.search(rf'"{re.escape(key)}\\?":', case.expected or "")
        ]
        rest = {key: value for key, value in said.items() if key not in spared}
        if failure := failure_in(rest) or (is_doubtful and doubt_about(rest)):
            raise ReportedFailureError(failure)


def _is_a_reply(case: ReadyCase, said: Any, key: str | None, inner: Any) -> bool:
    """Return whether `inner` is a vendor's reply, and not the lane's own list of objects."""
    if not is_model_output(inner[:1] if isinstance(inner, list) and key else inner):
        return False
    if key is None or isinstance(said[key], str) or isinstance(case.lane, DeclaredLane):
        return True
    try:
        case.lane.parse(said)
    except ValidationError:
        return key != "messages" or isinstance(inner, dict)
    return False
