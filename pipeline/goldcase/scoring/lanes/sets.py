"""Did it name the documents that the task needs, and no others?"""

from goldcase.scoring.lanes.base import Marker, Values, names_in
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.predictions import Documents, Sets


def _ids(documents: Documents | None) -> set[str]:
    return set(names_in(document.id for document in documents or ()))


def _gold(case: ReadyCase, tier: str) -> set[str]:
    named = case.gold.get(tier)
    return set(names_in(named if isinstance(named, list) else None))


def _measure(case: ReadyCase, found: Sets | None) -> Values:
    gold, gold_related = _gold(case, "direct"), _gold(case, "related")
    direct, related = (_ids(found.direct), _ids(found.related)) if found else (set(), set())
    is_exact, hits = found is not None and direct == gold, len(direct & gold)

    def share(part: int, whole: int) -> float:
        return part / whole if whole else is_exact

    values: Values = {
        "direct_precision": share(hits, len(direct)),
        "direct_recall": share(hits, len(gold)),
        "direct_f1": share(2 * hits, len(direct) + len(gold)),
        "exact_direct_match": is_exact,
        "any_tier_recall": share(len((direct | related) & gold), len(gold)),
    }
    if gold_related:
        values["related_recall"] = len((direct | related) & gold_related) / len(gold_related)
    return values | {
        "unavailable_rate": found.status == "unavailable" if found else None,
        "truncated_rate": found.status == "truncated" if found else None,
        "tool_calls": found.tool_calls if found else None,
        "latency_ms": found.latency_ms if found else None,
    }


def _listed(ids: set[str]) -> str:
    return ", ".join(sorted(ids)) or "nothing"


def _remark(found: Sets) -> str:
    status = "" if found.status in (None, "ok") else f" ({found.status})"
    return status + (f"; related: {_listed(_ids(found.related))}" if found.related else "")


MARKER = Marker[Sets](
    _measure,
    gold=lambda case: _listed(_gold(case, "direct")),
    answer=lambda found: _listed(_ids(found.direct)),
    remark=_remark,
)
