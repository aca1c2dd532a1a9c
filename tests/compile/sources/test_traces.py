"""Recorded turns become weak cases."""

import json

import pytest

from goldcase import ConfigError, InputError
from tests.support import AUGUST, INSIDE, TOO_EARLY, gold_case, jsonl, rows


def turn(name, **changes):
    return {
        "id": name,
        "created_at": INSIDE,
        "query": "q",
        "pool": list("abc"),
        "used": ["a"],
    } | changes


def traces(bench, content, settings="", name="t.jsonl"):
    bench.write(f"raw/{name}", jsonl(*content) if isinstance(content, list) else content)
    source = f'[sources.t]\nkind = "traces"\npath = "raw/{name}"\n'
    return bench.configure(f"[window]\n{AUGUST}\n{source}{settings}")


def test_every_turn_is_accounted_for(bench):
    turns = [
        turn("kept"),
        turn("kept"),
        turn("old", created_at=TOO_EARLY),
        turn("timeless", created_at=None),
        turn("broken", pool=[{"name": "a"}]),
        turn("clash"),
        turn("idle", used=[]),
        turn("unrecorded", used=None),
    ]
    bench.write("raw/book.jsonl", jsonl(gold_case("clash")))
    workspace = traces(bench, turns, '[sources.book]\nkind = "catalog"\npath = "raw/book.jsonl"')
    entry = workspace.compile().ledger[0]
    counts = [entry[at] for at in ("read", "accepted", "rejected", "skipped", "leaked")]
    assert counts == [8, 3, 3, 2, 0]
    assert rows(
        workspace,
        "SELECT row, reason FROM (FROM rejected UNION FROM skipped) WHERE source = 't' ORDER BY 1",
    ) == [
        (2, "duplicate"),
        (3, "aged_out"),
        (4, "missing_timestamp"),
        (5, "malformed_row"),
        (6, "conflicting_duplicate"),
    ]
    assert rows(workspace, "SELECT case_id, status, reasons[1] FROM readiness") == [
        ("idle", "blocked", "nothing_used"),
        ("kept", "shadow", "no_independent_owner"),
        ("unrecorded", "blocked", "missing:expected.used"),
    ]
    assert workspace.verify().passed
    result = workspace.score("snapshot")
    assert (result.run["cases"], result.warnings) == (
        1,
        ["left out 1 turn in which nothing was used"],
    )


def test_corrected_and_carried_items_are_left_out(bench):
    pool = ["a", "b", {"id": "c", "corrected": True}, {"id": "d", "carried": True, "n": 1.5}, 7]
    used = [7, "a", "c", "d", {"ref": "e", "carried": True}, "f", "b"]
    workspace = traces(bench, [turn("t", pool=pool, used=used, corrected=["a"], carried=["f"])])
    assert workspace.compile().warnings == []
    assert json.loads(workspace.cases()["expected"][0]) == {
        "used": ["7", "b"],
        "corrected": ["a", "c"],
        "carried": ["d", "e", "f"],
    }
    payloads = dict(rows(workspace, "SELECT candidate_ref, payload FROM candidates"))
    assert list(payloads) == ["b", "d", "7"]
    assert json.loads(payloads["d"]).keys() == {"candidate_ref", "id", "n", "retrieved_at"}


def test_a_spreadsheet_of_turns_gives_the_same_case(bench):
    workspace = traces(bench, [turn("t", used=["b", "a"], input_clues={"mood": "calm"})])
    workspace.compile()
    before = workspace.cases()["case_sha256", "observed_at"].rows()
    settings = 'time_format = "%d.%m.%Y"\ncolumns = { query = "Text", "input_clues.mood" = "mood" }'
    content = 'ID,created_at,Text,pool,used,mood\nt,10.08.2026,q,a;b;c,"[""b"",""a""]",calm\n'
    traces(bench, content, settings, "t.csv").compile()
    assert workspace.cases()["case_sha256", "observed_at"].rows() == before


def test_they_never_gate_however_they_are_approved(bench):
    workspace = traces(bench, [turn("t")], "[gold]\nmin_labellers = 1\n")
    workspace.compile()
    workspace.approve("t", owner="team", privacy=True)
    stub = bench.root / workspace.edit("t", fields="adjudication.status").file
    stub.write_text(stub.read_text().replace("status:", "status: double_labeled"))
    workspace.compile()
    assert rows(workspace, "SELECT status, reasons FROM readiness") == [("shadow", ["weak_labels"])]


def test_personal_data_in_a_turn_blocks_it(bench):
    workspace = traces(bench, [turn("t", query="mail lin.qiu@corp-mail.cn")])
    workspace.compile()
    assert rows(workspace, "SELECT input_text FROM cases") == [(None,)]


def test_a_column_that_no_turn_has_is_named(bench):
    renamed = {key.replace("used", "used_ids"): value for key, value in turn("t").items()}
    with pytest.raises(InputError, match=r'(?s)columns\.used needs.*Did you mean "used_ids"'):
        traces(bench, [renamed]).compile()


def test_the_nightly_job_sees_how_old_the_turns_are(bench):
    workspace = traces(bench, [turn("t")], "nightly.max_age_days = 100000")
    assert workspace.nightly().passed


def test_a_flag_on_a_turn_is_no_item(bench):
    workspace = traces(bench, [turn("yes", corrected=True), turn("no", corrected=False)])
    workspace.compile()
    assert rows(workspace, "SELECT record_id, reason FROM rejected") == [("yes", "malformed_row")]
    assert rows(workspace, "SELECT expected FROM cases") == [('{"used":["a"]}',)]


def test_a_log_that_is_all_outside_the_window_says_so(bench):
    old = turn("old", created_at=TOO_EARLY)
    (warning,) = traces(bench, [old]).compile().warnings
    assert warning.startswith("no record of t is inside the window")
    assert traces(bench, [old, turn("new")]).compile().warnings == []


def test_a_nightly_limit_in_the_wrong_table_is_shown_its_place(bench):
    with pytest.raises(ConfigError, match='It belongs in the table "nightly"'):
        traces(bench, [turn("t")], "min_accepted = 2").compile()


def test_add_points_out_a_log_of_turns(bench):
    bench.configure(f"[window]\n{AUGUST}")
    file = bench.write("inbox/turns.jsonl", jsonl(turn("t")))
    assert 'kind = "traces"' in bench.run("add", file).stdout


def test_a_turn_that_was_promoted_to_gold_outlives_the_window(bench):
    promoted = gold_case("t-kept", provenance="real")
    fields = ("case_id", "provenance", "adjudication", "privacy_check")
    bench.write("raw/gold.jsonl", jsonl({name: promoted[name] for name in fields}))
    settings = 'id_prefix = "t-"\n[sources.gold]\nkind = "overlay"\npath = "raw/gold.jsonl"'
    workspace = traces(bench, [turn("kept"), turn("kept"), turn("other", query="r")], settings)
    config = bench.root / "goldcase.toml"
    config.write_text(config.read_text().replace("start = 2026-08-01", "days = 30"))
    workspace.compile()
    assert workspace.compile("2026-12-01").warnings == []
    assert rows(workspace, "SELECT case_id, status FROM readiness") == [("t-kept", "gate")]
    assert rows(workspace, "SELECT row, reason FROM skipped") == [(2, "duplicate"), (3, "aged_out")]
