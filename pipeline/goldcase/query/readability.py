"""Find the strata whose bundles are unreadable more or less often than chance explains."""

import math
from collections import Counter

from goldcase.core.results import Row, Rows
from goldcase.core.statistics import ALPHA

_NEGLIGIBLE = 1e-17


def differing_strata(missingness: Rows) -> Rows:
    """Return the strata whose readability differs from the rest, after Holm's correction."""
    found: Rows = []
    for total in (row for row in missingness if row["dimension"] == "all"):
        own = [row for row in missingness if row["source"] == total["source"] and row is not total]
        sizes = Counter(row["dimension"] for row in own)
        # Of two strata, each is the other's rest: that is one test, told of the less readable.
        tested = [
            row
            for row in own
            if sizes[row["dimension"]] > 2
            or (sizes[row["dimension"]] == 2 and row["rate"] > total["rate"])
        ]
        tests = sum(size if size > 2 else size - 1 for size in sizes.values())
        adjusted = 0.0
        results = sorted(
            (_against_rest(row, total) for row in tested), key=lambda row: row["p_value"]
        )
        for rank, result in enumerate(results):
            adjusted = max(adjusted, result["p_value"] * (tests - rank))
            if adjusted < ALPHA:
                found.append(result | {"p_value": adjusted})
    return found


def _against_rest(row: Row, total: Row) -> Row:
    counts = row["unreadable"], row["expected"], total["unreadable"], total["expected"]
    return {
        **{key: row[key] for key in ("source", "dimension", "stratum", "expected", "unreadable")},
        "rest_expected": total["expected"] - row["expected"],
        "rest_unreadable": total["unreadable"] - row["unreadable"],
        "p_value": fisher_test(*counts),
    }


def fisher_test(hits: int, size: int, all_hits: int, all_size: int) -> float:
    """Return the p of Fisher's exact test, as twice the smaller hypergeometric tail."""
    if hits * all_size < size * all_hits:
        hits, all_hits = size - hits, all_size - all_hits
    misses = all_size - all_hits
    log_first = _log_ways(all_hits, hits) + _log_ways(misses, size - hits)
    term, tail = math.exp(log_first - _log_ways(all_size, size)), 0.0
    while term > tail * _NEGLIGIBLE:
        tail += term
        term *= (all_hits - hits) * (size - hits) / ((hits + 1) * (misses - size + hits + 1))
        hits += 1
    return min(1.0, 2 * tail)


def _log_ways(among: int, chosen: int) -> float:
    return math.lgamma(among + 1) - math.lgamma(chosen + 1) - math.lgamma(among - chosen + 1)
