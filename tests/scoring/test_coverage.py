"""Seeded simulations: each 95% interval covers the truth, and is not much wider than it need be.

The suite draws each scenario in two designs. `python -m tests.scoring.test_coverage TRIALS`
prints the worst coverage and the widths over every design.
"""

import itertools
import sys

import numpy
import pytest

from goldcase.lanes.registry import LANES
from goldcase.scoring.metric_intervals import change_interval, metric_interval
from goldcase.scoring.metrics import total
from tests.scoring.simulation import SIZES, Sample, true_macro_f1

RECIPROCAL_RANKS = numpy.array([0, 1 / 3, 1 / 2, 1])
EVEN, UNEVEN = [1 / 3] * 3, [0.6, 0.25, 0.1, 0.05]

# A scenario returns the true figure, and the rows of one run or of two.


def rate(truth, repeats=1):
    def draw(sample):
        return truth, sample.rows(action_accuracy=sample.answers(sample.difficulty(truth), repeats))

    return "routing", "action_accuracy", draw


def rate_of_copies(truth):
    def draw(sample):
        return truth, sample.rows(action_accuracy=sample.uniform() < truth)

    return "routing", "action_accuracy", draw


def mrr(*sides):
    def draw(sample):
        truths = [RECIPROCAL_RANKS @ shares for shares in sides]
        runs = [sample.rows(mrr=RECIPROCAL_RANKS[sample.choice(shares)]) for shares in sides]
        return figure_or_change(truths), *runs

    return "ranking", "mrr", draw


def lognormal(lane, name, sigma, *scales):
    def draw(sample):
        of_case = sample.normal()
        runs = [
            sample.rows(
                **{name: scale * numpy.exp(sigma * (0.8 * of_case + 0.6 * sample.normal()))}
            )
            for scale in scales
        ]
        centre = 1 if lane == "temporal" else numpy.exp(sigma**2 / 2)
        return centre * figure_or_change(scales), *runs

    return lane, name, draw


def macro_f1(shares, *accuracies, name="macro_f1"):
    """With even shares, each label's precision, recall and F1 are macro-F1 too."""

    def draw(sample):
        gold = sample.choice(shares)
        runs = [sample.classified(gold, sample.guesses(gold, len(shares), at)) for at in accuracies]
        return figure_or_change([true_macro_f1(shares, at) for at in accuracies]), *runs

    return "labels", name, draw


def changed_rate(before, after, lane="routing", name="action_accuracy", asked=1):
    """Half of the cases are as hard for one side as for the other."""

    def draw(sample):
        old = sample.uniform()
        new = numpy.where(sample.uniform() < 0.5, old, sample.uniform())
        runs = [
            sample.rows(**{name: numpy.where(sample.uniform() < asked, right, numpy.nan)})
            for right in (old < before, new < after)
        ]
        return (after - before) * (sample.cases if name == "wrong_strong" else 1), *runs

    return lane, name, draw


def pure_loss(share):
    def draw(sample):
        runs = numpy.ones(sample.cases), sample.uniform() > share
        return -share, *(sample.rows(action_accuracy=right) for right in runs)

    return "routing", "action_accuracy", draw


def figure_or_change(figures):
    return figures[0] if len(figures) == 1 else figures[1] - figures[0]


SCENARIOS = {
    "rate 0.5": rate(0.5),
    "rate 0.9": rate(0.9),
    "rate 0.97, copies": rate_of_copies(0.97),
    "rate 0.9, 3 repeats": rate(0.9, repeats=3),
    "mrr 0.73": mrr([0.1, 0.1, 0.2, 0.6]),
    "mrr 0.93": mrr([0.03, 0.02, 0.05, 0.9]),
    "latency, sigma 0.3": lognormal("retrieval", "latency_ms", 0.3, 100),
    "latency, sigma 1": lognormal("retrieval", "latency_ms", 1, 100),
    "median": lognormal("temporal", "source_age_days", 1, 30),
    "macro-F1, even": macro_f1(EVEN, 0.7),
    "macro-F1, uneven": macro_f1(UNEVEN, 0.9),
    "macro-F1, ten classes": macro_f1([0.1] * 10, 0.8),
    "one label's precision": macro_f1(EVEN, 0.8, name="precision:0"),
    "one label's F1": macro_f1(EVEN, 0.8, name="f1:0"),
    "change of a rate": changed_rate(0.9, 0.75),
    "loss of a rate": pure_loss(0.1),
    "change of a count": changed_rate(0.05, 0.2, "ranking", "wrong_strong"),
    "change of precision": changed_rate(0.9, 0.75, name="no_search_precision", asked=0.8),
    "change of mrr": mrr([0.03, 0.02, 0.05, 0.9], [0.1, 0.1, 0.2, 0.6]),
    "change of latency": lognormal("retrieval", "latency_ms", 1, 100, 200),
    "change of a median": lognormal("temporal", "source_age_days", 1, 30, 45),
    "change of macro-F1": macro_f1(UNEVEN, 0.9, 0.7),
}


def simulate(scenario, families, sizes, correlation, trials):
    """Return the coverage, the share with an interval, its mean width, and the ideal width.

    The ideal is 1.96 standard deviations of the estimate each way, which no one sample could know.
    """
    lane, name, draw = SCENARIOS[scenario]
    metric, sample = LANES[lane].find_metric(name), Sample(0, families, sizes, correlation)
    found, estimates = [], []
    for trial in range(trials):
        truth, *runs = draw(sample)
        low, high = (metric_interval if len(runs) == 1 else change_interval)(metric, *runs)
        if low is not None:
            found.append((low <= truth <= high, high - low))
        if trial < 60:
            estimates.append(figure_or_change([total(metric, run).value or 0 for run in runs]))
    coverage, width = numpy.mean(found, axis=0)
    return coverage, len(found) / trials, width, 2 * 1.96 * numpy.std(estimates)


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize(
    ("families", "sizes", "correlation", "target"),
    [(10, "tens", 0.5, 0.90), (20, "unequal", 0.5, 0.92)],
)
def test_an_interval_covers_the_truth(scenario, families, sizes, correlation, target):
    coverage, shown, width, ideal = simulate(scenario, families, sizes, correlation, trials=400)
    assert coverage >= target
    assert shown > 0.9
    assert width < 3 * ideal


if __name__ == "__main__":
    designs = [("single", 0), *itertools.product(list(SIZES)[1:], (0, 0.2, 0.5))]
    for scenario, families in itertools.product(sys.argv[2:] or SCENARIOS, (10, 20, 50)):
        results = {at: simulate(scenario, families, *at, int(sys.argv[1])) for at in designs}
        worst = min(results, key=results.get)
        widths = [width for _, _, width, _ in results.values()]
        ratios = [width / ideal for _, _, width, ideal in results.values()]
        print(
            f"{scenario:22} {families} families: at worst {results[worst][0]:.1%} {worst}; mean "
            f"width {numpy.mean(widths):.3g}, {numpy.mean(ratios):.2f} times the ideal "
            f"(at most {max(ratios):.1f})",
            flush=True,
        )
