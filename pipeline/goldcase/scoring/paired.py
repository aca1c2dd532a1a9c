"""Compare one metric over cases that two runs share."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from goldcase.results import Row, Rows
from goldcase.scoring import pooled, statistics
from goldcase.scoring.metrics import total, total_expression
from goldcase.scoring.pooled import Pool
from goldcase.scoring.statistics import ALPHA, FEWEST_FAMILIES, sign_of
from goldcase_schemas.metrics import Metric


def gain(metric: Metric, before: Row, after: Row) -> float | None:
    """How much better one case did, if both runs have a value for it."""
    old, new = before["metrics"].get(metric.name), after["metrics"].get(metric.name)
    if metric.scorer_picks_cases and (old, new) != (None, None):
        # A right pick is better than none, and none is better than a wrong one.
        old, new = (0.5 if value is None else value for value in (old, new))
    if old is None or new is None:
        return None
    return float(old - new if metric.lower_is_better else new - old)


def compare_metric(metric: Metric, before: Rows, after: Rows) -> Row:
    """`before` and `after` have the same cases in the same order."""
    gains = _gains(metric, before, after)
    known = {at: change for at, change in enumerate(gains) if change is not None}
    if known:
        before, after = ([rows[at] for at in known] for rows in (before, after))
    old, new = (total(metric, rows) for rows in (before, after))
    by_family: dict[str, float] = defaultdict(float)
    for case, change in zip(after, known.values(), strict=False):
        by_family[case["family_id"]] += change
    signs, family_signs = ([*map(sign_of, found.values())] for found in (known, by_family))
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
        "verdict": "not_measured",
        "test": None,
        "ci_low": None,
        "ci_high": None,
        "families_better": family_signs.count(1),
        "families_worse": family_signs.count(-1),
        "before_numerator": old.numerator,
        "before_denominator": old.denominator,
        "after_numerator": new.numerator,
        "after_denominator": new.denominator,
    }
    if not known or old.value is None or new.value is None:
        return row
    row["delta"] = new.value - old.value
    if metric.is_neutral:
        verdict = "changed" if any(signs) else "unchanged"
        moved = dict.fromkeys(("better", "worse", "families_better", "families_worse"), 0)
        return row | moved | {"verdict": verdict}
    if metric.kind == "pooled":
        row |= {"test": "swap", "p_value": pooled.swap_test(Pool.of(before), Pool.of(after))}
        evidence = sign_of(row["delta"])
    elif metric.kind == "rate" and not metric.scorer_picks_cases:
        p_value = statistics.sign_test(row["families_better"], row["families_worse"])
        row |= {"test": "sign", "p_value": p_value}
        evidence = sign_of(sum(family_signs))
    else:
        row |= _resampled(metric, before, after, list(by_family.values()))
        evidence = sign_of(sum(by_family.values()))
    if abs(row["delta"]) < metric.negligible:
        return row | {"verdict": "about_the_same"}
    return row | {"verdict": _verdict(row, direction(metric, row["delta"]), evidence)}


def direction(metric: Metric, delta: float) -> int:
    """1 for the better, -1 for the worse."""
    return 0 if metric.is_neutral else sign_of(-delta if metric.lower_is_better else delta)


def _gains(metric: Metric, before: Rows, after: Rows) -> list[float | None]:
    pairs = zip(before, after, strict=True)
    if metric.kind != "pooled":
        return [gain(metric, *pair) for pair in pairs]
    field = Pool.of(after).field
    counts = ([pooled.mistakes(row, field) for row in pair] for pair in pairs)
    return [None if old is None or new is None else old - new for old, new in counts]


def _resampled(metric: Metric, before: Rows, after: Rows, family_gains: Sequence[float]) -> Row:
    changed = sum(map(abs, map(sign_of, family_gains)))
    if not changed:
        return {"test": "bootstrap", "p_value": 1.0}
    cases = pl.DataFrame(
        {
            "family_id": [row["family_id"] for row in after],
            "before": [row["metrics"].get(metric.name) for row in before],
            "after": [row["metrics"].get(metric.name) for row in after],
        },
        {"family_id": pl.String, "before": pl.Float64, "after": pl.Float64},
    )
    delta = total_expression(metric, "after") - total_expression(metric, "before")
    deltas = statistics.bootstrap(cases, delta)
    low, high = (
        statistics.percentile_interval(deltas) if changed >= FEWEST_FAMILIES else (None,) * 2
    )
    # A bootstrap of a few families is too sure: five gains in eight would get p = 0.001.
    p_value = max(statistics.bootstrap_p(deltas), statistics.swap_test(family_gains))
    return {"test": "bootstrap", "p_value": p_value, "ci_low": low, "ci_high": high}


def _verdict(row: Row, moved: int, evidence: int) -> str:
    if not (row["better"] or row["worse"] or moved):
        return "unchanged"
    # One large family can move the total against what most families did.
    if row["p_value"] < ALPHA and moved == evidence:
        return "better" if moved > 0 else "worse"
    return "inconclusive"
