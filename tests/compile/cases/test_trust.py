"""Gold, labels and approvals count only for what they were given of."""

import unicodedata
from datetime import UTC, datetime, timedelta

import pytest

from goldcase.core.person_names import first_spellings, is_same_person
from tests.support import candidate, gold_case, jsonl, rows

ROLE = {"company": "Larch", "title": "CTO"}


def reasons(workspace):
    """Compile, and give each case's reasons in the first of its lanes."""
    workspace.compile()
    return dict(rows(workspace, "SELECT case_id, first(reasons) FROM readiness GROUP BY 1"))


def sources(bench, **kinds):
    for kind, records in kinds.items():
        bench.write(f"raw/{kind}.jsonl", jsonl(*records))
    return "".join(f'[sources.{at}]\nkind = "{at}"\npath = "raw/{at}.jsonl"\n' for at in kinds)


def in_lane(lane, case_id, **changes):
    return gold_case(case_id, lanes=[lane], **changes)


def temporal(case_id, role=ROLE, **changes):
    usual = {"expected": {"current_role": role}, "valid_until": "2030-01-01"}
    return in_lane("temporal", case_id, **usual | changes)


def test_gold_that_a_lane_cannot_check_does_not_gate(bench):
    cases = [
        in_lane("mutation_safety", "write", expected={"writes": [{"op": "set", "claim": "x"}]}),
        in_lane("mutation_safety", "kwargs", expected={"writes": [{"op": "set", "kwargs": {}}]}),
        temporal("since", ROLE | {"since": 2020}),
        temporal("blank", {"company": "TBD", "title": ""}),
        in_lane("sets", "refs", expected={"direct": ["a"], "related": ["b"]}),
        in_lane("sets", "direct", expected={"direct": ["a", "candidates 2"]}),
        in_lane("sets", "related", expected={"direct": ["a"], "related": ["z"]}),
        in_lane("sets", "open", expected={"direct": ["z"]}, without=["candidate_snapshot"]),
        in_lane("replay", "used", expected={"used": ["z"]}),
        in_lane("labels", "typo", expected={"class": "a", "min_confidnce": 0.9}),
        in_lane("labels", "own", expected={"class": "a", "rationale": "any"}),
    ]
    assert reasons(bench.catalog(cases)) == {
        "write": [],
        "kwargs": ["invalid:expected.writes"],
        "since": ["invalid:expected.current_role"],
        "blank": ["invalid:expected.current_role"],
        "refs": [],
        "direct": ["invalid:expected.direct"],
        "related": ["invalid:expected.related"],
        "open": [],
        "used": ["gold_not_in_snapshot"],
        "typo": ["invalid:expected.min_confidence"],
        "own": [],
    }


def test_a_path_that_finds_nothing_gets_a_warning(bench):
    case = gold_case(messages=[{"content": "hi"}])
    warnings = bench.catalog([case], 'columns.input_text = "messages.3.content"').compile().warnings
    assert '"messages.3.content" finds nothing in any row' in warnings[0]
    assert (
        bench.catalog([case], 'columns.input_text = "messages.0.content"').compile().warnings == []
    )


def test_an_overlay_voids_what_was_declared_of_the_values_that_it_changes(bench):
    again = {"adjudication": {"status": "adjudicated"}, "privacy_check": {"passed": True}}
    overlays = {
        "input": {"input_text": "new"},
        "snapshot": {"candidate_snapshot": [candidate("a")]},
        "same": {"gold_target": "a", "input_clues": {"name": "沈砚秋 same"}, "note": "fine"},
        "gold": {"gold_target": "b"},
        "text": {"expected": {"home": "12 Elm Street"}},
        "declared": {"input_text": "new too"} | again,
        "failed": {"input_text": "newer"},
    }
    cases = [gold_case(name) for name in overlays]
    cases[-1] |= {
        "adjudication": {"status": "disputed", "owner": "x"},
        "privacy_check": {"passed": False},
    }
    laid = ({"case_id": name} | fields for name, fields in overlays.items())
    assert reasons(bench.catalog(cases, sources(bench, overlay=laid))) == {
        "input": ["not_double_labeled", "privacy_unchecked"],
        "snapshot": ["not_double_labeled", "privacy_unchecked"],
        "same": [],
        "gold": ["not_double_labeled"],
        "text": ["privacy_unchecked"],
        "declared": [],
        "failed": ["disputed", "privacy_failed"],
    }


CHANGES = {
    "same": {"note": "not exported", "maturity": "ripe"},
    "gold": {"gold_target": "b"},
    "text": {"expected": {"home": "12 Elm Street"}},
    "tier": {"source_tier": "public_web"},
    "time": {"observed_at": "2026-08-11"},
    "input": {"input_text": "new"},
}


@pytest.mark.parametrize("is_stored", [False, True])
def test_an_approval_is_of_all_that_an_export_carries(bench, is_stored):
    cases = [gold_case(name, without=["privacy_check"]) for name in CHANGES]
    workspace = bench.catalog(cases)
    if is_stored:  # as an earlier release wrote it, with the input's hash alone
        workspace.compile()
        seen = workspace.cases().select("case_id", "input_sha256").to_dicts()
        said = (row | {"owner": "team", "privacy_checked": True} for row in seen)
        bench.catalog(cases, sources(bench, approvals=said))
        assert not any(reasons(workspace).values())
    else:
        workspace.approve(*CHANGES, owner="team", privacy=True)
    bench.write("raw/cases.jsonl", jsonl(*(case | CHANGES[case["case_id"]] for case in cases)))
    stale = ["privacy_unchecked", "stale_labels"]
    assert reasons(workspace) == dict.fromkeys(CHANGES, stale) | {"same": []}
    assert workspace.export("jsonl", bench.root / "out").cases == 1
    assert workspace.approve(*CHANGES, owner="team", privacy=True).case_ids == list(CHANGES)[1:]
    assert not any(reasons(workspace).values())


def test_judgements_never_override_an_overlay(bench):
    said = [
        {"case_id": name, "labeller": who, "gold_target": "a", "expected_action": "confirm"}
        for name in ("agrees", "differs")
        for who in "xy"
    ]
    laid = [{"case_id": "agrees", "gold_target": "a"}, {"case_id": "differs", "gold_target": "b"}]
    cases = [gold_case("agrees"), gold_case("differs")]
    workspace = bench.catalog(cases, sources(bench, judgements=said, overlay=laid))
    assert 'different gold, which blocks 1 case: "differs"' in workspace.compile().warnings[0]
    assert reasons(workspace) == {"agrees": [], "differs": ["overlay_conflict"]}


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("Zhang Wei", "zhang  wei"),
        ("Zhang Wei", "Wei, Zhang"),
        ("Zhang Wei", "zhang_wei"),
        ("wei.zhang", "ZhangWei"),
        ("Wen-Sheng Li", "Li Wensheng"),
        ("张伟", "张 伟"),
        ("张伟", "伟\u3000张"),
        ("José O'Neil", "Jose ONeil"),
        ("rater-1", "Rater 1"),
    ],
)
def test_two_spellings_of_one_person(name, other):
    assert is_same_person(name, other)
    assert first_spellings([name, other]) == {name: name, other: name}


def test_different_people_stay_apart():
    names = ["Amy", "May", "rater12", "rater21", "rater 1.2", "AB", "BA", "🙂", "🙃", "1", "2"]
    names += ["team 1 rater 2", "team 2 rater 1", "张伟", "张薇"]
    assert list(first_spellings(names).values()) == names


def test_one_person_is_one_labeller_and_one_author(bench):
    pairs = {
        "twice": ("Zhang Wei", "wei_zhang"),
        "author": ("Ana", "Lee, Sam"),
        "two": ("Ana", "Bo"),
    }
    said = [
        {"case_id": name, "labeller": who, "gold_target": "a", "expected_action": "confirm"}
        for name, people in pairs.items()
        for who in people
    ]
    settings = sources(bench, judgements=said) + '[gold]\nnot_owners = "sam.lee"'
    found = reasons(bench.catalog(list(map(gold_case, pairs)), settings))
    assert found == {"twice": ["not_double_labeled"], "author": ["not_double_labeled"], "two": []}


def test_a_case_observed_in_the_future_does_not_gate(bench):
    now = datetime.now(UTC)
    times = {"today": now + timedelta(hours=12), "typo": now + timedelta(days=3650)}
    cases = [gold_case(name, observed_at=time.isoformat()) for name, time in times.items()]
    assert reasons(bench.catalog(cases)) == {"today": [], "typo": ["observed_in_future"]}


def test_one_input_or_one_task_is_one_family(bench):
    texts = [
        "Où est Zoé?",
        unicodedata.normalize("NFD", " où  est\nZOÉ? "),
        "Où est Léa?",
        "x",
        "y",
    ]
    bare = ["input_clues", "candidate_snapshot"]
    cases = [gold_case(f"c{at}", bare, input_text=text) for at, text in enumerate(texts)]
    cases[3]["task_id"] = cases[4]["task_id"] = "t1"
    later = candidate("a") | {"retrieved_at": "2026-08-12"}
    snapshots = [candidate("a"), candidate("b")], [candidate("b"), later], [candidate("c")]
    cases += (
        gold_case(f"s{at}", bare[:1], input_text="Which?", candidate_snapshot=snapshot)
        for at, snapshot in enumerate(snapshots)
    )
    workspace = bench.catalog(cases)
    workspace.compile()
    assert workspace.cases()["family_id"].to_list() == "c0 c0 c2 c3 c3 s0 s0 s2".split()


def test_cases_leaves_the_holdout_out_unless_asked(bench):
    workspace = bench.catalog([gold_case("held"), temporal("rolls")], "[split]\nholdout = 1")
    workspace.compile()
    found = [workspace.cases(split=at)["case_id"].to_list() for at in (None, "holdout", "all")]
    assert found == [["rolls"], ["held"], ["held", "rolls"]]
