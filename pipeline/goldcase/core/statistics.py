"""Compute textbook statistics and significance tests on plain numbers."""

import math
import random
from collections.abc import Iterator, Sequence

import polars as pl

ALPHA = 0.05
# Fewer families than this cannot estimate the variance for the interval of a mean.
FEWEST_FAMILIES = 10

Z = 1.959963984540054
_SEED = 0
_MAX_RESAMPLES, _MIN_RESAMPLES = 10_000, 1_000
_MAX_DRAWS, _DRAWS_AT_ONCE = 20_000_000, 1_000_000
_ROUNDING_NOISE = 1e-12


def wilson(successes: float, trials: float) -> tuple[float, float]:
    """Return the 95% score interval without continuity correction (Newcombe 1998, method 3)."""
    centre = (successes + Z**2 / 2) / (trials + Z**2)
    half_width = Z * math.sqrt(successes * (1 - successes / trials) + Z**2 / 4) / (trials + Z**2)
    low = 0.0 if successes == 0 else centre - half_width
    high = 1.0 if successes == trials else centre + half_width
    return low, high


def student_t(freedom: float) -> float:
    """Return the 97.5% point of Student's t (Abramowitz and Stegun 26.7.5).

    It is within 1% from two degrees of freedom up, and takes fewer than one as one.
    """
    terms = (
        Z,
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return sum(term / max(freedom, 1.0) ** power for power, term in enumerate(terms))


def sign_test(better: int, worse: int) -> float:
    """Return the exact two-sided p of a sign test, which is twice the binomial tail at one half.

    On single cases this is McNemar's exact test.
    """
    changed, ways, tail = better + worse, 1, 0
    for fewer in range(min(better, worse) + 1):
        tail += ways
        ways = ways * (changed - fewer) // (fewer + 1)
    return min(1.0, 2 * tail / (1 << changed))


def sign_of(change: float) -> int:
    return 0 if abs(change) < _ROUNDING_NOISE else 1 if change > 0 else -1


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values for their number by Holm's (1979) step-down method, keeping their order."""
    adjusted, so_far = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        so_far = max(so_far, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, so_far)
    return adjusted


def swap_test(changes: Sequence[float]) -> float:
    """Return the p of a permutation test that swaps before and after within each family.

    It is exact if all changes have one size or the swaps are few enough to list, else sampled.
    """
    changes = [change for change in changes if sign_of(change)]
    if len({round(abs(change), 12) for change in changes}) <= 1:
        better = sum(change > 0 for change in changes)
        return sign_test(better, len(changes) - better)
    observed = abs(math.fsum(changes)) * (1 - 1e-9)
    if can_list_swaps(len(changes)):
        totals = [0.0]
        for change in changes:
            totals = [total + side for total in totals for side in (change, -change)]
        return sum(abs(total) >= observed for total in totals) / len(totals)
    side = pl.col("swapped").cast(pl.Float64) * 2 - 1
    change_of_draw = pl.lit(pl.Series(changes)).gather("family")
    as_large = pl.concat(
        draws.with_columns(change=side * change_of_draw)
        .group_by("resample")
        .agg(pl.col("change").sum().abs() >= observed)["change"]
        for draws in swaps(len(changes), len(changes))
    )
    sampled = (int(as_large.sum()) + 1) / (as_large.len() + 1)
    # A sample's smallest p may not survive Holm's adjustment; Hoeffding's (1963) bound goes lower.
    return min(sampled, 2 * math.exp(-((observed / math.hypot(*changes)) ** 2) / 2))


def swaps(families: int, rows: int) -> Iterator[pl.DataFrame]:
    """Yield frames of `resample`, `family` and `swapped`: every swap if few, else a sample."""
    family = pl.int_range(pl.len()) % families
    if can_list_swaps(families):
        ways = pl.select(resample=pl.int_range(2**families * families) // families)
        bit = pl.col("resample") // pl.lit(2, pl.Int64).pow(family) % 2
        yield ways.with_columns(family=family, swapped=bit == 1)
        return
    for draws in _draws(families, rows):
        yield draws.select("resample", family=family, swapped=pl.col("draw") % 2 == 1)


def can_list_swaps(families: int) -> bool:
    return 1 << families <= _MAX_RESAMPLES


def _draws(per_resample: int, rows_per_resample: int) -> Iterator[pl.DataFrame]:
    """Yield frames of `resample` and a random integer `draw`.

    They come from Python's generator, whose stream no library upgrade changes.
    """
    generator = random.Random(_SEED)
    left = max(_MIN_RESAMPLES, min(_MAX_RESAMPLES, _MAX_DRAWS // rows_per_resample))
    while left:
        at_once = min(left, max(1, _DRAWS_AT_ONCE // rows_per_resample))
        left -= at_once
        size = at_once * per_resample
        noise = pl.Series([generator.randbytes(4 * size)])
        draw = noise.bin.reinterpret(dtype=pl.Array(pl.UInt32, size)).explode(empty_as_null=False)
        yield pl.select(resample=pl.int_range(size) // per_resample, draw=draw)
