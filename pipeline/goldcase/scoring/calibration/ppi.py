"""Estimate what people would have said of all cases, from a judge and ratings of a sample.

This is PPI++ (Angelopoulos, Duchi and Zrnic 2023): the judge's mean on the unrated cases times a
weight, plus the mean of the ratings less the weighted judge on the rated ones. The weight is the
one that gives the least variance, so a useless judge gets none. Variances are summed by family.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from goldcase.core.statistics import FEWEST_FAMILIES, Z, student_t

_MANY_FAMILIES = 100  # from here on, Student's t is within about 1% of the normal point
# A sample in which the judge was never wrong still allows for 3 mistakes in n: the rule of three.
_LEAST_ERRORS = 3 / Z


class Judged(NamedTuple):
    family: str
    judge: float
    people: float | None  # None outside the sample


@dataclass(frozen=True)
class Calibrated:
    value: float
    error: float  # its standard error
    families: int  # in the sample
    weight: float

    @property
    def half_width(self) -> float | None:
        """Return half the 95% interval, or None if the sample has too few families for one."""
        return _critical(self.families) * self.error if self.families >= FEWEST_FAMILIES else None

    @property
    def p_value(self) -> float:
        """Return the two-sided p of zero, which is under 0.05 if the interval leaves zero out."""
        if not (half_width := self.half_width):
            return 1.0
        return math.erfc(Z * abs(self.value) / half_width / math.sqrt(2))


def calibrated(cases: Sequence[Judged], span: float, weight: float | None = None) -> Calibrated:
    """Return the estimate. `span` is the scale's length. A weight of 0 ignores the judge."""
    rated = [(family, judge, people) for family, judge, people in cases if people is not None]
    unrated = [case for case in cases if case.people is None]
    if weight is None:
        weight = _Moments.of(cases).weight(len(rated))
    residuals = [(family, people - weight * judge) for family, judge, people in rated]
    imputed = [(case.family, weight * case.judge) for case in unrated]
    value = sum(fmean(number for _, number in part) for part in (residuals, imputed) if part)
    pulls: dict[str, float] = defaultdict(float)
    for part in (residuals, imputed):
        for family, total in _centred_totals(part).items():
            pulls[family] += total / len(part)
    families = len({family for family, *_ in rated})
    error = max(math.hypot(*pulls.values()), _LEAST_ERRORS * span / families)
    return Calibrated(value, error, families, weight)


def more_ratings(cases: Sequence[Judged], span: float, width: float) -> int | None:
    """Return how many more cases to rate for an interval this wide, or None if all are too few."""
    rated = [case for case in cases if case.people is not None]
    moments, families = _Moments.of(cases), len({case.family for case in rated})

    def is_enough(size: int) -> bool:
        count = round(families * size / len(rated))
        error = max(math.sqrt(moments.variance(size)), _LEAST_ERRORS * span / count)
        return count >= FEWEST_FAMILIES and 2 * _critical(count) * error <= width

    enough = (size for size in range(len(rated), len(cases) + 1) if is_enough(size))
    return next((size - len(rated) for size in enough), None)


@dataclass(frozen=True)
class _Moments:
    """Holds variances and a covariance for one case, raised by how alike a family's cases are."""

    people: float
    shared: float
    judge: float
    cases: int

    @classmethod
    def of(cls, cases: Sequence[Judged]) -> "_Moments":
        rated = [(family, judge, people) for family, judge, people in cases if people is not None]
        people = _centred_totals([(family, said) for family, _, said in rated])
        judge = _centred_totals([(family, said) for family, said, _ in rated])
        everywhere = _centred_totals([(case.family, case.judge) for case in cases])
        return cls(
            _squares(people.values()) / len(rated),
            math.fsum(people[family] * judge[family] for family in people) / len(rated),
            _squares(everywhere.values()) / max(len(cases) - 1, 1),
            len(cases),
        )

    def weight(self, rated: int) -> float:
        best = self.shared / self.judge * (1 - rated / self.cases) if self.judge > 1e-18 else 0.0
        return min(1.0, max(0.0, best))

    def variance(self, rated: int) -> float:
        """Return the variance of the estimate, if this many cases were rated."""
        weight = self.weight(rated)
        of_judge = weight and weight**2 * self.judge * (1 / rated + 1 / (self.cases - rated))
        return max(0.0, (self.people - 2 * weight * self.shared) / rated + of_judge)


def _centred_totals(values: Sequence[tuple[str, float]]) -> dict[str, float]:
    """Return each family's sum of its values' differences from the mean of all."""
    mean, totals = (
        fmean(value for _, value in values) if values else 0.0,
        defaultdict[str, float](float),
    )
    for family, value in values:
        totals[family] += value - mean
    return totals


def _squares(values: Iterable[float]) -> float:
    return math.fsum(value**2 for value in values)


def _critical(families: int) -> float:
    return Z if families >= _MANY_FAMILIES else student_t(families - 1)
