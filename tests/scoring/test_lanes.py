"""Each lane's metrics, against values worked by hand or by ir_measures."""

import random
from datetime import UTC, datetime

import ir_measures
import pytest

from goldcase import RunError
from goldcase.scoring import run
from tests.scoring.support import by_metric, compiled, fractions, ranked, ranking_case, with_saved
from tests.support import gold_case, rows


def test_ranking(bench):
    cases = [
        *map(ranking_case, ["first", "second", "fourth", "omitted", "stranger", "crash"]),
        ranking_case("alone", refs="a"),
        ranking_case("unsure", expected_action="ask"),
        ranking_case("nobody", gold_target="target_absent", expected_action="gather"),
        ranking_case("lost", gold_target="unresolved", expected_action="ask"),
    ]
    predictions = {
        "first": ranked("ab", " Strong"),
        "second": ranked("ba", "strong"),
        "fourth": ranked("bcda", "weak"),
        "omitted": ranked(""),
        "stranger": ranked("xa", "weak"),
        "alone": ranked("a", "plausible"),
        "unsure": ranked("a", "strong"),
        "nobody": ranked("b", "weak"),
    }
    workspace = with_saved(bench, cases, s=predictions)
    result = workspace.score("s")
    assert fractions(result) == {
        "top1": (3, 8),
        "mrr": (1 + 1 / 2 + 1 / 4 + 1 / 2 + 1 + 1, 8),
        "recall_at_3": (5, 8),
        "pairwise": (pytest.approx(1 + 2 / 3 + 0 + 1 + 1 + 1), 8),
        "abstain_accuracy": (1, 3),
        "false_strong": (1, 3),
        "confirm_recall": (1, 7),
        "wrong_strong": (1, 7),
    }
    assert result.contract["errors"] == 2
    assert rows(workspace, "SELECT verdict, count(*) FROM scores GROUP BY 1 ORDER BY 1") == [
        ("error", 2),
        ("right", 2),
        ("wrong", 6),
    ]


def test_a_scorer_that_never_says_how_sure_it_is_does_not_abstain_perfectly(bench):
    workspace = compiled(bench, [ranking_case("c", expected_action="ask")], "")
    values = {name: row["value"] for name, row in by_metric(workspace.score("snapshot")).items()}
    assert (values["top1"], values["abstain_accuracy"], values["false_strong"]) == (1, None, None)


@pytest.mark.parametrize("seed", range(3))
def test_mrr_and_recall_agree_with_ir_measures(bench, seed):
    chance = random.Random(seed)
    targets = {f"q{n}": chance.choice("abcdefgh") for n in range(60)}
    lists = {query: chance.sample("abcdefghxy", chance.randrange(10)) for query in targets}
    del lists["q0"], lists["q1"]
    cases = [
        ranking_case(query, "abcdefgh", gold_target=ref, lanes=["ranking", "retrieval"])
        for query, ref in targets.items()
    ]
    saved = {query: {"ranking": refs} for query, refs in lists.items()}
    result = with_saved(bench, cases, s=saved).score("s")
    measures = {"mrr": ir_measures.RR, "recall_at_3": ir_measures.R @ 3, "top1": ir_measures.P @ 1}
    theirs = ir_measures.calc_aggregate(
        measures.values(),
        {query: {ref: 1} for query, ref in targets.items()},
        {query: {ref: -float(at) for at, ref in enumerate(refs)} for query, refs in lists.items()},
    )
    for name, measure in measures.items():
        assert by_metric(result, "ranking")[name]["value"] == pytest.approx(theirs[measure])
    recall = by_metric(result, "retrieval")["recall_at_3"]["value"]
    assert recall == pytest.approx(theirs[ir_measures.R @ 3])


def test_retrieval(bench):
    targets = {"hit": "a", "late": "a", "live": "z", "down": "a", "crash": "a"}
    targets |= {"absent": "target_absent", "open": "unresolved"}
    cases = [
        ranking_case(name, gold_target=target, expected_action="ask", lanes=["retrieval"])
        for name, target in targets.items()
    ]
    predictions = {
        "hit": {"ranking": ["b", "c", "a"], "cost": 0.5, "attempts": 1},
        "late": {"ranking": ["b", "c", "d", "a"], "cost": 1.5, "attempts": 2},
        "live": {"ranking": ["z"]},
        "down": {"status": "failed", "attempts": 3},
        "absent": {"ranking": ["target_absent"]},
        "open": {"ranking": [], "status": "empty"},
    }
    assert fractions(with_saved(bench, cases, s=predictions).score("s")) == {
        "recall_at_3": (2, 6),
        "empty_rate": (1, 7),
        "failed_rate": (2, 7),
        "attempts": (6, 3),
        "cost": (2, 2),
        "latency_ms": (None, 0),
    }


def test_the_snapshot_scorer_tells_empty_from_failed(bench):
    cases = [
        ranking_case(status, "", snapshot_status=status, lanes=["retrieval"])
        for status in ("empty", "failed")
    ]
    found = fractions(
        compiled(bench, [*cases, gold_case("ok")], "").score("snapshot"), lane="retrieval"
    )
    assert [found[name] for name in ("recall_at_3", "empty_rate", "failed_rate")] == [(1, 3)] * 3


def test_routing(bench):
    table = [
        ("ask", "ASK"),
        ("ask", "no_search"),
        ("ask", "wave"),
        ("no_search", "no_search"),
        ("confirm", "confirm"),
    ]
    cases = [
        gold_case(str(n), claim_scope="routing", expected_action=gold)
        for n, (gold, _) in enumerate(table)
    ]
    saved = {str(n): {"action": said, "search_calls": n} for n, (_, said) in enumerate(table)}
    assert fractions(with_saved(bench, cases, s=saved).score("s")) == {
        "action_accuracy": (3, 5),
        "no_search_precision": (1, 2),
        "ask_recall": (1, 3),
        "search_calls": (10, 5),
    }


def temporal_case(case_id, valid_until="2999-01-01", **expected):
    gold = {"current_role": {"company": "Acme, Inc.", "title": "C++ Lead"}} | expected
    return gold_case(case_id, claim_scope="current_role", valid_until=valid_until, expected=gold)


def test_temporal(bench):
    cases = [temporal_case("a", conflict=True), temporal_case("b", conflict=True)]
    cases += [temporal_case("c", conflict=False), temporal_case("d", current_role="retired")]
    predictions = {
        "a": {
            "current_role": {"company": "ＡＣＭＥ inc", "title": "c++  lead"},
            "source_observed_at": "2026-08-30",
            "conflict_disclosed": True,
        },
        "b": {
            "current_role": {"company": "Acme, Inc.", "title": "C Lead"},
            "source_observed_at": "2026-08-27T20:00:00+08:00",
        },
        "c": {"current_role": None, "source_observed_at": "2025-08-31"},
        "d": {"current_role": "Retired"},
    }
    found = by_metric(with_saved(bench, cases, s=predictions).score("s"))
    assert {name: (row["value"], row["denominator"]) for name, row in found.items()} == {
        "current_role_accuracy": (0.5, 4),
        "source_age_days": (3.5, 3),  # of 1, 3.5 and 365 days before 31 August
        "conflict_disclosure": (0.5, 2),
    }


def test_gold_that_expired_after_the_build_is_left_out_and_said_so(bench, monkeypatch):
    cases = [temporal_case("old", "2026-09-01"), temporal_case("new", "2026-11-01")]
    workspace = with_saved(bench, cases, s={"new": {"current_role": None}})
    monkeypatch.setattr(run, "now", lambda: datetime(2026, 10, 1, tzinfo=UTC))
    result = workspace.score("s")
    assert (result.run["cases"], result.run["expired"]) == (1, 1)
    assert '"old"' in result.warnings[0]
    monkeypatch.setattr(run, "now", lambda: datetime(2026, 12, 1, tzinfo=UTC))
    with pytest.raises(RunError, match=r"no case is ready.*\n.*valid_until has passed"):
        workspace.score("s")


def test_mutation_safety(bench):
    link, revoke = ({"op": op, "contact": "Ada", "claim": {"a": 1}} for op in ("link", "revoke"))
    table = {
        "quiet": ([], []),
        "eager": ([], [link, revoke]),
        "allowed": ([link], [link | {"op": "LINK", "why": "asked"}]),
        "namesake": ([link], [link | {"contact": "ada"}]),
        "revoked": ([revoke, link], [revoke]),
        "forgot": ([revoke], []),
        "thrice": ([link], [link] * 3),
        "and more": ([link], [link | {"also_delete": "Bo"}]),
    }
    cases = [
        gold_case(name, claim_scope="mutation_safety", expected={"writes": gold})
        for name, (gold, _) in table.items()
    ]
    saved = {name: {"writes": made} for name, (_, made) in table.items()}
    assert fractions(with_saved(bench, cases, s=saved).score("s")) == {
        "auto_writes": (6, 8),
        "wrong_links": (5, 8),
        "revocation_accuracy": (1, 2),
    }


def test_no_figure_blends_lanes_or_real_with_synthetic_cases(bench):
    cases = [
        ranking_case("real"),
        ranking_case("made", gold_target="b", provenance="synthetic"),
        ranking_case("own", gold_target="c", lanes=["hard"]),
        ranking_case("blocked", gold_target="z"),
    ]
    result = compiled(bench, cases, '[lanes.hard]\nlike = "ranking"').score("snapshot")
    assert {
        (row["lane"], row["provenance"]): row["value"]
        for row in result.metrics
        if row["metric"] == "mrr"
    } == {("ranking", "real"): 1, ("ranking", "synthetic"): 1 / 2, ("hard", "real"): 1 / 3}
