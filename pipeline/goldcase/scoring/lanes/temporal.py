"""Is the stated role still the current one?"""

import re
from datetime import timedelta
from typing import Any

from goldcase.core.canonical import verbatim
from goldcase.core.names import fold
from goldcase.scoring.lanes.base import Marker, Values
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.fields import ROLE_KEYS
from goldcase_schemas.predictions import Temporal


def _measure(case: ReadyCase, stated: Temporal | None) -> Values:
    gold = case.gold["current_role"]
    values: Values = {
        "current_role_accuracy": stated is not None and _is_same_role(gold, stated.current_role),
        "source_age_days": _age_in_days(case, stated) if stated else None,
    }
    if case.gold.get("conflict") is True:
        values["conflict_disclosure"] = bool(stated and stated.conflict_disclosed)
    return values


def _is_same_role(gold: Any, stated: Any) -> bool:
    parts = [part for part in ROLE_KEYS if isinstance(gold, dict) and part in gold]
    if parts and isinstance(stated, dict):
        return all(_normal(gold[part]) == _normal(stated.get(part)) for part in parts)
    return _normal(_described(gold)) == _normal(_described(stated))


def _described(role: Any) -> str:
    if isinstance(role, dict) and role.keys() & ROLE_KEYS:
        return ", ".join(_text(role[part]) for part in ROLE_KEYS if role.get(part) is not None)
    return _text(role)


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else verbatim(value)


def _normal(value: Any) -> str:
    """Other punctuation can matter: a C++ lead is no C lead."""
    return re.sub(r"[\s.,、。]+", "", fold(_text(value)))


def _age_in_days(case: ReadyCase, stated: Temporal) -> float | None:
    seen = stated.source_observed_at
    if seen is None or case.as_of is None:
        return None
    return (case.as_of - seen.replace(tzinfo=seen.tzinfo or case.zone)) / timedelta(days=1)


MARKER = Marker[Temporal](
    _measure,
    gold=lambda case: _described(case.gold["current_role"]),
    answer=lambda stated: _described(stated.current_role) or "unknown",
)
