"""Decide which drops in a comparison fail `--fail-on-regression`, and which are inconclusive."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from goldcase.core.errors import ConfigError
from goldcase.core.names import counted
from goldcase.core.results import Row, Rows
from goldcase.core.statistics import ALPHA, FEWEST_FAMILIES, sign_of, swap_test
from goldcase.lanes.registry import CALIBRATED
from goldcase.scoring.intervals import by_family, effective_families
from goldcase.scoring.paired import (
    Gains,
    PairedMetric,
    Test,
    adjusted,
    direction,
    family_gains,
    swap_test_of,
)

# A measurement that grows this many times fails without a test, however few its cases.
_RUNAWAY_FACTOR = 20
# A share that falls this far has collapsed, which the luck of one family does not excuse.
_COLLAPSE = 0.75
# How alike the noise in a family's cases is taken to be, where too few families could tell.
_SHARED_NOISE = 0.65


@dataclass(frozen=True)
class _Change:
    """Describes a possible regression. With a test, it fails only if the test rules out chance."""

    key: Row  # its lane, provenance and metric
    detail: str | None  # None for a change that is no drop, but still counts among the tests
    test: Test | None = None
    gains: Sequence[tuple[str, float]] = ()
    share_lost: float = 0.0  # the drop, if the metric runs from 0 to 1
    is_by_case: bool = False


def check_tolerance(tolerance: float | None) -> None:
    """Raise ConfigError unless the tolerance is absent, or a share from 0 to just under 1."""
    if tolerance is not None and not 0 <= tolerance < 1:
        fix = "Give a share from 0 to under 1. Write 2 points as 0.02."
        raise ConfigError(f"--tolerance: {tolerance:g} is out of range", fix)


def judge_drops(
    compared: Sequence[tuple[Row, PairedMetric]], deterministic: bool, tolerance: float | None
) -> tuple[Rows, Rows]:
    """Return the regressions, and the drops that chance could explain, of each group's metrics.

    Holm's adjustment is over the whole comparison, since any one regression fails all of it.
    """
    changes: list[_Change] = []
    for group, paired in (pair for pair in compared if not pair[1].metric.is_derived):
        key = group | {"metric": paired.metric.name}
        metric = paired.metric
        is_exact = deterministic and not (
            metric.is_measurement or metric.is_opinion or metric.calibrates
        )
        changes += _value_changes(key, paired, is_exact, tolerance)
        changes += _reporting_changes(key, paired, deterministic)
    tests = len({_grouped_test(change) for change in changes if change.test})
    changes = [_by_case_if_few_families(change, tests) for change in changes]
    p_adjusted = adjusted([_grouped_test(change) for change in changes if change.test])
    regressions, inconclusive = [], []
    for change in changes:
        if change.detail is None:
            continue
        if change.test is None:
            regressions.append(change.key | {"detail": change.detail})
        elif change.test.direction < 0 and p_adjusted[_grouped_test(change)] < ALPHA:
            proof = (
                "in few families, but beyond chance case by case"
                if change.is_by_case
                else f"beyond chance (p < {ALPHA})"
            )
            regressions.append(change.key | {"detail": f"{change.detail}, {proof}"})
        else:
            caveat = (
                "in too few families to tell from chance"
                if change.is_by_case
                else "which chance could explain among all the metrics compared"
            )
            inconclusive.append(change.key | {"detail": f"{change.detail}, {caveat}"})
    return regressions, inconclusive


def _grouped_test(change: _Change) -> Test:
    """Return the change's test, made distinct from those of other lanes and provenances."""
    assert change.test
    group = change.key["lane"], change.key["provenance"]
    return replace(change.test, evidence=(group, change.test.evidence))


def _value_changes(
    key: Row, paired: PairedMetric, is_exact: bool, tolerance: float | None
) -> Iterator[_Change]:
    metric, row = paired.metric, paired.row
    if metric.calibrates and row["delta"] is None:
        yield _Change(key, "its sample is not wholly rated and graded, so a drop would not show")
    if row["delta"] is None or metric.is_neutral:
        return
    drop = abs(row["delta"]) * -direction(metric, row["delta"])
    allowed = (tolerance or 0) * _unit_of_tolerance(paired)
    is_drop = sign_of(drop - allowed) > 0
    if tolerance is None and row["verdict"] == "about_the_same":
        is_drop = False
    detail = f"worse on {counted(row['worse'], 'case')} and better on {row['better']:,}"
    if tolerance is not None and is_drop:
        detail = f"worse by {drop:.3g} where {allowed:.3g} is tolerated"
    if is_drop and metric.is_amount and 0 < row["before"] * _RUNAWAY_FACTOR <= row["after"]:
        yield _Change(key, f"{row['after'] / row['before']:,.0f} times as much as before")
    elif is_exact:  # a second run would repeat it, so it needs no test
        if is_drop:
            yield _Change(key, detail)
    elif tolerance is not None and not metric.is_amount:
        if reason := detail if is_drop else _why_drop_is_possible(paired, allowed):
            yield _Change(key, reason)
    elif paired.test:
        share_lost = drop if metric.is_from_0_to_1 else 0.0
        yield _Change(key, detail if is_drop else None, paired.test, paired.gains, share_lost)


def _reporting_changes(key: Row, paired: PairedMetric, deterministic: bool) -> Iterator[_Change]:
    """Yield a change if the metric is now reported for other cases than before.

    A noisy scorer may omit a value by chance, so its losses are tested unless it lost every value.
    """
    lost, gained = (sum(change == sign for _, change in paired.reported) for sign in (-1, 1))
    detail = f"no longer reported for {counted(lost, 'case')}"
    if lost and (deterministic or paired.row["after"] is None):
        yield _Change(key, detail)
    elif (lost or gained) and not deterministic:
        test = swap_test_of(family_gains(paired.reported))
        yield _Change(key, detail if lost > gained else None, test, paired.reported)


def _unit_of_tolerance(paired: PairedMetric) -> float:
    """Return what a tolerance of 1 would be in the metric's own unit."""
    if paired.metric.kind == "count":
        return len(paired.gains)
    has_own_unit = paired.metric.is_amount or paired.metric.is_unbounded
    return float(abs(paired.row["before"])) if has_own_unit else 1.0


def _why_drop_is_possible(paired: PairedMetric, allowed: float) -> str | None:
    """Say why a drop of more than `allowed` is not ruled out, or return None if it is."""
    row = paired.row
    if row["ci_low"] is None:
        families = len(by_family(paired.gains))
        return f"it takes {FEWEST_FAMILIES} families to rule out a drop, and it has {families}"
    worst = row["ci_high"] if paired.metric.lower_is_better else -row["ci_low"]
    if worst <= allowed:
        return None
    return f"a drop of {worst:.3g} is not ruled out, and {allowed:.3g} is tolerated"


def _by_case_if_few_families(change: _Change, tests: int) -> _Change:
    """Test a drop on its cases if its families are too few: five cannot reach p < 0.05.

    Pairing cancels the difficulty that a family's cases share, so the swap test is exact if each
    call's noise is its own. Short of a collapse, the drop must also hold if noise is shared.
    """
    if change.detail is None or change.test is None or change.key["metric"].endswith(CALIBRATED):
        return change
    gains = list(change.gains)
    sizes = [family.cases for family in by_family(gains).values()]
    lowest_p = tests * 2 * 0.5 ** len(sizes)
    if effective_families(sizes) >= FEWEST_FAMILIES and lowest_p < ALPHA:
        return change
    total = math.fsum(gain for _, gain in gains)
    if sign_of(total) >= 0:
        return replace(change, is_by_case=True)
    p_value = 0.0
    if change.share_lost < _COLLAPSE:
        p_value = math.erfc(-total / math.sqrt(2 * _variance_if_shared(gains)))
    if p_value < ALPHA:  # else the slower test cannot change the outcome
        p_value = max(p_value, swap_test([gain for _, gain in gains]))
    if sign_of(change.share_lost - 1) == 0:  # by chance, a case is lost at most one time in four
        p_value = min(p_value, 2 * 0.25 ** len(gains))
    if change.test.direction < 0:  # the families' own test may be the stronger one
        p_value = min(p_value, change.test.p_value)
    return replace(change, test=Test(p_value, -1, change.test.evidence), is_by_case=True)


def _variance_if_shared(gains: Gains) -> float:
    """Return the variance of the total gain under no change: (1 - r) Σ case² + r Σ family²."""
    of_cases = math.fsum(gain**2 for _, gain in gains)
    of_families = math.fsum(net**2 for net in family_gains(gains).values())
    return (1 - _SHARED_NOISE) * of_cases + _SHARED_NOISE * of_families
