"""Public labels and published coefficients."""

import json

import pytest

from tests.compile.cases.test_judgements import agreement_of
from tests.support import SHARED, copy_of_shared, needs_shared, rows

pytestmark = needs_shared


def published(name):
    return json.loads((SHARED / "reference/stats.json").read_bytes())[name]["cases"]


def test_brighter_emotions(tmp_path):
    workspace = copy_of_shared("real/emotions", tmp_path)
    (agreement,) = workspace.compile().agreement
    counts = "SELECT status, reasons, count(*) FROM readiness GROUP BY ALL ORDER BY 1"
    assert rows(workspace, counts) == [("blocked", ["disputed"], 86), ("gate", [], 214)]
    assert (agreement["field"], round(agreement["alpha"], 4)) == ("expected.labels", 0.7986)


def test_wiki_fair_people_have_no_finding_and_no_person_on_both_sides(tmp_path):
    workspace = copy_of_shared("real/people", tmp_path)
    with (tmp_path / "goldcase.toml").open("a") as config:
        config.write("\n[split]\n")
    report = workspace.compile()
    assert (report.privacy_findings, report.warnings) == ([], [])
    sides = "SELECT list(DISTINCT split) AS sides FROM cases GROUP BY gold_target"
    assert rows(workspace, f"SELECT DISTINCT * FROM ({sides}) ORDER BY 1") == [
        (["dev"],),
        (["holdout"],),
    ]


def test_published_kappas(bench):
    for case in published("cohen_kappa"):
        pairs = [
            (i, j)
            for i, line in enumerate(case["table"])
            for j, n in enumerate(line)
            for _ in range(n)
        ]
        kappa = agreement_of(bench, list(zip(*pairs, strict=True)))["kappa"]
        assert (round(kappa, 4), kappa) == (case["published"], pytest.approx(case["computed"]))


def test_published_alphas(bench):
    for case in published("krippendorff_alpha_nominal"):
        alpha = agreement_of(bench, case["raters_by_units"])["alpha"]
        assert (round(alpha, 3), alpha) == (case["published"], pytest.approx(case["computed"]))
