"""The `temporal` lane, which tests whether the role that was stated is the current one."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import BeforeValidator

from goldcase.core.canonical import verbatim
from goldcase.core.cells import missing_kind
from goldcase.core.names import fold
from goldcase.lanes.base import Lane, ReadyCase, Values
from goldcase.lanes.gold import NONE, GoldField, refuse_other_keys
from goldcase.lanes.metrics import Metric, by_name
from goldcase.lanes.predictions import Prediction

_ROLE_KEYS = ("company", "title")


def _iso_time(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    try:
        return datetime.fromisoformat(given.strip())
    except ValueError:
        raise ValueError("it should be an ISO 8601 date or time") from None


def _check_role(role: Any, _: Mapping[str, Any]) -> None:
    if isinstance(role, dict) and role.keys() & _ROLE_KEYS:
        refuse_other_keys(role, _ROLE_KEYS, "the role")
    if isinstance(role, dict) and all(missing_kind("", part) for part in role.values()):
        raise ValueError("the role has neither a company nor a title")


class Temporal(Prediction):
    current_role: dict[str, Any] | str | None
    source_observed_at: Annotated[datetime, BeforeValidator(_iso_time)] | None = None
    conflict_disclosed: bool | None = None


class TemporalLane(Lane[Temporal]):
    name = "temporal"
    question = "Is the stated role still the current one?"
    requires = ("expected.current_role", "valid_until")
    gold = (
        GoldField(
            "expected.current_role",
            "any",
            "the company and title that hold today",
            check=_check_role,
            parts={key: f"The {key} that holds today, or {NONE}." for key in _ROLE_KEYS},
            example='{company: "...", title: "..."}',
            needs="a current role",
            effort=4,
        ),
        GoldField("expected.conflict", "flag", "whether the sources conflict"),
    )
    claim_scope = "current_role"
    expires = True
    is_always_listed = True
    prediction = Temporal
    keys = ("current_role",)
    instruction = "State the current role."
    reply_form = '{"current_role": {"company": ..., "title": ...}}'
    metrics = by_name(
        Metric(
            "current_role_accuracy",
            "rate",
            "all cases",
            "1 if the `company` and `title` that the gold has both match",
            decides=True,
        ),
        Metric(
            "source_age_days",
            "median",
            "cases that report `source_observed_at`",
            "days from then to the window's end, or without one to the case's `observed_at`",
            lower_is_better=True,
            is_measurement=True,
        ),
        Metric(
            "conflict_disclosure",
            "rate",
            "cases whose `expected.conflict` is true",
            "1 if `conflict_disclosed` is true",
            decides=True,
            needs="conflict_disclosed",
        ),
    )

    def measure(self, case: ReadyCase, prediction: Temporal | None) -> Values:
        gold = case.gold["current_role"]
        values: Values = {
            "current_role_accuracy": prediction is not None
            and _is_same_role(gold, prediction.current_role),
            "source_age_days": _age_in_days(case, prediction) if prediction else None,
        }
        if case.gold.get("conflict") is True:
            values["conflict_disclosure"] = bool(prediction and prediction.conflict_disclosed)
        return values

    def show_gold(self, case: ReadyCase) -> str:
        return _described(case.gold["current_role"])

    def show_answer(self, case: ReadyCase, prediction: Temporal) -> str:
        return _described(prediction.current_role) or "unknown"


def _is_same_role(gold: Any, stated: Any) -> bool:
    parts = [part for part in _ROLE_KEYS if isinstance(gold, dict) and part in gold]
    if parts and isinstance(stated, dict):
        return all(_normal(gold[part]) == _normal(stated.get(part)) for part in parts)
    return _normal(_described(gold)) == _normal(_described(stated))


def _described(role: Any) -> str:
    if isinstance(role, dict) and role.keys() & _ROLE_KEYS:
        return ", ".join(_text(role[part]) for part in _ROLE_KEYS if role.get(part) is not None)
    return _text(role)


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else verbatim(value)


def _normal(value: Any) -> str:
    """Return the text without case, spaces, stops or commas. The + of C++ must stay."""
    return re.sub(r"[\s.,、。]+", "", fold(_text(value)))


def _age_in_days(case: ReadyCase, stated: Temporal) -> float | None:
    seen = stated.source_observed_at
    if seen is None or case.as_of is None:
        return None
    return (case.as_of - seen.replace(tzinfo=seen.tzinfo or case.zone)) / timedelta(days=1)
