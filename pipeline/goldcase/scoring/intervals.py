"""Compute 95% intervals in which a family of cases, not a case, is the independent unit.

A small sample often lacks the rare family that would move a figure most, and then looks more
certain than it is. So each variance here includes imagined families at the ends of the scale, as
the intervals of Agresti and Coull (1998) include imagined cases.
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from goldcase.core.statistics import Z, student_t, wilson

Interval = tuple[float, float] | tuple[None, None]
NO_INTERVAL = None, None

# The weight of each of the two imagined families in the variance of a share.
_IMAGINED_WEIGHT = 0.2
# On a scale without an end, the imagined family is this many times as far out as the farthest.
_IMAGINED_REACH = 1.5


class Family(NamedTuple):
    """Holds the number of a family's cases, and the sum of their values."""

    cases: float
    total: float


@dataclass(frozen=True)
class Estimate:
    """Holds a figure, its interval, and what is needed to subtract it from another."""

    value: float
    low: float
    high: float
    influence: Mapping[str, float]  # how far each family pulls the figure
    imagined: float  # the squared influence of a family that would contradict the others


def by_family(values: Iterable[tuple[str, float]]) -> dict[str, Family]:
    """Add up pairs of a family's id and one case's value."""
    pairs = list(values)
    if len(alone := dict(pairs)) == len(pairs):  # as in most benchmarks
        shared = {value: Family(1, float(value)) for value in set(alone.values())}
        return dict(zip(alone, map(shared.__getitem__, alone.values()), strict=True))
    grouped: dict[str, list[float]] = defaultdict(list)
    for name, value in pairs:
        grouped[name].append(value)
    return {name: Family(len(group), math.fsum(group)) for name, group in grouped.items()}


def effective_families(sizes: Sequence[float]) -> float:
    """Return how many families of equal size these are worth: (Σm)² / Σm² (Kish 1965)."""
    return sum(sizes) ** 2 / sum(size**2 for size in sizes)


def share_estimate(families: Mapping[str, Family], is_rate: bool = True) -> Estimate:
    """Estimate a rate, or a mean of values from 0 to 1, with Wilson's interval.

    The interval is at the effective sample size, which for a rate is at most the cases.
    """
    sizes = [family.cases for family in families.values()]
    cases, total = sum(sizes), math.fsum(family.total for family in families.values())
    share, influence = min(1.0, total / cases), _jackknife(families)
    effective_count = effective_families(sizes)
    trials = _effective_size(share, influence.values(), effective_count)
    if is_rate:
        trials = min(trials, cases)
    successes = total if trials == cases else share * trials
    return Estimate(share, *wilson(successes, trials), influence, 1 / effective_count**2)


def _effective_size(share: float, influence: Iterable[float], families: float) -> float:
    """Return p(1 - p) / variance × (z / t)², the sample size of Korn and Graubard (1998).

    It is at least `families`, which is what cases that only copy their family are worth.
    """
    if families < 2:  # too few to tell their spread
        return families
    added = _IMAGINED_WEIGHT / families
    share = (share + added) / (1 + 2 * added)
    variance = sum(pull**2 for pull in influence)
    variance += added / families * (share**2 + (1 - share) ** 2)
    size = share * (1 - share) * (1 + 2 * added) ** 2 / variance
    return max(families, size * (Z / student_t(families - 1)) ** 2)


def mean_interval(
    families: Mapping[str, Family], ends: tuple[float, float] | None = None
) -> Interval:
    """Return Student's limits of a mean, each with one imagined family at its end of the scale.

    Without `ends`, values that all agree get no interval: they show a small sample, not certainty.
    """
    sizes = [family.cases for family in families.values()]
    cases = sum(sizes)
    mean = math.fsum(family.total for family in families.values()) / cases
    if ends is None:
        means = [family.total / family.cases for family in families.values()]
        if math.isclose(min(means), max(means)):
            return NO_INTERVAL
        ends = (
            mean + _IMAGINED_REACH * (min(means) - mean),
            mean + _IMAGINED_REACH * (max(means) - mean),
        )
    size, t = cases / len(sizes), student_t(effective_families(sizes))

    def limit(end: float, side: int) -> float:
        widened = {**families, "": Family(size, size * end)}
        centre = (mean * cases + size * end) / (cases + size)
        return centre + side * t * math.hypot(*_jackknife(widened).values())

    return limit(ends[0], -1), limit(ends[1], 1)


def median_estimate(values: Sequence[tuple[str, float]]) -> Estimate:
    """Estimate a median, from the interval of the share of cases below it (Woodruff 1952)."""
    ordered = sorted(value for _, value in values)
    median = statistics.median(ordered)
    above = share_estimate(
        by_family((name, (value > median) + (value == median) / 2) for name, value in values)
    )
    outside = max(0, math.floor(len(ordered) * (0.5 - (above.high - above.low) / 2) - 0.5))
    return Estimate(
        median, ordered[outside], ordered[-1 - outside], above.influence, above.imagined
    )


def macro_estimate(labels: Sequence[Estimate], sizes: Sequence[float]) -> Estimate:
    """Estimate the mean of the labels' figures, by adding their intervals in quadrature (MOVER).

    The sum is widened as far as the jackknife shows that the labels' figures move together, and to
    at least Wilson's interval at the effective sample size. `sizes` are those of the families.
    """
    influence: dict[str, float] = defaultdict(float)
    apart = imagined = 0.0
    for label in labels:
        imagined += label.imagined / len(labels) ** 2
        for name, pull in label.influence.items():
            influence[name] += pull / len(labels)
            apart += (pull / len(labels)) ** 2
    # An imagined mistake costs two labels: the one that was missed, and the one that was given.
    together = sum(pull**2 for pull in influence.values()) + 2 * imagined
    scale = math.sqrt(max(1.0, together / (apart + imagined))) / len(labels)
    value = statistics.fmean(label.value for label in labels)
    low = value - scale * math.hypot(*(label.value - label.low for label in labels))
    high = value + scale * math.hypot(*(label.high - label.value for label in labels))
    pulls = [*influence.values(), math.sqrt(_IMAGINED_WEIGHT * 2 * imagined)]
    trials = _effective_size(value, pulls, effective_families(sizes))
    as_a_share = wilson(value * trials, trials)
    low, high = min(low, as_a_share[0]), max(high, as_a_share[1])
    # Small samples bias each label's figure, and a bias does not average out (Quenouille 1956).
    correction = math.fsum(influence.values())
    low, high = low + min(correction, 0.0), high + max(correction, 0.0)
    return Estimate(value, max(low, 0.0), min(high, 1.0), influence, 2 * imagined)


def difference_interval(before: Estimate, after: Estimate) -> Interval:
    """Combine two figures' intervals into one for their difference (MOVER, Zou and Donner 2008)."""
    shared = sum(pull * after.influence.get(name, 0) for name, pull in before.influence.items())
    spreads = (
        sum(pull**2 for pull in side.influence.values()) + side.imagined for side in (before, after)
    )
    correlation = shared / math.sqrt(math.prod(spreads))

    def combined_width(first: float, second: float) -> float:
        return math.sqrt(max(0.0, first**2 + second**2 - 2 * correlation * first * second))

    delta = after.value - before.value
    return (
        delta - combined_width(after.value - after.low, before.high - before.value),
        delta + combined_width(after.high - after.value, before.value - before.low),
    )


def _jackknife(families: Mapping[str, Family]) -> dict[str, float]:
    """Return how far each family pulls the mean, scaled so that the squares sum to a variance."""
    if len(families) == 1:
        return dict.fromkeys(families, 0.0)
    cases = sum(family.cases for family in families.values())
    mean = math.fsum(family.total for family in families.values()) / cases
    scale = math.sqrt(1 - 1 / len(families))
    return {
        name: scale * (total - size * mean) / (cases - size)
        for name, (size, total) in families.items()
    }
