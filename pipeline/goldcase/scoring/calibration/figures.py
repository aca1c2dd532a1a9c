"""Compute a judge's calibrated figure, or its change, over some rows of `scores`."""

import math
from dataclasses import dataclass
from statistics import fmean

from goldcase.core.results import Row, Rows
from goldcase.scoring.calibration.ppi import Calibrated, Judged, calibrated
from goldcase.scoring.calibration.ratings import RATINGS, Rated
from goldcase.scoring.intervals import NO_INTERVAL, Interval


@dataclass(frozen=True)
class Sample:
    """The judge's value for each case, and people's for those in the random sample."""

    cases: list[Judged]
    size: int
    lacking: int  # outputs in the sample without a rating
    ungraded: int  # cases for which the judge gave no value
    ends: tuple[float, float]  # of the figure's scale
    span: float

    @classmethod
    def of(cls, judge: str, scores: Rows) -> "Sample":
        graded = [row for row in scores if row["metrics"].get(judge) is not None]
        cases = [
            Judged(row["family_id"], row["metrics"][judge], _people(judge, row)) for row in graded
        ]
        size = sum(rated_in(row, judge).is_sampled for row in graded)
        lacking = size - sum(case.people is not None for case in cases)
        values = [value for case in cases for value in case[1:] if isinstance(value, int | float)]
        low, high = min(values, default=0.0), max(values, default=0.0)
        is_share = low >= 0 and high <= 1
        ends = (0.0, 1.0) if is_share else (-math.inf, math.inf)
        return cls(cases, size, lacking, len(scores) - len(graded), ends, max(1.0, high - low))

    @classmethod
    def of_change(cls, judge: str, before: Rows, after: Rows) -> "Sample":
        """Return the sample of each case's change. Both sides have the same cases in one order."""
        old, new = cls.of(judge, before), cls.of(judge, after)
        lacking, ungraded = old.lacking + new.lacking, old.ungraded + new.ungraded
        changes = (
            [
                Judged(
                    now.family,
                    now.judge - then.judge,
                    None if now.people is None or then.people is None else now.people - then.people,
                )
                for then, now in zip(old.cases, new.cases, strict=True)
            ]
            if not ungraded
            else []
        )
        reach = max(old.ends[1], new.ends[1])
        return cls(changes, new.size, lacking, ungraded, (-reach, reach), max(old.span, new.span))

    @property
    def is_ready(self) -> bool:
        """Return whether it is wholly rated. What people leave out is no random part of it."""
        has_ratings = any(case.people is not None for case in self.cases)
        return has_ratings and not (self.lacking or self.ungraded)

    def estimate(self, weight: float | None = None) -> Calibrated | None:
        return calibrated(self.cases, self.span, weight) if self.is_ready else None

    def figure(self, weight: float | None = None) -> tuple[float | None, Interval]:
        """Return the estimate and its 95% interval, both within the scale."""
        if not (found := self.estimate(weight)):
            return None, NO_INTERVAL
        if (half := found.half_width) is None:
            return self._clipped(found.value), NO_INTERVAL
        return self._clipped(found.value), (
            self._clipped(found.value - half),
            self._clipped(found.value + half),
        )

    @property
    def raw(self) -> float | None:
        return fmean(case.judge for case in self.cases) if self.cases else None

    def _clipped(self, value: float) -> float:
        return min(max(value, self.ends[0]), self.ends[1])


def rated_in(score: Row, judge: str) -> Rated:
    found: Rated = score.get(RATINGS, {}).get(judge) or Rated(False, [])
    return found


def _people(judge: str, score: Row) -> float | None:
    """Return what people said of a sampled case. An error keeps the worst value."""
    rated = rated_in(score, judge)
    if not rated.is_sampled:
        return None
    return float(score["metrics"][judge]) if score["error"] else rated.mean
