"""Add per-case values up, within one lane and one provenance."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from goldcase.core.results import Row, Rows
from goldcase.lanes.base import Lane
from goldcase.lanes.metrics import STABILITY, Metric
from goldcase.lanes.registry import FIELDS, lane_in_run
from goldcase.scoring.calibration.figures import Sample, rated_in
from goldcase.scoring.label_metrics import pool_for
from goldcase.scoring.metric_intervals import metric_interval

_COUNTS = ("tp", "fp", "fn", "cases")


@dataclass(frozen=True)
class Total:
    value: float | None
    numerator: float | None
    denominator: int
    unreported: int  # cases that the metric is about, but for which its value is not known


def total(metric: Metric, scores: Rows) -> Total:
    if metric.calibrates:
        sample = Sample.of(metric.calibrates, scores)
        return Total(sample.figure()[0], None, len(scores), sample.lacking + sample.ungraded)
    if metric.kind == "pooled":
        pool = pool_for(metric, scores)
        return Total(pool.value(metric), None, pool.cases, pool.cases - len(pool.known))
    values = [row["metrics"][metric.name] for row in scores if metric.name in row["metrics"]]
    known = [value for value in values if value is not None]
    unreported = len(values) - len(known)
    denominator = len(values) if metric.kind in ("rate", "count") else len(known)
    if not known:
        return Total(None, None, denominator, unreported)
    if metric.kind == "median":
        return Total(statistics.median(known), None, denominator, unreported)
    numerator = whole(math.fsum(known))
    value = numerator if metric.kind == "count" else numerator / denominator
    return Total(value, numerator, denominator, unreported)


def whole(number: float) -> float:
    """Counts print as 3, not 3.0. Only repeats that disagree leave a fraction."""
    return int(number) if number == int(number) and abs(number) < 2**53 else number


def grouped(scores: Rows) -> Iterator[tuple[dict[str, Any], Rows]]:
    """Yield each lane and provenance, real cases first. No figure blends two of these."""
    groups: dict[str, dict[str, Rows]] = defaultdict(lambda: defaultdict(list))
    for row in scores:
        groups[row["lane"]][row["provenance"]].append(row)
    for lane, by_provenance in groups.items():
        for provenance in sorted(by_provenance, key=FIELDS["provenance"].choices.index):
            yield {"lane": lane, "provenance": provenance}, by_provenance[provenance]


def group_rows(scores: Rows) -> Rows:
    return [
        group
        | {
            "lane_like": rows[0]["lane_like"],
            "cases": len(rows),
            "shadow": sum(row["status"] == "shadow" for row in rows),
            "targeted": sum(row.get("sampling") == "targeted" for row in rows),
            "families": len({row["family_id"] for row in rows}),
        }
        for group, rows in grouped(scores)
    ]


def shown_metrics(lane: Lane[Any], scores: Rows, deterministic: bool) -> list[Metric]:
    """Return the metrics to report. The contract covers a deterministic scorer's stability."""
    return [
        metric
        for metric in lane.metrics.values()
        if not (metric is STABILITY and deterministic and not lane.always_shows_stability)
        and (not metric.is_optional or any(_has(row, metric) for row in scores))
    ]


def _has(row: Row, metric: Metric) -> bool:
    if metric.calibrates:
        return rated_in(row, metric.calibrates).is_sampled
    return metric.name in row["metrics"]


def metric_rows(run: Row, scores: Rows) -> Rows:
    found = []
    for group, rows in grouped(scores):
        for metric in shown_metrics(lane_in_run(run, rows[0]), rows, run["deterministic"]):
            summed = total(metric, rows)
            low, high = metric_interval(metric, rows)
            named = group | {"metric": metric.name, "kind": metric.kind}
            found.append(named | asdict(summed) | {"ci_low": low, "ci_high": high})
    return found


def rows_by_group(scores: Rows, rows_of: Callable[[Rows], Rows]) -> Rows:
    return [
        group | {key: whole(value) if key in _COUNTS else value for key, value in row.items()}
        for group, rows in grouped(scores)
        for row in rows_of(rows)
    ]
