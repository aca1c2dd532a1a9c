"""Against scipy."""

import random

import numpy
import pytest
from scipy import stats

from goldcase.core import statistics
from goldcase.scoring import intervals
from goldcase.scoring.intervals import Family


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


def test_changes_of_one_size_get_the_exact_test_however_many():
    theirs = stats.binomtest(30, 40).pvalue
    assert statistics.swap_test([0.5] * 30 + [-0.5] * 10) == pytest.approx(theirs, rel=1e-9)


def test_a_sampled_swap_test_can_go_below_one_in_its_samples_but_not_below_the_truth():
    assert 2 / 2**60 <= statistics.swap_test([1, 2] * 30) < 1e-9


@pytest.mark.parametrize("freedom", [2, 2.7, 9, 19, 1000])
def test_students_t(freedom):
    assert statistics.student_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=0.01)


def test_holm():
    """By hand: 0.005 × 4, 0.01 × 3, 0.03 × 2, and 0.04 × 1 raised to the one before."""
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def rate_interval(families):
    found = intervals.share_estimate({str(n): Family(*at) for n, at in enumerate(families)})
    return found.low, found.high


@pytest.mark.parametrize("n", [1, 2, 8, 49, 279])
def test_with_one_case_a_family_a_rate_has_exactly_wilsons_interval(n):
    for k in range(n + 1):
        assert rate_interval([(1, 1)] * k + [(1, 0)] * (n - k)) == statistics.wilson(k, n)


@pytest.mark.parametrize("right", [0, 3, 10])
def test_copies_of_a_case_are_no_more_evidence_than_the_case(right):
    copies = rate_interval([(10, 10)] * right + [(10, 0)] * (10 - right))
    theirs = stats.binomtest(right, 10).proportion_ci(method="wilson")
    assert copies == pytest.approx(tuple(theirs))


def test_on_many_families_a_mean_has_about_students_interval():
    values = numpy.random.default_rng(0).normal(size=5000)
    ours = intervals.mean_interval({str(n): Family(1, at) for n, at in enumerate(values)})
    theirs = stats.ttest_1samp(values, 0).confidence_interval()
    assert ours == pytest.approx(tuple(theirs), abs=0.002)


def test_amounts_that_all_agree_get_no_interval():
    assert intervals.mean_interval({str(n): Family(1, 7) for n in range(12)}) == (None, None)
