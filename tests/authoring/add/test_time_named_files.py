"""An export that is named by its time gets a glob for the files to come."""

import gzip
import json

import pytest

from goldcase.authoring.naming import dated_pattern
from goldcase.core.globs import covers
from tests.support import INSIDE


@pytest.mark.parametrize(
    ("first", "later", "unrelated"),
    [
        ("2026-08-16T09-00-00.jsonl.gz", "2026-08-16T10-20-00.jsonl.gz", "2026-08-16.jsonl.gz"),
        ("2026-08-16T09.csv", "2027-01-01T23.csv", "2026-08-16T09-notes.csv"),
        ("20260816.csv", "20260817.csv", "feedback.csv"),
        ("eu12_20260816_0900.csv", "eu12_20260817_1000.csv", "eu13_20260816_0900.csv"),
        ("log-1786870800.jsonl", "log-1786874400.jsonl", "log-production.jsonl"),
        ("1786870800123-lf-p1.csv", "1786874400456-lf-p1.csv", "1786874400456-lf-p2.csv"),
        (
            "query_result_2026-08-16T09_28_45.986784Z.csv",
            "query_result_2026-08-17T10_00_01.947Z.csv",
            "query_result_2026-08-16T09_28_45.986784Z_edited.csv",
        ),
        (
            "tickets_2026-08-16T09_28_45.98+02_00.csv",
            "tickets_2026-11-16T09_28_45.123456+01_00.csv",
            "refunds_2026-08-16T09_28_45.98+02_00.csv",
        ),
        (
            "sqllab_untitled_query_12_20260816T090311.csv",
            "sqllab_untitled_query_12_20260817T100000.csv",
            "sqllab_untitled_query_13_20260817T100000.csv",
        ),
        ("A-data-2026-08-16 09_03_11.csv", "A-data-2026-08-17 10_00_00.csv", "A-data-old.csv"),
    ],
)
def test_the_glob_finds_later_files_and_no_others(first, later, unrelated):
    pattern = dated_pattern(f"raw/{first}")
    found = [covers(pattern, f"raw/{name}") for name in (first, later, unrelated)]
    assert found == [True, True, False]


@pytest.mark.parametrize("name", ["tasks.csv", "order-123456789.csv", "2026-08-16 (1).csv"])
def test_other_names_get_no_glob(name):
    assert dated_pattern(f"raw/{name}") is None


@pytest.mark.parametrize("name", ["2026-08-16T1{}-00-00.jsonl.gz", "log-178687{}000.jsonl.gz"])
def test_the_next_hours_file_is_read_and_a_quiet_hours_joins(desk, name):
    def hour(task):
        return gzip.compress(json.dumps({"id": task, "ts": INSIDE}).encode())

    desk.add(name.format(0), hour("a"))
    assert desk.add(name.format(1), gzip.compress(b""))["action"] == "joined"
    desk.bench.write(f"evals/raw/exports/{name.format(2)}", hour("b"))
    assert desk.query("SELECT task_id FROM population ORDER BY 1") == [("a",), ("b",)]


def test_another_query_under_the_tools_one_name_stays_out_of_the_glob(desk):
    for day, column in [(15, "Question"), (16, "Amount")]:
        name = f"query_result_2026-08-{day}T09_00_00.5Z.csv"
        desk.add(name, f"ID,{column},Created At\n1,x,{INSIDE}\n")
    assert desk.query("SELECT accepted FROM ledger") == [(1,), (1,)]
