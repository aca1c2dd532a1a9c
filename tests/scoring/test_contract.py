import json

import pytest

from goldcase.core.config.privacy import PrivacyConfig
from goldcase.core.config.scoring import ScoringConfig
from goldcase.core.privacy.scanner import Scanner
from goldcase.scoring.forbidden import ForbiddenFields
from tests.scoring.support import (
    errors,
    fractions,
    ranking_case,
    with_function,
    with_saved,
)
from tests.support import rows


def test_a_scorer_sees_the_input_and_no_gold(bench):
    source = "def score(case): return {'action': 'ask', 'saw': case}"
    workspace = with_function(bench, source, "params = { k = 1, day = 2026-08-01 }", ids="a")
    assert bench.run("score", "s", "--param", "k=[2]", "--param", "id=007").returncode == 0
    ((explanation,),) = rows(workspace, "SELECT explanation FROM scores")
    saw = json.loads(explanation)["saw"]
    assert [item["candidate_ref"] for item in saw.pop("candidate_snapshot")] == ["a", "b"]
    assert saw == {
        "case_id": "a",
        "lane": "routing",
        "input_text": "a",
        "input_clues": {"name": "沈砚秋 a"},
        "params": {"k": [2], "day": "2026-08-01", "id": "007"},
    }


@pytest.mark.parametrize(
    ("prediction", "error", "detail"),
    [
        ({"action": "ask"}, "absent", 'no "ranking"'),
        ({"ranking": None}, "invalid", "valid list"),
        ({"ranking": "a"}, "invalid", 'ranking is "a", but it should be a valid list'),
        ({"ranking": [{"ref": "a"}]}, "invalid", "ranking.0.candidate_ref is missing"),
        ({"ranking": [True]}, "invalid", "ranking.0.candidate_ref"),
        ({"error": "quota"}, "crash", '"quota"'),
        ({"ranking": ["a"], "input_sha256": "0" * 64}, "stale", "s.jsonl:1"),
    ],
)
def test_a_bad_prediction_is_an_error_and_stays_in_the_denominator(
    bench, prediction, error, detail
):
    cases = [ranking_case("bad"), ranking_case("good")]
    workspace = with_saved(bench, cases, s={"bad": prediction, "good": {"ranking": ["a"]}})
    result = workspace.score("s")
    assert (errors(workspace), fractions(result)["top1"]) == ({"bad": error}, (1, 2))
    assert detail in result.failures[0]["detail"]
    assert not result.passed


def test_a_forbidden_field_fails_the_run_and_its_value_is_not_stored(bench):
    source = """
        def score(case):
            found = [{"workEmail": "ada@gullwing-maps.com"}] if case["case_id"] == "b" else []
            return {"action": "ask", "found": found, "urn": "u-123", "phone": "allowed"}
    """
    settings = '[scoring]\nforbidden_fields = "urn"\nallowed_fields = "phone"'
    workspace = with_function(bench, source, settings, ids="ab")
    result = bench.run("score", "s", "--format", "json")
    assert result.returncode == 1
    assert json.loads(result.stdout)["contract"] == {
        "errors": 0,
        "nondeterministic": 0,
        "forbidden_fields": 2,
    }
    assert rows(workspace, "SELECT forbidden_fields FROM scores") == [
        (["urn"],),
        (["found[].workEmail", "urn"],),
    ]
    kept = str(rows(workspace, "FROM scores")) + result.stdout
    kept += "".join(path.read_text(errors="replace") for path in bench.root.glob("runs/*/*"))
    assert ("ada@" in kept, "u-123" in kept, "allowed" in kept) == (False, False, True)


@pytest.mark.parametrize(
    ("key", "value", "is_forbidden"),
    [
        *((key, "x", True) for key in "Email emails E-Mail emailAddresses providerID 邮箱".split()),
        *((key, "x", True) for key in ("Phone Number", "home_phone2", "MERGE_STATUS")),
        *((key, "x", False) for key in "contact status provider microphone email_domain".split()),
        ("has_email", True, False),
    ],
)
def test_which_keys_are_forbidden(key, value, is_forbidden):
    forbidden = ForbiddenFields(ScoringConfig(), Scanner(PrivacyConfig(), "key"))
    _, found = forbidden.masked({key: value}, spared="")
    assert found == [key] * is_forbidden


def test_a_word_of_its_own_for_strong_is_pointed_out(bench):
    saved = {"c": {"ranking": [{"candidate_ref": "b", "match_level": "High"}]}}
    (warning,) = with_saved(bench, [ranking_case("c")], s=saved).score("s").warnings
    assert '"high"; only "strong"' in warning


def test_a_cache_does_not_hide_nondeterminism_and_latency_is_none(bench):
    source = """
        import os, random
        def score(case):
            why = os.getpid() if case["case_id"] == "b" else float("nan")
            return {"action": "ask", "why": [why], "latency_ms": random.random()}
    """
    result = with_function(bench, source).score("s", repeat=1)
    assert [(row["check"], row["case_id"], row["detail"]) for row in result.failures] == [
        ("nondeterministic", "b", "a second call differed in why.0")
    ]
    assert "still calls s twice" in result.warnings[0]
    assert "stability" not in fractions(result)


def test_a_scorer_declared_to_vary_has_its_repeats_averaged_and_its_stability_reported(bench):
    source = """
        import os
        def score(case):
            with open(case["case_id"], "a") as calls:
                calls.write(".")
            slips = case["case_id"] == "b" and os.path.getsize("b") == 2
            return {"action": "gather" if slips else "ask", "thoughts": os.getpid()}
    """
    workspace = with_function(bench, source, "deterministic = false")
    result = workspace.score("s", repeat=4)
    assert result.passed
    assert (fractions(result)["action_accuracy"], fractions(result)["stability"]) == (
        (2.75, 3),
        (2, 3),
    )
    assert fractions(workspace.score("s", repeat=1))["stability"] == (None, 0)
    assert (bench.root / "a").read_text() == "." * 5
