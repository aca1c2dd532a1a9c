"""The example has the figures of the study that it is modelled on."""

import csv
from collections import Counter
from datetime import datetime

from tests.support import CHECKOUT, rows


def test_the_export(example):
    query = "SELECT read, accepted, leaked FROM ledger WHERE source = 'dashboard'"
    assert rows(example, query) == [(368, 317, 51)]
    with (example.path / "raw/exports/dashboard-2026-08-16.csv").open(encoding="utf-8") as export:
        times = {row["id"]: row["created_at"] for row in csv.DictReader(export)}
    start = datetime.fromisoformat("2026-07-17T00:00:00+08:00")
    leaked = {name for name, time in times.items() if datetime.fromisoformat(time) < start}
    assert {name for (name,) in rows(example, "SELECT record_id FROM rejected")} == leaked
    assert sum(times[name] >= "2026-07-17" for name in leaked) == 6  # only by their offset


def test_the_bundles(example):
    statuses = Counter(
        rows(example, "SELECT bundle_status FROM population WHERE task_type = 'person'")
    )
    assert (statuses.pop(("readable",)), statuses.total()) == (40, 30)
    assert len(statuses) >= 6
    spread = """
        SELECT max(rate) - min(rate) > 0.4 FROM missingness
        WHERE dimension IN ('channel', 'week') GROUP BY dimension"""
    assert rows(example, spread) == [(True,), (True,)]


def test_the_catalogs(example):
    assert rows(example, "SELECT source, lane, gate, shadow, blocked FROM source_readiness") == [
        ("frozen", "retrieval", 0, 3, 0),
        ("frozen", "ranking", 0, 2, 0),
        ("frozen", "temporal", 0, 2, 0),
        ("public", "routing", 0, 5, 0),
        ("public", "retrieval", 0, 0, 41),
        ("public", "ranking", 0, 0, 41),
        ("public", "temporal", 0, 0, 4),
        ("real", "routing", 0, 1, 0),
        ("real", "retrieval", 0, 0, 15),
        ("real", "ranking", 0, 0, 15),
        ("real", "mutation_safety", 0, 8, 0),
        ("replay", "ranking", 0, 11, 0),
    ]
    rolling = example.cases(lane="temporal", split="rolling").filter(source="public")
    assert rolling["case_id"].to_list() == ["P32", "P33", "P37", "P39"]
    assert rows(example, "SELECT cases FROM maturity WHERE source = 'real'") == [
        (9,),
        (8,),
        (6,),
        (1,),
    ]
    assert rows(example, "SELECT DISTINCT adjudication.labeller_kind FROM cases") == [("model",)]


def test_the_replay_cases(example):
    query = """
        SELECT gold_target <> 'unresolved', expected_action <> 'confirm', count(*) FROM cases
        WHERE source = 'replay' AND catalog_ref IN (SELECT case_id FROM cases)
        GROUP BY ALL ORDER BY ALL"""
    assert rows(example, query) == [(False, True, 3), (True, False, 7), (True, True, 1)]


def test_the_checkouts_lock_is_the_examples(example):
    assert (example.path / "goldcase.lock").read_bytes() == (
        CHECKOUT / "goldcase.lock"
    ).read_bytes()
