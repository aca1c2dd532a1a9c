import hashlib

import pytest

from tests.support import INSIDE, TOO_EARLY, candidate, gold_case, rows

ROLE = {"current_role": {"company": "青岚", "title": "CEO"}}
EMPTY_LIST_SHA256 = hashlib.sha256(b"[]").hexdigest()


def judged(status="double_labeled", **more):
    return {"adjudication": {"status": status, "owner": "team"} | more}


def in_lane(lane, **changes):
    return {"lanes": [lane]} | changes


# name: (changes to a case that gates, status, reasons)
SCENARIOS = {
    "complete": (in_lane("ranking"), "gate", []),
    "no input": (
        in_lane("routing", input_clues={"company_time": "any"}),
        "blocked",
        ["missing:input"],
    ),
    "text is input": (in_lane("routing", input_clues=None, input_text="hi"), "gate", []),
    "no action": (
        in_lane("routing", expected_action="待定"),
        "blocked",
        ["missing:expected_action"],
    ),
    "odd action": (
        in_lane("routing", expected_action="wave"),
        "blocked",
        ["invalid:expected_action"],
    ),
    "nobody found": (in_lane("retrieval", candidate_snapshot=[]), "gate", []),
    "nothing to rank": (in_lane("ranking", candidate_snapshot=[]), "blocked", ["empty_snapshot"]),
    "no snapshot": (
        in_lane("retrieval", candidate_snapshot=None),
        "blocked",
        ["missing:candidate_snapshot"],
    ),
    "retrieval missed": (in_lane("retrieval", gold_target="z"), "gate", []),
    "target elsewhere": (in_lane("ranking", gold_target="z"), "blocked", ["gold_not_in_snapshot"]),
    "abstain": (in_lane("ranking", gold_target="Unresolved", expected_action="ask"), "gate", []),
    "confirm nobody": (
        in_lane("ranking", gold_target="target_absent"),
        "blocked",
        ["contradictory_gold"],
    ),
    "synthetic ranking": (in_lane("ranking", provenance="synthetic"), "gate", []),
    "synthetic retrieval": (
        in_lane("retrieval", provenance="synthetic_candidate_replay"),
        "blocked",
        ["synthetic_snapshot"],
    ),
    "undecided provenance": (
        in_lane("retrieval", provenance="TBD"),
        "blocked",
        ["missing:provenance"],
    ),
    "ref twice": (
        in_lane("ranking", candidate_snapshot=[candidate("a")] * 2),
        "blocked",
        ["invalid:candidate_snapshot"],
    ),
    "undated candidate": (
        in_lane("ranking", candidate_snapshot=[{"candidate_ref": "a"}]),
        "blocked",
        ["invalid:candidate_snapshot"],
    ),
    "false empty": (
        in_lane("ranking", snapshot_status="empty"),
        "blocked",
        ["invalid:snapshot_status"],
    ),
    "right hash": (
        in_lane("retrieval", candidate_snapshot=[], snapshot_sha256=EMPTY_LIST_SHA256.upper()),
        "gate",
        [],
    ),
    "wrong hash": (
        in_lane("retrieval", snapshot_sha256=EMPTY_LIST_SHA256),
        "blocked",
        ["snapshot_hash_mismatch"],
    ),
    "valid to the end": (in_lane("temporal", expected=ROLE, valid_until="2026-08-31"), "gate", []),
    "expired": (
        in_lane("temporal", expected=ROLE, valid_until="2026-08-30"),
        "blocked",
        ["expired"],
    ),
    "no role": (
        in_lane("temporal"),
        "blocked",
        ["missing:expected.current_role", "missing:valid_until"],
    ),
    "no writes allowed": (in_lane("mutation_safety", expected={"writes": []}), "gate", []),
    "writes unknown": (
        in_lane("mutation_safety", expected={"writes": None}),
        "blocked",
        ["missing:expected.writes"],
    ),
    "writes as prose": (
        in_lane("mutation_safety", expected={"writes": "none"}),
        "blocked",
        ["invalid:expected.writes"],
    ),
    "class for labels": (in_lane("labels", expected={"class": "up"}), "gate", []),
    "no labels": (in_lane("labels"), "blocked", ["missing:expected.labels"]),
    "sets": (in_lane("sets", expected={"direct": ["a"]}), "gate", []),
    "replay": (in_lane("replay"), "blocked", ["missing:expected.used"]),
    "own lane": (in_lane("strict"), "blocked", ["missing:input_clues.company"]),
    "no lane": ({"claim_scope": None}, "blocked", ["missing:claim_scope"]),
    "no lanes": ({"lanes": []}, "blocked", ["missing:lanes"]),
    "misspelt lane": (in_lane("rankng"), "blocked", ["invalid:lanes"]),
    "disputed": (in_lane("routing", **judged("disputed")), "blocked", ["disputed"]),
    "adjudicated": (in_lane("routing", **judged("adjudicated")), "gate", []),
    "one labeller": (
        in_lane("routing", **judged("single_labeled")),
        "shadow",
        ["not_double_labeled"],
    ),
    "author": (
        in_lane("routing", **judged(owner=" Scorer-Author")),
        "shadow",
        ["no_independent_owner"],
    ),
    "owner to come": (
        in_lane("routing", **judged(owner="TBD")),
        "shadow",
        ["no_independent_owner"],
    ),
    "model": (in_lane("routing", **judged(labeller_kind="model")), "shadow", ["model_labelled"]),
    "misspelt model": (
        in_lane("routing", **judged(labeler_kind="model")),
        "blocked",
        ["invalid:adjudication", "no_independent_owner", "not_double_labeled"],
    ),
    "weak": (in_lane("routing", provenance="weak"), "shadow", ["weak_labels"]),
    "private": (in_lane("routing", privacy_check={"passed": False}), "blocked", ["privacy_failed"]),
    "unchecked": (in_lane("routing", privacy_check=None), "shadow", ["privacy_unchecked"]),
    "passed as text": (
        in_lane("routing", privacy_check={"passed": "false"}),
        "blocked",
        ["invalid:privacy_check.passed", "privacy_unchecked"],
    ),
    "undated": (
        in_lane("routing", observed_at="", source_tier=None),
        "shadow",
        ["missing:observed_at", "missing:source_tier"],
    ),
    "bad date": (in_lane("routing", observed_at="last week"), "blocked", ["invalid:observed_at"]),
    "immature": (in_lane("routing", maturity="draft"), "blocked", ["maturity:draft"]),
    "bad evidence": (
        in_lane(
            "routing", input_clues={"name": "x", "evidence": {"name": {"reliability": "so-so"}}}
        ),
        "blocked",
        ["invalid:input_clues.evidence"],
    ),
}
SETTINGS = """blocking_maturity = ["draft"]
[gold]
not_owners = ["scorer-author"]
[lanes.strict]
like = "ranking"
requires = ["input_clues.company"]
"""


def test_each_rule_of_readiness(bench):
    cases = [gold_case(name, **changes) for name, (changes, _, _) in SCENARIOS.items()]
    workspace = bench.catalog(cases, SETTINGS)
    workspace.compile()
    found = {
        name: tuple(rest)
        for name, *rest in rows(workspace, "SELECT case_id, status, reasons FROM readiness")
    }
    assert found == {name: scenario[1:] for name, scenario in SCENARIOS.items()}


def test_gold_settings_let_a_single_model_label_gate(bench):
    case = gold_case(**judged("single_labeled", labeller_kind="model"))
    workspace = bench.catalog([case], "[gold]\nmin_labellers = 1\nallow_model_labels = true")
    workspace.compile()
    assert rows(workspace, "SELECT DISTINCT status FROM readiness") == [("gate",)]


def test_the_views_add_the_reasons_up(bench):
    workspace = bench.catalog(
        [
            gold_case("ready"),
            gold_case("one", without=["gold_target", "privacy_check"]),
            gold_case("two", without=["gold_target", "expected_action"]),
            gold_case("shy", without=["privacy_check"], lanes=["ranking"], provenance="synthetic"),
        ],
        window='timezone = "UTC"',
    )
    workspace.compile()
    assert rows(workspace, "FROM lane_readiness") == [
        ("routing", 0, 0, 0, 0, 0),
        ("retrieval", 3, 1, 0, 2, 0),
        ("ranking", 4, 1, 1, 2, 1),
        ("temporal", 0, 0, 0, 0, 0),
        ("mutation_safety", 0, 0, 0, 0, 0),
    ]
    assert rows(workspace, "SELECT * EXCLUDE lane FROM blockers WHERE lane = 'ranking'") == [
        ("missing:gold_target", "blocked", 2, 1),
        ("missing:expected_action", "blocked", 1, 0),
        ("privacy_unchecked", "shadow", 2, 1),
    ]


@pytest.mark.parametrize(
    ("times", "reasons"),
    [([TOO_EARLY], ["task_leaked"]), ([TOO_EARLY, INSIDE], []), (["2026-07-30"], []), ([], [])],
)
def test_a_task_seen_only_as_a_leak_blocks_its_case(bench, times, reasons):
    # The file claims from 29 July, so a row of 30 July has aged out without leaking.
    lines = "".join(f"t,{time}\n" for time in times)
    bench.write("raw/2026-08-28.csv", f"task_id,created_at\nother,{INSIDE}\n{lines}")
    export = '[sources.logs]\nkind = "export"\npath = "raw/*.csv"\nexported_on = "filename"'
    window = 'timezone = "UTC"\ndays = 30\nend = 2026-08-31'
    workspace = bench.catalog([gold_case(task_id="t", lanes=["ranking"])], export, window=window)
    workspace.compile()
    assert rows(workspace, "SELECT reasons FROM readiness") == [(reasons,)]


def test_temporal_and_rolling_cases_are_in_the_rolling_split(bench):
    cases = [
        gold_case("a"),
        gold_case("b", rolling=True),
        gold_case("c", claim_scope="current_role"),
    ]
    workspace = bench.catalog(cases)
    workspace.compile()
    assert rows(workspace, "SELECT split FROM cases") == [("dev",), ("rolling",), ("rolling",)]


def test_labelled_may_have_either_spelling(bench):
    adjudication = {"status": "Double_Labelled", "owner": "team"}
    workspace = bench.catalog([gold_case(adjudication=adjudication)])
    workspace.compile()
    assert workspace.cases(status="gate")["adjudication"][0]["status"] == "double_labeled"
