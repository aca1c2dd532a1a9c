"""`freeze`, with invented people."""

import json
import sys

import pytest

from goldcase import ConfigError, Workspace
from tests.support import gold_case, jsonl, rows, standing

PROVIDER = """
import json, os, signal, sys, time

def search(case):
    with open("calls", "a") as calls:
        print(case["case_id"], *sorted(key for key in case if case[key]), file=calls)
    said = json.load(open("replies.json"))[case["case_id"]]
    if said == "kill":
        os.kill(os.getppid(), signal.SIGKILL)
    if said == "hang":
        time.sleep(60)
    return 1 / 0 if said == "crash" else said

if __name__ == "__main__":
    for line in sys.stdin:
        print("[1] asking")
        print(json.dumps(search(json.loads(line))))
"""
A, B = {"id": "a", "name": "Ada"}, {"id": "b", "name": "Bo"}


def freezing(bench, replies, runner='python = "p.py:search"', cases=None):
    bench.write("p.py", PROVIDER)
    bench.write("replies.json", json.dumps(replies))
    cases = cases or [gold_case(name, without=["candidate_snapshot"]) for name in replies]
    return bench.catalog(cases, f'[providers.search]\n{runner}\nref = "id"\n')


def asked(bench):
    return (bench.root / "calls").read_text().splitlines()


@pytest.mark.parametrize(
    "runner", ['python = "p.py:search"', f'command = [{json.dumps(sys.executable)}, "p.py"]']
)
def test_each_outcome_is_recorded_and_a_failure_stays_blocked(bench, runner):
    replies = {"ok": [B, A], "wrapped": {"candidates": [A]}, "empty": [], "crash": "crash"}
    replies |= {"said": {"candidates": [], "error": "429"}, "twice": [A, A], "bare": [{"n": 1}]}
    workspace = freezing(bench, replies, runner)
    assert len(workspace.freeze(dry=True).cases) == 7
    assert not (bench.root / "calls").exists()
    result = workspace.freeze(jobs=2)
    assert (result.passed, workspace.compile().warnings) == (False, [])
    assert dict(rows(workspace, "SELECT case_id, snapshot_status FROM cases")) == {
        **dict.fromkeys(replies, "failed"),
        "ok": "ok",
        "wrapped": "ok",
        "empty": "empty",
    }
    assert rows(workspace, "SELECT candidate_ref FROM candidates WHERE case_id = 'ok'") == [
        ("b",),
        ("a",),
    ]
    assert standing(workspace, "ok")[0] == "shadow"
    assert "missing:candidate_snapshot" in standing(workspace, "crash", "retrieval")[1]
    ((frozen,),) = rows(workspace, "SELECT DISTINCT extra ->> '$.frozen.source_sha256' FROM cases")
    assert len(frozen) == 64
    assert "ok case_id input_clues lane" in asked(bench)  # and no gold
    assert [row["case_id"] for row in workspace.freeze(dry=True).cases] == list(replies)[3:]
    assert list((bench.root / "runs").iterdir()) == []


def test_freezing_again_keeps_labels_unless_a_candidate_changed(bench):
    workspace = freezing(bench, {"c": [A, B]})
    workspace.freeze()
    labels = (
        {"case_id": "c", "labeller": who, "gold_target": "a", "expected_action": "confirm"}
        for who in ("one", "two")
    )
    workspace.add(bench.write("labels.jsonl", jsonl(*labels)))
    workspace.approve("c", owner="team", privacy=True)
    for replies, status, change in (([A, B], "ok", "unchanged"), ("crash", "failed", None)):
        bench.write("replies.json", json.dumps({"c": replies}))
        result = workspace.freeze("c")
        assert (result.file, result.cases[0]["status"], result.cases[0]["change"]) == (
            None,
            status,
            change,
        )
        assert standing(workspace) == ("gate", [])
    bench.write("replies.json", json.dumps({"c": [{"id": "z"}, B | {"name": "Bob"}, A]}))
    result = workspace.freeze("c")
    assert result.cases[0]["detail"] == 'added "z"; changed "b"; reordered'
    assert "labelled and approved again" in result.warnings[0]
    assert "stale_labels" in standing(workspace)[1]


def test_labels_from_before_the_freeze_go_stale_even_if_they_were_never_compiled(bench):
    freezing(bench, {"c": [A]})
    bench.write("raw/j.csv", "case_id,labeller,gold_target\nc,one,a\nc,two,a\n")
    judgements = '[sources.j]\nkind = "judgements"\npath = "raw/j.csv"'
    workspace = bench.configure((bench.root / "goldcase.toml").read_text() + judgements)
    workspace.freeze()
    assert "stale_labels" in standing(workspace)[1]


def test_a_killed_freeze_resumes_and_a_slow_call_times_out(bench):
    workspace = freezing(bench, {"one": [A], "two": "kill", "three": "hang"})
    assert bench.run("freeze", env={}).returncode == -9
    bench.write("replies.json", json.dumps({"two": [B], "three": "hang"}))
    result = workspace.freeze(resume=True, timeout=2)
    assert [row["status"] for row in result.cases] == ["ok", "ok", "failed"]
    assert [line.split()[0] for line in asked(bench)] == ["one", "two", "two", "three"]


def test_expired_renews_only_the_rolling_cases_whose_date_has_passed(bench):
    cases = [
        gold_case(name, rolling=True, valid_until=until)
        for name, until in (("old", "2026-08-20"), ("new", "2999-01-01"))
    ]
    workspace = freezing(bench, {"old": [A]}, cases=cases)
    assert workspace.freeze(expired=True).case_ids == ["old"]
    workspace.compile()
    query = "SELECT date_diff('day', now(), valid_until) FROM cases WHERE case_id = 'old'"
    assert rows(workspace, query)[0][0] in (29, 30)
    assert workspace.freeze(expired=True).cases == []


def test_personal_data_reaches_no_file(bench):
    workspace = freezing(bench, {"c": [A | {"contact": "ada.lovell@gmail.com"}]})
    assert "[email]" in (bench.root / workspace.freeze().file).read_text()
    assert standing(workspace)[0] == "shadow"
    with pytest.raises(ConfigError, match='Did you mean "search"'):
        workspace.freeze(provider="serch")


def test_one_command_makes_the_examples_person_cases_ready(tmp_path):
    workspace = Workspace.init(tmp_path, example=True)
    query = (
        "SELECT shadow, blocked FROM source_readiness WHERE source = 'public' AND lane = 'ranking'"
    )
    workspace.compile()
    assert rows(workspace, query) == [(0, 41)]
    assert workspace.freeze().passed
    workspace.compile()
    assert rows(workspace, query) == [(41, 0)]
