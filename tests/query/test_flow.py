import random

import pytest
from scipy.stats import fisher_exact

from goldcase.query.readability import differing_strata, fisher_test


def test_days_are_those_of_the_windows_zone(bench):
    content = """id,ts
        early,2026-07-31T18:14:59Z
        first,2026-07-31T18:15:00Z
        first,2026-07-31T18:15:00Z
        last,2026-08-01T18:14:59Z
        next,2026-08-01T18:15:00Z
        untimed,"""
    window = 'timezone = "Asia/Kathmandu"\nstart = 2026-08-01\nend = 2026-08-31'
    daily = bench.export(content.replace(" ", ""), window=window).compile().daily
    assert [tuple(row.values())[1:] for row in daily] == [
        ("2026-07-31", 0, 1, 0),
        ("2026-08-01", 2, 0, 1),
        ("2026-08-02", 1, 0, 0),
    ]


def test_the_examples_funnel(example):
    steps = {at["step"]: at["records"] for at in example.status().funnel if at["kind"] == "export"}
    assert list(steps.values())[:4] == [368, 317, 70, 40]


def test_fishers_test_is_twice_scipys_smaller_tail():
    draw = random.Random(7)
    for scale in [5, 50, 50_000] * 30:
        a, b, c, d = (draw.randrange(scale) + at for at in (0, 1, 0, 1))
        tails = (fisher_exact([[a, b], [c, d]], side).pvalue for side in ("less", "greater"))
        expected = pytest.approx(min(1, 2 * min(tails)), rel=1e-6, abs=1e-200)
        assert fisher_test(a, a + b, a + c, a + b + c + d) == expected


@pytest.mark.parametrize(("unreadable", "flagged"), [(3, []), (4, ["web"])])
def test_a_stratum_is_flagged_only_beyond_chance(unreadable, flagged):
    """All of n against none of n has p = 2 / C(2n, n): 0.1 for 3, and 0.029 for 4."""
    n = unreadable
    strata = [("all", "all", 2 * n, n), ("channel", "web", n, n), ("channel", "app", n, 0)]
    rows = [
        {"source": "s", "dimension": dimension, "stratum": stratum}
        | {"expected": size, "unreadable": lost, "rate": lost / size}
        for dimension, stratum, size, lost in strata
    ]
    assert [row["stratum"] for row in differing_strata(rows)] == flagged
