"""Hold a run to the floors and ceilings of `[[gates]]`."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from goldcase.core.config.scoring import GateConfig
from goldcase.core.names import counted, listing, nearest, quote
from goldcase.core.results import Rows
from goldcase.scoring.metric_intervals import metric_interval
from goldcase.scoring.metrics import Total, total, whole
from goldcase_schemas.lanes import Lane
from goldcase_schemas.metrics import find_metric

_Check = dict[str, Any]


def gate_rows(
    gates: Sequence[GateConfig], lanes: Mapping[str, Lane], scored: Collection[str], scores: Rows
) -> Rows:
    """One row a limit. `passed` is null where the run was not of the gate's lane."""
    rows = []
    for number, gate in enumerate(gates, 1):
        about = {"gate": number} | gate.model_dump(
            include={"lane", "source", "provenance", "diagnostic"}
        )
        for check in _checks(gate, lanes[gate.lane].like, scores):
            if gate.lane not in scored:
                check |= {"value": None, "passed": None, "detail": "this lane was not scored"}
            rows.append(about | check)
    return rows


def _checks(gate: GateConfig, lane_like: str, scores: Rows) -> Iterator[_Check]:
    matching = [
        row
        for row in scores
        if (row["lane"], row["provenance"]) == (gate.lane, gate.provenance)
        and gate.source in (None, row["source"])
    ]
    cases = [row for row in matching if gate.diagnostic or row["status"] == "gate"]
    enough = _check("cases", "min", gate.min_cases, Total(len(cases), None, len(matching), 0))
    if not enough["passed"] and (shadow := len(matching) - len(cases)):
        enough["detail"] = f"only a diagnostic gate counts the {counted(shadow, 'shadow case')}"
    others = {row["provenance"] for row in scores if row["lane"] == gate.lane}
    if others and gate.provenance not in others:
        enough["detail"] = (
            f"the gate's provenance is not that of the cases, {listing(sorted(others))}"
        )
    yield enough
    for bound, limits in (("min", gate.min), ("max", gate.max)):
        for name, limit in limits.items():
            metric = find_metric(lane_like, name)
            check = _check(name, bound, limit, total(metric, cases))
            check["ci_low"], check["ci_high"] = metric_interval(metric, cases)
            if check["value"] is None and metric.label:
                check["detail"] += _likely_label(metric.label, cases)
            if check["passed"] and (
                limit <= 0 if bound == "min" else metric.is_share and limit == 1
            ):
                check["detail"] = "but no value is beyond this limit"
            yield check


def _likely_label(label: str, cases: Rows) -> str:
    known = {at["gold"] for row in cases for at in row["tallies"] or () if at["gold"]}
    match = None if label in known else nearest(label, sorted(known))
    return f". Did you mean {quote(match)}?" if match else ""


def _check(metric: str, bound: str, limit: float, summed: Total) -> _Check:
    value, detail = summed.value, None
    if summed.unreported:
        detail = f"the scorer gave no value for {counted(summed.unreported, 'case')}"
    elif value is None:
        detail = "no case is in its denominator"
    is_within = value is not None and (
        math.isclose(value, limit, rel_tol=1e-12)
        or (value > limit if bound == "min" else value < limit)
    )
    return {
        "metric": metric,
        "bound": bound,
        "limit": whole(limit),
        "value": value,
        "ci_low": None,
        "ci_high": None,
        "denominator": summed.denominator,
        "passed": is_within and not summed.unreported,
        "detail": detail,
    }
