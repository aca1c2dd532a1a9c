"""Against scipy."""

import random

import polars as pl
import pytest
from scipy import stats

from goldcase.scoring import statistics


@pytest.mark.parametrize(("k", "n"), [(0, 1), (1, 1), (3, 8), (8, 8), (0, 20), (156, 279)])
def test_wilson(k, n):
    theirs = stats.binomtest(k, n).proportion_ci(method="wilson")
    assert statistics.wilson(k, n) == pytest.approx(tuple(theirs), abs=1e-12)


@pytest.mark.parametrize(("better", "worse"), [(5, 0), (0, 1), (3, 3), (119, 2), (2600, 2400)])
def test_the_sign_test(better, worse):
    theirs = stats.binomtest(better, better + worse).pvalue
    assert statistics.sign_test(better, worse) == pytest.approx(theirs, rel=1e-9)


@pytest.mark.parametrize(("size", "tolerance"), [(5, 1e-12), (12, 1e-12), (16, 0.015)])
def test_the_swap_test(size, tolerance):
    chance = random.Random(size)
    changes = [chance.gauss(0.4, 1) for _ in range(size)]
    theirs = stats.permutation_test(
        (changes,),
        lambda sample, axis: sample.sum(axis),
        permutation_type="samples",
        n_resamples=2**size,
    )
    assert statistics.swap_test(changes) == pytest.approx(theirs.pvalue, abs=tolerance)


def resampled(values, families):
    cases = pl.DataFrame({"family_id": list(map(str, families)), "value": values})
    return statistics.bootstrap(cases, pl.col("value").mean())


def test_the_bootstrap_is_seeded_and_draws_whole_families():
    chance = random.Random(1)
    values = [chance.expovariate(1) for _ in range(50)]
    theirs = stats.bootstrap([values], lambda x, axis: x.mean(axis), method="percentile", rng=1)
    once = resampled(values, range(50))
    assert statistics.percentile_interval(once) == pytest.approx(
        tuple(theirs.confidence_interval), abs=0.015
    )
    assert once.equals(resampled(values, range(50)))
    # Ten copies of each case are no more evidence than one.
    copies = resampled(values * 10, [*range(50)] * 10)
    assert statistics.percentile_interval(copies) == pytest.approx(
        statistics.percentile_interval(once)
    )


def test_values_that_all_agree_get_no_interval():
    assert statistics.percentile_interval(resampled([1.0] * 12, range(12))) == (None, None)
