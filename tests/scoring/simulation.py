"""Draw rows of `scores` from populations whose true figures are known."""

import math
from functools import cache

import numpy
from scipy.special import ndtri

from goldcase.core.results import Score

SIZES = {
    "single": [1],
    "threes": [3],
    "tens": [10],
    "unequal": [1, 1, 2, 3, 5, 1, 8, 2, 12, 30],
}


class Sample:
    """Cases in families, whose values have a given correlation within a family.

    `sizes` is a key of SIZES, or the one size of all families.
    """

    def __init__(self, seed, families, sizes, correlation):
        self.chance = numpy.random.default_rng(seed)
        self.families, self.correlation = families, correlation
        self.family = numpy.repeat(range(families), numpy.resize(SIZES.get(sizes, sizes), families))
        self.cases, self._families = len(self.family), tuple(self.family.tolist())

    def uniform(self):
        """A case copies its family's draw with chance √ρ, so any function of it has that ρ."""
        copies = self.chance.random(self.cases) < self.correlation**0.5
        shared = self.chance.random(self.families)[self.family]
        return numpy.where(copies, shared, self.chance.random(self.cases))

    def normal(self):
        shared = self.chance.normal(size=self.families)[self.family]
        own = self.chance.normal(size=self.cases)
        return self.correlation**0.5 * shared + (1 - self.correlation) ** 0.5 * own

    def difficulty(self, rate):
        """Each case's chance of being right, which a family shares (the beta-binomial model)."""
        if not self.correlation:
            return numpy.full(self.cases, rate)
        weight = 1 / self.correlation - 1
        return self.chance.beta(rate * weight, (1 - rate) * weight, self.families)[self.family]

    def answers(self, difficulty, repeats=1):
        return self.chance.binomial(repeats, difficulty) / repeats

    def choice(self, shares):
        """The index of one of `shares` for each case."""
        return numpy.searchsorted(ndtri(numpy.cumsum(shares)[:-1]), self.normal())

    def rows(self, lane="routing", provenance="real", **metrics):
        """A value that is NaN leaves the case out of that metric."""
        rows = [case | {"metrics": {}} for case in blank_rows(self._families, lane, provenance)]
        for name, values in metrics.items():
            for case, value in zip(rows, numpy.asarray(values, float).tolist(), strict=True):
                if not math.isnan(value):
                    case["metrics"][name] = value
        return rows

    def classified(self, gold, answers):
        rows = self.rows("labels", class_accuracy=gold == answers)
        for case, one, other in zip(rows, gold.tolist(), answers.tolist(), strict=True):
            tally = {"field": "class", "gold": str(one), "answer": str(other), "share": 1.0}
            case["tallies"] = [tally]
        return rows

    def guesses(self, gold, classes, accuracy):
        """A wrong answer is any other class."""
        other = (gold + self.chance.integers(1, classes, self.cases)) % classes
        return numpy.where(self.uniform() < accuracy, gold, other)


def true_macro_f1(shares, accuracy):
    """That of `Sample.guesses`, from 2 TP / (gold + answered)."""
    answered = [at * accuracy + (1 - at) * (1 - accuracy) / (len(shares) - 1) for at in shares]
    return numpy.mean(
        [2 * at * accuracy / (at + n) for at, n in zip(shares, answered, strict=True)]
    )


@cache
def blank_rows(families, lane, provenance):
    return [row(index, family, lane, provenance) for index, family in enumerate(families)]


def row(index, family, lane, provenance):
    blank = "gold answer explanation detail case_sha256 tallies source".split()
    return dict.fromkeys(blank) | {
        "case_id": f"{provenance}{index}",
        "family_id": f"f{family}",
        "lane": lane,
        "lane_like": lane,
        "provenance": provenance,
        "status": "gate",
        "split": "dev",
        "verdict": "unjudged",
        "error": None,
        "prediction": '{"ranking": []}',
    }


def side(rows, deterministic=False):
    """One side of `compare_runs`: a run that kept its contract, and has no gates."""
    run = dict.fromkeys(("corpus_sha256", "judge")) | {"deterministic": deterministic}
    run |= {"graders": "[]", "repeats": 1, "lane_options": "{}", "started_at": ""}
    return Score("run", "build", True, [], {}, [], [], [], [], run, []), rows
