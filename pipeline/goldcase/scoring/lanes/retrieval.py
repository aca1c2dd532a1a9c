"""Did the provider find the target?"""

from goldcase.scoring.lanes.base import Marker, Values
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.predictions import Retrieval


def _measure(case: ReadyCase, found: Retrieval | None) -> Values:
    values: Values = {}
    if case.gold_target != "unresolved":
        top = found.refs[:3] if found and case.gold_target != "target_absent" else []
        values["recall_at_3"] = case.gold_target in top
    return values | {
        "empty_rate": not (found.ranking or found.failed) if found else None,
        "failed_rate": found is None or found.failed,
        "attempts": found.attempts if found else None,
        "cost": found.cost if found else None,
        "latency_ms": found.latency_ms if found else None,
    }


def _answer(found: Retrieval) -> str:
    return ", ".join(found.refs) or ("failed" if found.failed else "nobody")


MARKER = Marker[Retrieval](_measure, gold=lambda case: str(case.gold_target), answer=_answer)
