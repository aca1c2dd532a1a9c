"""Hold a scorer's reply to the contract, before anything of it is stored."""

from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from goldcase.core.names import quote, spelt
from goldcase.lanes.base import Lane, ReadyCase
from goldcase.lanes.grading import Grading
from goldcase.model_output.reply import ReportedFailureError
from goldcase.scoring.calls import ADDRESS, Reply
from goldcase.scoring.forbidden import ForbiddenFields
from goldcase.scoring.predictions import prediction_of
from goldcase.scoring.runners.env_mask import EnvMask

Fault = tuple[str, str]  # a key of ERRORS, and its detail

_LONGEST_DETAIL = 400


def checked(case: ReadyCase, reply: Reply, forbidden: ForbiddenFields, env_mask: EnvMask) -> Reply:
    if reply.error is None:
        prediction = env_mask.in_prediction(reply.prediction, spared=case.text)
        if isinstance(prediction, dict):
            prediction = {key: value for key, value in prediction.items() if key not in ADDRESS}
        prediction, fault = _read(case, prediction)
        # What the case itself holds has passed the scan, and a right answer may have to repeat it.
        prediction, found = forbidden.masked(
            prediction, case.text, case.lane.given_text(prediction), case.expected or ""
        )
        error, detail = fault or _form_fault(case.lane, prediction) or (None, None)
        reply = Reply(
            prediction, error, detail, reply.elapsed_ms, [*reply.forbidden_fields, *found]
        )
    shown = reply.detail and forbidden.scanner.masked(env_mask.in_text(reply.detail))
    return replace(reply, detail=shown and shown[:_LONGEST_DETAIL])


def contract_fault(case: ReadyCase, said: Any) -> Fault | None:
    """Return the kind of error and its detail, or None if `said` is a prediction for the case."""
    prediction, fault = _read(case, said)
    return fault or _form_fault(case.lane, prediction)


def _read(case: ReadyCase, said: Any) -> tuple[Any, Fault | None]:
    try:
        return prediction_of(case, said), None
    except ValueError as error:
        return said, fault_of(error)


def fault_of(error: ValueError) -> Fault:
    """Return the kind and the detail of the error that reading a reply raised."""
    if isinstance(error, ReportedFailureError):
        return "crash", f"the scorer reported {error}"
    return "invalid", str(error)


def _form_fault(lane: Lane[Any], prediction: Any) -> Fault | None:
    key = " or ".join(map(quote, lane.keys))
    if prediction is None:
        return (
            "absent",
            f"the {'grader' if isinstance(lane, Grading) else 'scorer'} returned nothing",
        )
    if not (isinstance(prediction, dict) or lane.takes_any_prediction):
        return "invalid", f"{quote(prediction, 40)} is not an object with {key}"
    said = prediction if isinstance(prediction, dict) else dict.fromkeys(lane.keys, prediction)
    if isinstance(lane, Grading) and said.get("error"):  # its value is then no grade
        return "crash", f"it reported {quote(said['error'], 200)}"
    try:
        lane.parse(prediction)
    except ValidationError as failure:
        first = failure.errors()[0]
    else:
        return None
    if said.keys().isdisjoint(lane.keys) and "status" not in first["loc"]:
        asker = lane.asker if isinstance(lane, Grading) else lane.name
        return "absent", f"the prediction has no {key}, which {asker} needs"
    if first["loc"][:1] == ("value",):
        return "invalid", f"{spelt(first['input'], 40)} is neither a bool nor a finite number"
    place = ".".join(str(part) for part in first["loc"] if "[" not in str(part)) or "it"
    if first["type"] == "missing":
        return "invalid", f"{place} is missing"
    wanted = first["msg"].removeprefix("Value error, ").replace("Input", "it")
    return "invalid", f"{place} is {spelt(first['input'], 40)}, but {wanted}"
