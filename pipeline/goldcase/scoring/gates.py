"""Hold a run to the floors and ceilings of `[[gates]]`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from goldcase.core.config.scoring import GateConfig
from goldcase.core.names import counted, listing, nearest, quote
from goldcase.core.results import Row, Rows
from goldcase.core.statistics import FEWEST_FAMILIES
from goldcase.lanes.base import Lane
from goldcase.lanes.registry import lane_in_run
from goldcase.scoring.calibration.figures import Sample
from goldcase.scoring.intervals import NO_INTERVAL
from goldcase.scoring.metric_intervals import metric_interval
from goldcase.scoring.metrics import Total, total, whole
from goldcase.scoring.slices import Slicer

_Check = dict[str, Any]


def gate_rows(
    gates: Sequence[GateConfig],
    lanes: Mapping[str, Lane[Any]],
    run: Row,
    scores: Rows,
    slicer: Slicer,
) -> Rows:
    """Return a row for each limit of each gate. `passed` is null if its lane was not scored."""
    rows = []
    for number, gate in enumerate(gates, 1):
        about = {"gate": number} | gate.model_dump(
            include={"lane", "source", "provenance", "diagnostic"}
        )
        own = [row for row in scores if row["lane"] == gate.lane]
        about |= {"where": gate.where} if gate.where else {}
        for check in _checks(
            gate, lanes[gate.lane], run, slicer.matching(gate.where, own) if own else []
        ):
            if gate.lane not in run["lanes"]:
                check |= {"value": None, "passed": None, "detail": "this lane was not scored"}
            rows.append(about | check)
    return rows


def _checks(gate: GateConfig, lane: Lane[Any], run: Row, scores: Rows) -> Iterator[_Check]:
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
            # The run knows the scale of a grader, if it had that grader.
            in_run = lane_in_run(run, {"lane": lane.name, "lane_like": lane.like}).metrics
            metric = in_run.get(name) or lane.find_metric(name)
            check = _check(
                name, bound, limit, total(metric, cases), "grader" if metric.is_graded else "scorer"
            )
            check["ci_low"], check["ci_high"] = metric_interval(metric, cases)
            if metric.calibrates and (doubt := _calibration_doubt(metric.calibrates, run, cases)):
                check |= {"passed": False, "detail": doubt}
            if metric.is_graded and name not in in_run and cases:
                check["detail"] = (
                    f"this run lacks the grader; `goldcase score {run['run_id']}` grades it"
                )
            if check["value"] is None and metric.label:
                check["detail"] += _likely_label(metric.label, cases)
            if check["passed"] and (
                limit <= 0 if bound == "min" else metric.is_share and limit == 1
            ):
                check["detail"] = "but no value is beyond this limit"
            yield check


def _calibration_doubt(judge: str, run: Row, cases: Rows) -> str | None:
    sample = Sample.of(judge, cases)
    fix = f"goldcase review --rate {run['run_id']} --grader {judge} --labeller NAME"
    if sample.lacking:
        return f"the sample has {counted(sample.lacking, 'output')} without a rating:  {fix}"
    if cases and not sample.ungraded and sample.figure()[1] == NO_INTERVAL:
        return f"it takes a random sample of {FEWEST_FAMILIES} of its families:  {fix} --sample N"
    return None


def _likely_label(label: str, cases: Rows) -> str:
    known = {tally["gold"] for row in cases for tally in row["tallies"] or () if tally["gold"]}
    match = None if label in known else nearest(label, sorted(known))
    return f". Did you mean {quote(match)}?" if match else ""


def _check(metric: str, bound: str, limit: float, summed: Total, giver: str = "scorer") -> _Check:
    value, detail = summed.value, None
    if summed.unreported:
        detail = f"the {giver} gave no value for {counted(summed.unreported, 'case')}"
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
