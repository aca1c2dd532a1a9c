"""Compare one metric over cases that two runs share."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from goldcase.core import statistics
from goldcase.core.results import Row, Rows
from goldcase.core.statistics import ALPHA, holm, sign_of
from goldcase.lanes.metrics import Metric
from goldcase.scoring import label_metrics
from goldcase.scoring.calibration.figures import Sample
from goldcase.scoring.intervals import by_family
from goldcase.scoring.label_metrics import LabelCounts
from goldcase.scoring.metric_intervals import change_interval, metric_interval
from goldcase.scoring.metrics import total
from goldcase.scoring.power import cases_needed, detectable

Gains = list[tuple[str, float]]  # each case's family, and how much better the case did


@dataclass(frozen=True)
class Test:
    """A two-sided test. Metrics whose families moved in step have equal tests, which count once."""

    p_value: float
    direction: int  # 1 if the evidence is for the better, and -1 if for the worse
    evidence: Hashable


@dataclass(frozen=True)
class PairedMetric:
    """One metric's row in a comparison, with the evidence behind it."""

    metric: Metric
    row: Row
    gains: Gains
    reported: Gains  # -1 for a case that lost its value, 1 for one that gained it, and else 0
    test: Test | None  # None if nothing changed, or no change is better or worse


def gain(metric: Metric, before: Row, after: Row) -> float | None:
    """Return how much better one case did, if both runs have a value for it."""
    old, new = before["metrics"].get(metric.name), after["metrics"].get(metric.name)
    if metric.scorer_picks_cases and (old, new) != (None, None):
        # A right pick is better than none, and none is better than a wrong one.
        old, new = (0.5 if value is None else value for value in (old, new))
    if old is None or new is None:
        return None
    return float(old - new if metric.lower_is_better else new - old)


def direction(metric: Metric, delta: float) -> int:
    """Return 1 for a change for the better, -1 for the worse, and otherwise 0."""
    return 0 if metric.is_neutral else sign_of(-delta if metric.lower_is_better else delta)


def compare_metrics(metrics: Sequence[Metric], before: Rows, after: Rows) -> list[PairedMetric]:
    """Compare one lane and provenance, whose two sides have the same cases in the same order."""
    compared = [compare_metric(metric, before, after) for metric in metrics]
    give_verdicts([compared])
    return compared


def give_verdicts(tables: Sequence[Sequence[PairedMetric]]) -> None:
    """Fill in each metric's adjusted p, verdict and power, adjusting over all the tables."""
    tested = [
        (
            replace(paired.test, evidence=(number, paired.test.evidence)) if paired.test else None,
            paired,
        )
        for number, table in enumerate(tables)
        for paired in table
    ]
    # Whether answers repeat says nothing of whether they are right, so it costs others nothing.
    of_quality = adjusted(
        [test for test, paired in tested if test and not _is_of_repeats(paired.metric)]
    )
    of_all = adjusted([test for test, _ in tested if test])
    for test, paired in tested:
        p_adjusted = of_all if _is_of_repeats(paired.metric) else of_quality
        paired.row["p_adjusted"] = p_adjusted[test] if test else paired.row["p_value"]
        paired.row["verdict"] = _verdict(paired)
        paired.row.update(_power(paired, len(p_adjusted)))


def _is_of_repeats(metric: Metric) -> bool:
    return metric.is_shared and not metric.is_measurement


def adjusted(tests: Sequence[Test]) -> dict[Test, float]:
    """Return each test's p after Holm's adjustment over the distinct tests."""
    distinct = list(dict.fromkeys(tests))
    return dict(zip(distinct, holm([test.p_value for test in distinct]), strict=True))


def family_gains(gains: Gains) -> dict[str, float]:
    """Return the net gain of each family that changed on balance."""
    return {name: net for name, (_, net) in by_family(gains).items() if sign_of(net)}


def swap_test_of(changes: dict[str, float]) -> Test:
    """Test the families' changes by swapping sides, which for changes of ±1 is the sign test."""
    largest = max(map(abs, changes.values()), default=1.0)
    scaled = {name: round(change / largest, 10) for name, change in sorted(changes.items())}
    p_value = statistics.swap_test(list(scaled.values()))
    return Test(p_value, sign_of(math.fsum(changes.values())), tuple(scaled.items()))


def compare_metric(metric: Metric, before: Rows, after: Rows) -> PairedMetric:
    if metric.calibrates:
        return _compare_calibrated(
            metric, Sample.of_change(metric.calibrates, before, after), before, after
        )
    reported = _reported(metric, before, after)
    of_cases = _gains(metric, before, after)
    known = {index: change for index, change in enumerate(of_cases) if change is not None}
    gains = [(after[index]["family_id"], change) for index, change in known.items()]
    if known:
        before, after = ([rows[index] for index in known] for rows in (before, after))
    row = _untested_row(metric, before, after, gains)
    if not known or row["before"] is None or row["after"] is None:
        return PairedMetric(metric, row, gains, reported, None)
    row["delta"] = row["after"] - row["before"]
    if metric.is_neutral:
        row |= dict.fromkeys(("better", "worse", "families_better", "families_worse"), 0)
        return PairedMetric(metric, row, gains, reported, None)
    row["ci_low"], row["ci_high"] = change_interval(metric, before, after)
    if metric.is_derived:
        return PairedMetric(metric, row, gains, reported, None)
    row["test"], test = _test(metric, before, after, gains, row["delta"])
    row["p_value"] = test.p_value
    has_changed = row["better"] or row["worse"] or sign_of(row["delta"])
    return PairedMetric(metric, row, gains, reported, test if has_changed else None)


def _compare_calibrated(metric: Metric, sample: Sample, before: Rows, after: Rows) -> PairedMetric:
    """Calibrate the paired change itself. Only the cases that people rated are counted."""
    side = -1 if metric.lower_is_better else 1
    gains = [(case.family, side * case.people) for case in sample.cases if case.people is not None]
    row = _untested_row(metric, before, after, gains)
    if not (found := sample.estimate()):
        return PairedMetric(metric, row, gains, [], None)
    row["delta"], (row["ci_low"], row["ci_high"]) = sample.figure()
    row |= {"test": "ppi", "p_value": found.p_value}
    has_changed = any(
        old["prediction"] != new["prediction"] for old, new in zip(before, after, strict=True)
    )
    test = Test(found.p_value, direction(metric, row["delta"]), metric.name)
    return PairedMetric(metric, row, gains, [], test if has_changed else None)


def _untested_row(metric: Metric, before: Rows, after: Rows, gains: Gains) -> Row:
    old, new = (total(metric, rows) for rows in (before, after))
    signs = [sign_of(change) for _, change in gains]
    family_signs = [*map(sign_of, family_gains(gains).values())]
    row: Row = {
        "metric": metric.name,
        "kind": metric.kind,
        "before": old.value,
        "after": new.value,
        "delta": None,
        "better": signs.count(1),
        "worse": signs.count(-1),
        "unchanged": signs.count(0),
        "p_value": None,
        "p_adjusted": None,
        "verdict": None,
        "test": None,
        "ci_low": None,
        "ci_high": None,
        "families_better": family_signs.count(1),
        "families_worse": family_signs.count(-1),
    }
    for side, summed, rows in (("before", old, before), ("after", new, after)):
        row |= {f"{side}_numerator": summed.numerator, f"{side}_denominator": summed.denominator}
        row[f"{side}_ci_low"], row[f"{side}_ci_high"] = metric_interval(metric, rows)
    return row


def _gains(metric: Metric, before: Rows, after: Rows) -> list[float | None]:
    pairs = zip(before, after, strict=True)
    if metric.kind != "pooled":
        return [gain(metric, *pair) for pair in pairs]
    field = LabelCounts.of(after).field
    counts = ([label_metrics.mistakes(row, field) for row in pair] for pair in pairs)
    return [None if old is None or new is None else old - new for old, new in counts]


def _reported(metric: Metric, before: Rows, after: Rows) -> Gains:
    """Return whether each case that a metric is about lost its value, gained one or neither."""
    name = metric.name
    return [
        (new["family_id"], (new["metrics"][name] is not None) - (old["metrics"][name] is not None))
        for old, new in zip(before, after, strict=True)
        if name in old["metrics"] and name in new["metrics"]
    ]


def _test(
    metric: Metric, before: Rows, after: Rows, gains: Gains, delta: float
) -> tuple[str, Test]:
    if metric.kind == "pooled":
        p_value = label_metrics.swap_test(LabelCounts.of(before), LabelCounts.of(after))
        return "swap", Test(p_value, sign_of(delta), metric.name)
    if metric.scorer_picks_cases:
        return "swap", swap_test_of(family_gains(_gains_over_both_sides(metric, before, after)))
    changes = family_gains(gains)
    # With repeats, single cases change by fractions, whose sizes a sign test would throw away.
    is_by_case = len({family for family, _ in gains}) == len(gains)
    if metric.kind == "rate" and not (
        is_by_case and any(abs(net) != 1 for net in changes.values())
    ):
        return "sign", swap_test_of({name: sign_of(net) for name, net in changes.items()})
    return "swap", swap_test_of(changes)


def _gains_over_both_sides(metric: Metric, before: Rows, after: Rows) -> Gains:
    """Measure each pick against both sides' rate, so that picking more is no gain in itself."""
    picks = [
        (row["family_id"], side, value)
        for side, rows in ((-1, before), (1, after))
        for row in rows
        if (value := row["metrics"].get(metric.name)) is not None
    ]
    rate = math.fsum(value for _, _, value in picks) / len(picks)
    return [(family, side * (value - rate)) for family, side, value in picks]


def _power(paired: PairedMetric, tests: int) -> Row:
    metric, changes, cases = (
        paired.metric,
        list(family_gains(paired.gains).values()),
        len(paired.gains),
    )
    is_a_mean = metric.kind in ("rate", "mean", "count") and not metric.scorer_picks_cases
    if metric.calibrates or not (
        is_a_mean and paired.row["test"] and (changes or metric.kind == "rate")
    ):
        return {"detectable": None, "cases_needed": None}
    smallest = detectable(changes, cases, tests) * (cases if metric.kind == "count" else 1)
    is_possible = smallest <= 1 or not metric.is_from_0_to_1
    return {
        "detectable": smallest if is_possible else None,
        "cases_needed": cases_needed(changes, cases, tests),
    }


def _verdict(paired: PairedMetric) -> str:
    metric, row, test = paired.metric, paired.row, paired.test
    if row["delta"] is None:
        return "not_measured"
    if metric.is_neutral or metric.is_derived:
        return "changed" if any(sign_of(change) for _, change in paired.gains) else "unchanged"
    if abs(row["delta"]) < metric.negligible:
        return "about_the_same"
    if test is None:
        return "unchanged"
    # One large family can move the total against what most families did.
    if row["p_adjusted"] < ALPHA and direction(metric, row["delta"]) == test.direction:
        return "better" if test.direction > 0 else "worse"
    return "inconclusive"
