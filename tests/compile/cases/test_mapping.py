import csv
import io
import json
import random
from datetime import UTC, datetime

import pytest

from goldcase import InputError
from goldcase.lanes.registry import FIELDS
from tests.support import gold_case, jsonl, rows

OVERLAY = '[sources.fixes]\nkind = "overlay"\npath = "raw/fix*"\n'


def as_csv(*records):
    out = io.StringIO()
    writer = csv.DictWriter(out, records[0])
    writer.writeheader()
    for record in records:
        writer.writerow({k: v if isinstance(v, str) else json.dumps(v) for k, v in record.items()})
    return out.getvalue()


def test_one_case_has_one_hash_in_every_format(bench):
    case = gold_case()
    flat = gold_case(without=["input_clues"]) | {
        "Input_Clues.name": case["input_clues"]["name"],
        "input_clues.title": "—",
    }
    cells = [value if isinstance(value, str) else json.dumps(value) for value in flat.values()]
    markdown = "\n".join(f"| {' | '.join(line)} |" for line in (flat, ["-"] * len(flat), cells))
    found = set()
    for name, content in {"a.jsonl": jsonl(case), "a.csv": as_csv(case), "a.md": markdown}.items():
        workspace = bench.catalog(content, name=name)
        workspace.compile()
        found |= set(
            rows(workspace, "SELECT case_sha256, status FROM cases JOIN readiness USING (case_id)")
        )
    assert [status for _, status in found] == ["gate"]


def test_columns_values_defaults_and_extra(bench):
    workspace = bench.catalog(
        '编号,姓名,别名,动作,负责人,隐私,备注,备注\n007,Null,"Park, Mina；小朴", 追问 ,,是,x,y\n',
        'id_prefix = "k-"\n'
        'columns = { case_id = "编号", input_clues.name = "姓名", aliases = "别名",'
        ' expected_action = "动作",'
        ' "adjudication.owner" = "负责人", "privacy_check.passed" = "隐私" }\n'
        'values.expected_action = { "追问" = "ask" }\n'
        'defaults = { lanes = "routing", observed_at = 2026-08-01,'
        ' adjudication = { owner = "team" } }\n'
        'timezone = "Asia/Shanghai"',
        name="a.csv",
    )
    workspace.compile()
    expected = {
        "case_id": "k-007",
        "row": 2,
        "input_clues": '{"name":"Null"}',
        "aliases": ["Park, Mina", "小朴"],
        "expected_action": "ask",
        "lanes": ["routing"],
        "provenance": "real",
        "observed_at": datetime(2026, 7, 31, 16, tzinfo=UTC),
        "adjudication": {"status": None, "owner": "team", "labeller_kind": "human"},
        "privacy_check": {"passed": True},
        "extra": '{"备注":"x","备注 (column 8)":"y"}',
    }
    assert workspace.cases().select(*expected).to_dicts() == [expected]


def test_each_kind_of_missing_is_told_apart(bench):
    values = {"null": None, "blank": " ", "placeholder": "n/a", "invalid": ["a"]}
    cases = [gold_case(kind, gold_target=value) for kind, value in values.items()]
    cases += [
        gold_case("absent", without=["gold_target"]),
        gold_case("TBD", input_clues={"name": "N/A"}),
    ]
    workspace = bench.catalog(cases)
    workspace.compile()
    found = rows(workspace, "SELECT case_id, field, kind FROM missing_fields")
    assert found == [(kind, "gold_target", kind) for kind in [*values, "absent"]]


def test_a_default_fills_a_blank_but_not_a_placeholder(bench):
    cases = [gold_case("a", expected_action=""), gold_case("b", expected_action="TODO")]
    workspace = bench.catalog(cases, 'defaults.expected_action = "ask"')
    workspace.compile()
    assert rows(workspace, "SELECT expected_action FROM cases") == [("ask",), (None,)]


def test_ids_are_kept_as_typed_and_rows_without_one_are_rejected(bench):
    workspace = bench.catalog(
        '{"case_id": 1.10}\n{"case_id": 1.1}\n{"case_id": ""}\n{"x": 1}\n{oops\n'
    )
    workspace.compile()
    assert rows(workspace, "SELECT case_id FROM cases") == [("1.10",), ("1.1",)]
    assert rows(workspace, "SELECT row, reason FROM rejected") == [
        (3, "missing_id"),
        (4, "missing_id"),
        (5, "malformed_row"),
    ]


def test_clashing_ids_are_all_rejected_until_a_prefix_parts_them(bench):
    bench.write("raw/more.jsonl", jsonl(gold_case("a")))
    other = '[sources.more]\nkind = "catalog"\npath = "raw/more.jsonl"\n'
    cases = [gold_case("a"), gold_case("b"), gold_case("b")]
    workspace = bench.catalog(cases, other)
    (warning,) = workspace.compile().warnings
    assert "raw/cases.jsonl:1 and raw/more.jsonl:1" in warning
    assert "sources.more.id_prefix" in warning
    assert rows(workspace, "SELECT read, accepted, rejected, skipped FROM ledger") == [
        (3, 1, 1, 1),
        (1, 0, 1, 0),
    ]
    assert bench.catalog(cases, other + 'id_prefix = "m-"').compile().warnings == []
    assert workspace.cases()["case_id"].to_list() == ["a", "b", "m-a"]


def test_an_overlay_completes_a_case_and_the_later_file_wins(bench):
    whole = gold_case(input_clues={"name": "沈砚秋 c", "company": "青岚"})
    bench.write(
        "raw/fix1.csv",
        "case_id,gold_target,input_clues.company,expected_action\nc,b,青岚,\nghost,a,,\n",
    )
    bench.write("raw/fix2.jsonl", jsonl({"case_id": "c", "gold_target": "a"}))
    workspace = bench.catalog([gold_case(gold_target="TBD"), whole | {"case_id": "whole"}], OVERLAY)
    workspace.compile()
    assert rows(workspace, "SELECT count(*), count(DISTINCT case_sha256) FROM cases") == [(2, 1)]
    assert rows(workspace, "FROM missing_fields") == []
    assert rows(workspace, "SELECT record_id, reason FROM rejected") == [("ghost", "unknown_case")]


@pytest.mark.parametrize(("second", "accepted"), [({"note": "x"}, 2), ({"gold_target": "a"}, 0)])
def test_overlay_rows_for_one_case_must_not_disagree(bench, second, accepted):
    bench.write(
        "raw/fix.jsonl", jsonl({"case_id": "c", "gold_target": "b"}, {"case_id": "c"} | second)
    )
    assert bench.catalog([gold_case()], OVERLAY).compile().ledger[1]["accepted"] == accepted


def test_a_misspelt_field_is_warned_of(bench):
    (warning,) = (
        bench.catalog([gold_case(without=["gold_target"], gold_taget="a")]).compile().warnings
    )
    assert 'Did you mean "gold_target"?' in warning


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("id,x\n1,2\n", "", 'columns.case_id = "id"'),
        ("case_id,note,note\n1,2,3\n", "", "columns 2 and 3"),
        ("case_id,said\n1,2\n", 'columns.input_text = "sayd"', 'Did you mean "said"'),
        ("case_id,observed_at\n1,03/04/2026\n", "", "time_format"),
        ("case_id\n1\n", f'sha256 = "{"0" * 64}"', "is not the file that sources.book.sha256 pins"),
    ],
)
def test_a_catalog_that_cannot_be_read_as_configured(bench, content, settings, message):
    with pytest.raises(InputError, match=message):
        bench.catalog(content, settings, name="a.csv").compile()


def test_any_value_in_any_field_gives_a_case_and_a_build_that_verifies(bench):
    rng = random.Random(2)
    junk = [None, "", "TBD", "x", "[", "{}", "\ud83d", "\0", 0, 1.5, 2**70, True, float("inf")]
    junk += [[], {}, [None], ["\ud83d"], [{}], [[]], {"x": {"y": []}}, {"\ud83d": 1}]
    cases = []
    for path in FIELDS.keys() - {"case_id"}:
        parent, _, key = path.partition(".")
        for value in junk:
            change = {parent: {key: value}} if key and rng.random() < 0.5 else {path: value}
            cases.append(gold_case(str(len(cases)), **change))
    for value in junk:
        for key in ("candidate_ref", "retrieved_at"):
            snapshot = [gold_case()["candidate_snapshot"][0] | {key: value}]
            cases.append(gold_case(str(len(cases)), candidate_snapshot=snapshot))
    workspace = bench.catalog(cases)
    workspace.compile()
    assert workspace.cases().height == len(cases)
    assert workspace.verify().differences == []
