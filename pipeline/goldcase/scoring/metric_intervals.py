"""Choose the 95% interval of a metric, and of its change between two runs, by the metric's kind."""

from goldcase.core.results import Rows
from goldcase.core.statistics import FEWEST_FAMILIES
from goldcase.lanes.labels import label_name
from goldcase.lanes.metrics import Metric
from goldcase.scoring import intervals
from goldcase.scoring.calibration.figures import Sample
from goldcase.scoring.intervals import NO_INTERVAL, Estimate, Interval, by_family
from goldcase.scoring.label_metrics import LabelCounts, pool_for


def metric_interval(metric: Metric, scores: Rows) -> Interval:
    """Return the interval of `total(metric, scores).value`. A count has none."""
    if metric.calibrates:
        return Sample.of(metric.calibrates, scores).figure()[1]
    if metric.label:
        labels = pool_for(metric, scores).label_estimates(metric.name.split(":")[0])
        own = labels.get(label_name(metric.label))
        return (own.low, own.high) if own else NO_INTERVAL
    values = _values(metric, scores)
    if metric.kind == "count" or (metric.kind != "rate" and _has_too_few_families(values)):
        return NO_INTERVAL
    if metric.kind == "mean" and not metric.is_from_0_to_1:
        low, high = intervals.mean_interval(by_family(values))
        if low is None or high is None:
            return NO_INTERVAL
        return max(low, 0.0) if metric.is_amount else low, high
    found = _estimate(metric, scores, values, is_rate=metric.kind == "rate")
    return (found.low, found.high) if found and found.low < found.high else NO_INTERVAL


def change_interval(metric: Metric, before: Rows, after: Rows) -> Interval:
    """Return the interval of after minus before, which have the same cases in the same order."""
    old, new = _values(metric, before), _values(metric, after)
    if _has_too_few_families([*old, *new]):
        return NO_INTERVAL
    if metric.kind == "median" or metric.is_from_0_to_1:
        # As means, since repeats can make a change more certain than one answer a case would.
        first, second = _estimate(metric, before, old), _estimate(metric, after, new)
        low, high = (
            intervals.difference_interval(first, second) if first and second else NO_INTERVAL
        )
    else:
        changes = [(name, now - then) for (name, now), (_, then) in zip(new, old, strict=True)]
        low, high = _mean_change_interval(metric, changes)
    if low is None or high is None or low == high:
        return NO_INTERVAL
    return (max(low, -1.0), min(high, 1.0)) if metric.is_from_0_to_1 else (low, high)


def _mean_change_interval(metric: Metric, changes: list[tuple[str, float]]) -> Interval:
    families = by_family(changes)
    if metric.kind != "count":
        return intervals.mean_interval(families)
    farthest = max(1.0, *(abs(family.total / family.cases) for family in families.values()))
    low, high = intervals.mean_interval(families, (-farthest, farthest))
    return NO_INTERVAL if low is None or high is None else (low * len(changes), high * len(changes))


def _estimate(
    metric: Metric, scores: Rows, values: list[tuple[str, float]], is_rate: bool = False
) -> Estimate | None:
    if metric.kind == "pooled":
        labels = LabelCounts.of(scores).label_estimates("f1")
        sizes = [family.cases for family in by_family(values).values()]
        return intervals.macro_estimate(list(labels.values()), sizes) if labels else None
    if not values:
        return None
    if metric.kind == "median":
        return intervals.median_estimate(values)
    return intervals.share_estimate(by_family(values), is_rate)


def _values(metric: Metric, scores: Rows) -> list[tuple[str, float]]:
    """Return the family and the value of each case in the metric's denominator."""
    if metric.kind == "pooled":  # its values are in the tallies
        return [(row["family_id"], 0.0) for row in LabelCounts.of(scores).known]
    values = [
        (row["family_id"], row["metrics"][metric.name])
        for row in scores
        if metric.name in row["metrics"]
    ]
    known = [pair for pair in values if pair[1] is not None]
    if metric.kind == "rate" and 0 < len(known) < len(values):
        return [(name, value or 0.0) for name, value in values]
    return known


def _has_too_few_families(values: list[tuple[str, float]]) -> bool:
    seen: set[str] = set()
    for name, _ in values:
        seen.add(name)
        if len(seen) == FEWEST_FAMILIES:
            return False
    return True
