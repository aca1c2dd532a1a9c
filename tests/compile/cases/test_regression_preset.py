"""A labelled regression set reads as it is."""

import json

from goldcase import Workspace
from tests.support import jsonl, rows, standing

PRESET = 'preset = "regression"\n'
GOLD = {"threads": ["终端"], "thesis_impact": "增强", "min_confidence": 0.5, "max_confidence": None}


def sample(case_id, **changes):
    case = {"id": case_id, "title": "标题", "content": "正文", "occurred_at": "2026-05-27T20:00:00"}
    return case | {"expected": GOLD} | changes


def test_its_fields_are_mapped_and_nothing_is_lost(bench):
    samples = [{"_meta": "v1"}, sample("r1", _note="why"), sample("r2", content=" ")]
    workspace = bench.catalog(samples, PRESET, window='timezone = "Asia/Shanghai"')
    report = workspace.compile()
    assert (report.warnings, report.ledger[0]["read"]) == ([], 2)
    first, second = workspace.cases(lane="labels", status="shadow").to_dicts()
    assert (first["input_text"], second["input_text"], first["note"]) == ("正文", "标题", "why")
    assert (first["row"], first["observed_at"].hour) == (2, 12)
    assert json.loads(first["extra"]) == {"title": "标题"}
    assert json.loads(first["expected"]) == GOLD | {"labels": ["终端"], "class": "增强"}


def test_a_disputed_case_needs_a_note(bench):
    samples = [
        sample("bare", disputed=True),
        sample("noted", disputed=True, _note="it is a restart"),
        sample("calm", disputed=False),
        sample("open", adjudication={"status": "disputed"}),
    ]
    workspace = bench.catalog(samples, PRESET)
    workspace.compile()
    query = "SELECT case_id, reason FROM case_reasons WHERE severity = 'blocked' ORDER BY ALL"
    assert rows(workspace, query) == [
        ("bare", "missing:note"),
        ("open", "disputed"),
        ("open", "missing:note"),
    ]


def test_a_band_that_nothing_could_meet_is_invalid(bench):
    workspace = bench.catalog([sample("c", expected=GOLD | {"max_confidence": 0.4})], PRESET)
    assert standing(workspace, lane="labels")[1][0] == "invalid:expected.max_confidence"


def test_a_file_without_ids_is_numbered_and_says_so(bench):
    samples = [{"_meta": ""}, {"title": "a", "expected": GOLD}, {"title": "b", "expected": GOLD}]
    workspace = bench.catalog(samples, PRESET)
    assert "has no ids" in workspace.compile().warnings[0]
    assert workspace.cases(status="shadow")["case_id"].to_list() == ["2", "3"]


def test_the_sources_own_columns_win(bench):
    workspace = bench.catalog([sample("c")], PRESET + 'columns.input_text = "title"')
    workspace.compile()
    assert workspace.cases()["input_text"].to_list() == ["标题"]


def test_add_knows_it(bench):
    workspace = Workspace.init(bench.root / "evals")
    file = bench.write("news.jsonl", jsonl({"_meta": "v1"}, sample("r1"), sample("r2")))
    (added,) = workspace.add(file, holdout=True).sources
    assert (added["kind"], added["settings"]["preset"], added["notes"][1:]) == (
        "catalog",
        "regression",
        [],
    )
    workspace.compile()
    assert workspace.cases(lane="labels", status="shadow").height == 2
