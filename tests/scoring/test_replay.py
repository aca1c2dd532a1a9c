"""The replay lane, against ir_measures and by hand."""

import random

import ir_measures
import pytest

from goldcase import RunError
from goldcase.report.comparison import comparison_page
from goldcase.report.layout import as_text
from tests.scoring.support import by_metric, with_saved
from tests.support import candidate, gold_case, rows


def replayed(case_id, used, pool="abc", provenance="weak", **more):
    snapshot, expected = list(map(candidate, pool)), {"used": list(used), **more}
    return gold_case(
        case_id,
        lanes=["replay"],
        candidate_snapshot=snapshot,
        expected=expected,
        provenance=provenance,
    )


def picks(refs, **more):
    return {"ranking": list(refs), **more}


@pytest.mark.parametrize("k", [1, 3, 10])
def test_ndcg_agrees_with_ir_measures(bench, k):
    chance, pool = random.Random(k), "abcdefghijklmn"
    used, ranked = (
        {f"c{at}": chance.sample(pool, chance.randint(1, most)) for at in range(30)}
        for most in (6, 14)
    )
    cases = [replayed(name, refs, pool) for name, refs in used.items()]
    said = {name: picks(refs) for name, refs in ranked.items()}
    workspace = with_saved(bench, cases, f"[scoring]\nk = {k}", s=said)
    found = by_metric(workspace.score("s"), provenance="weak")
    qrels, run = (
        {name: {ref: len(refs) - at for at, ref in enumerate(refs)} for name, refs in side.items()}
        for side in (used, ranked)
    )
    expected = {
        at.query_id: at.value for at in ir_measures.iter_calc([ir_measures.nDCG @ k], qrels, run)
    }
    query = "SELECT case_id, (metrics ->> 'ndcg_at_k')::DOUBLE FROM scores"
    assert dict(rows(workspace, query)) == pytest.approx(expected)
    assert found["ndcg_at_k"]["value"] == pytest.approx(sum(expected.values()) / 30)
    assert found["pool_mismatch"]["value"] is None


def test_missed_and_pool_mismatch(bench):
    cases = [replayed(name, "ab", corrected=["x"]) for name in ("same", "order", "items", "absent")]
    said = {
        "same": picks("xaba", pool=list("axbc")),
        "order": picks("a", pool=list("acb")),
        "items": picks("", pool=list("ab")),
    }
    workspace = with_saved(bench, cases, s=said)
    found = by_metric(workspace.score("s"), provenance="weak")
    assert [found[name]["value"] for name in ("missed", "pool_mismatch")] == [0 + 1 + 2 + 2, 2]
    assert rows(workspace, "SELECT metrics ->> 'ndcg_at_k' FROM scores WHERE case_id = 'same'") == [
        ("1.0",)
    ]


@pytest.mark.parametrize(
    ("lost", "verdict", "words"),
    [
        (1, "about_the_same", "about the same"),
        (2, "inconclusive", "further from"),
        (9, "further", "further from"),
    ],
)
def test_a_change_is_told_as_likeness(bench, lost, verdict, words):
    names = [f"c{at}" for at in range(51)]
    new = {name: picks("b" if at < lost else "a") for at, name in enumerate(names)}
    sides = {"old": dict.fromkeys(names, picks("a")), "new": new}
    workspace = with_saved(bench, [replayed(name, "a") for name in names], **sides)
    result = workspace.compare("old", "new", fail_on_regression=True)
    row = by_metric(result, provenance="weak")["ndcg_at_k"]
    assert (row["verdict"], row["delta"], result.passed) == (
        verdict,
        pytest.approx(-lost / 51),
        True,
    )
    page = as_text(comparison_page(result))
    assert words in page
    assert "Closer to past picks is not the same as better" in page


def test_the_largest_changes_come_first(bench):
    cases = [replayed(name, "a", provenance="real") for name in ("small", "large")]
    sides = {
        "old": {"small": picks("a"), "large": picks("b")},
        "new": {"small": picks("ba"), "large": picks("a")},
    }
    changed = with_saved(bench, cases, **sides).compare("old", "new").changed
    assert [row["case_id"] for row in changed] == ["large", "small"]


def test_both_sides_have_one_k(bench):
    cases, said = [replayed("c", "a")], {"c": picks("a")}
    run_id = with_saved(bench, cases, s=said).score("s").run_id
    with pytest.raises(RunError, match="k = 3 and the other at 10"):
        with_saved(bench, cases, "[scoring]\nk = 3", s=said).compare(run_id, "s")
