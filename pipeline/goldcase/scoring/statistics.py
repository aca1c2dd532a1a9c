"""Intervals and tests. A family of cases, not a case, is the unit that is independent."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

ALPHA = 0.05
# With fewer, a percentile interval is much narrower than the 95% that it claims.
FEWEST_FAMILIES = 10

_Z = 1.959963984540054
_SEED = 0
_MOST_RESAMPLES, _FEWEST_RESAMPLES = 10_000, 1_000
_DRAWS_IN_ALL, _DRAWS_AT_ONCE = 20_000_000, 1_000_000
_ROUNDING_NOISE = 1e-12

Interval = tuple[float, float] | tuple[None, None]


def wilson(successes: float, trials: int) -> tuple[float, float]:
    """The 95% score interval, without continuity correction (Newcombe 1998, method 3)."""
    centre = (successes + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * math.sqrt(successes * (1 - successes / trials) + _Z**2 / 4) / (trials + _Z**2)
    return 0.0 if successes == 0 else centre - reach, 1.0 if successes == trials else centre + reach


def sign_test(better: int, worse: int) -> float:
    """Exact and two-sided: twice the binomial tail at one half. On single cases it is McNemar's."""
    changed, ways, tail = better + worse, 1, 0
    for fewer in range(min(better, worse) + 1):
        tail += ways
        ways = ways * (changed - fewer) // (fewer + 1)
    return min(1.0, 2 * tail / (1 << changed))


def sign_of(change: float) -> int:
    return 0 if abs(change) < _ROUNDING_NOISE else 1 if change > 0 else -1


def bootstrap(cases: pl.DataFrame, statistic: pl.Expr) -> pl.Series:
    """`statistic` of each resample, which draws whole families (`family_id`) with replacement."""
    return rounded(
        drawn.group_by("resample", maintain_order=True).agg(value=statistic)["value"]
        for drawn in resamples(cases)
    )


def resamples(cases: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The rows of several resamples at a time, each with its number as `resample`."""
    numbered = cases.with_columns(draw=pl.col("family_id").rank("dense") - 1).drop("family_id")
    families = numbered["draw"].n_unique()
    for draws in _draws(families, cases.height):
        drawn = draws.with_columns(pl.col("draw") % families)
        yield drawn.join(numbered, on="draw", maintain_order="left")


def rounded(values: Iterable[pl.Series]) -> pl.Series:
    # Threads add floats in any order, and a seeded result must not show it.
    return pl.concat(values).cast(pl.Float64).drop_nulls().round(10)


def percentile_interval(resampled: pl.Series) -> Interval:
    """None where every resample agrees, since that shows a small sample and not certainty."""
    low, high = (resampled.quantile(share, "linear") for share in (ALPHA / 2, 1 - ALPHA / 2))
    return (None, None) if low is None or high is None or low == high else (low, high)


def bootstrap_p(deltas: pl.Series) -> float:
    """Twice the share of resamples that are on the rarer side of zero, or at it."""
    rarer = min(int((deltas <= 0).sum()), int((deltas >= 0).sum()))
    return min(1.0, 2 * (rarer + 1) / (deltas.len() + 1))


def swap_test(changes: Sequence[float]) -> float:
    """How often swapping before and after within families gives as large a total change.

    It is exact while the swaps are few enough to list, and sampled after that.
    """
    changes = [change for change in changes if sign_of(change)]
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
    return (int(as_large.sum()) + 1) / (as_large.len() + 1)


def swaps(families: int, rows: int) -> Iterator[pl.DataFrame]:
    """`resample`, `family` and `swapped`: all the ways to swap if few, and otherwise a sample."""
    family = pl.int_range(pl.len()) % families
    if can_list_swaps(families):
        ways = pl.select(resample=pl.int_range(2**families * families) // families)
        bit = pl.col("resample") // pl.lit(2, pl.Int64).pow(family) % 2
        yield ways.with_columns(family=family, swapped=bit == 1)
        return
    for draws in _draws(families, rows):
        yield draws.select("resample", family=family, swapped=pl.col("draw") % 2 == 1)


def can_list_swaps(families: int) -> bool:
    return 1 << families <= _MOST_RESAMPLES


def _draws(per_resample: int, rows_per_resample: int) -> Iterator[pl.DataFrame]:
    """Random integers from Python's generator, whose stream no library upgrade changes."""
    generator = random.Random(_SEED)
    left = max(_FEWEST_RESAMPLES, min(_MOST_RESAMPLES, _DRAWS_IN_ALL // rows_per_resample))
    while left:
        at_once = min(left, max(1, _DRAWS_AT_ONCE // rows_per_resample))
        left -= at_once
        size = at_once * per_resample
        noise = pl.Series([generator.randbytes(4 * size)])
        draw = noise.bin.reinterpret(dtype=pl.Array(pl.UInt32, size)).explode(empty_as_null=False)
        yield pl.select(resample=pl.int_range(size) // per_resample, draw=draw)
