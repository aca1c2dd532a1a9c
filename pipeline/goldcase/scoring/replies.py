"""Hold a scorer's reply to the contract, before anything of it is stored."""

from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from goldcase.core.names import quote, spelt
from goldcase.scoring.calls import ADDRESS, Reply
from goldcase.scoring.forbidden import ForbiddenFields
from goldcase.scoring.runners.env_mask import EnvMask
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.predictions import JUDGING, PREDICTIONS

_LONGEST_DETAIL = 400


def checked(case: ReadyCase, reply: Reply, forbidden: ForbiddenFields, env_mask: EnvMask) -> Reply:
    if reply.error is None:
        prediction = env_mask.in_prediction(reply.prediction, spared=case.text)
        if isinstance(prediction, dict):
            prediction = {key: value for key, value in prediction.items() if key not in ADDRESS}
        # What the case itself holds has passed the scan, and a right answer may have to repeat it.
        prediction, found = forbidden.masked(prediction, spared=case.text)
        error, detail = _fault(case, prediction) or (None, None)
        reply = Reply(prediction, error, detail, reply.elapsed_ms, found)
    shown = reply.detail and forbidden.scanner.masked(env_mask.in_text(reply.detail))
    return replace(reply, detail=shown and shown[:_LONGEST_DETAIL])


def _fault(case: ReadyCase, prediction: Any) -> tuple[str, str] | None:
    model = PREDICTIONS[case.lane_like]
    key = " or ".join(map(quote, model.KEYS))
    asker = "a judge" if case.lane_like == JUDGING else case.lane
    if prediction is None:
        return "absent", "the scorer returned nothing"
    if not isinstance(prediction, dict):
        return "invalid", f"{quote(prediction, 40)} is not an object with {key}"
    if case.lane_like == JUDGING and prediction.get("error"):  # its score is then no grade
        return "crash", f"it reported {quote(prediction['error'], 200)}"
    try:
        model.model_validate(prediction)
    except ValidationError as failure:
        first = failure.errors()[0]
    else:
        return None
    if all(prediction.get(name) is None for name in model.KEYS) and prediction.get("error"):
        return "crash", f"the scorer reported {quote(prediction['error'], 200)}"
    if prediction.keys().isdisjoint(model.KEYS) and "status" not in first["loc"]:
        return "absent", f"the prediction has no {key}, which {asker} needs"
    place = ".".join(str(part) for part in first["loc"] if "[" not in str(part)) or "it"
    if first["type"] == "missing":
        return "invalid", f"{place} is missing"
    wanted = first["msg"].removeprefix("Value error, ").replace("Input", "it")
    return "invalid", f"{place} is {spelt(first['input'], 40)}, but {wanted}"
