"""What compiles, but probably not as its author meant."""

import pytest

from goldcase import InputError
from tests.support import INSIDE, gold_case, jsonl

OVERLAY = '[sources.fixes]\nkind = "overlay"\npath = "raw/fixes.jsonl"'


def test_rejected_catalog_and_overlay_rows(bench):
    bench.write("raw/fixes.jsonl", '{"case_id": "c", "rolling": False}\n' + jsonl({"case_id": "x"}))
    cases = [gold_case(), gold_case(""), gold_case(" ")]
    warnings = bench.catalog(cases, OVERLAY).compile().warnings
    assert [warning.partition(": ")[0] for warning in warnings] == [
        "raw/cases.jsonl:2 (and 1 more row) was rejected as missing_id",
        "raw/fixes.jsonl:1 was rejected as malformed_row",
        "raw/fixes.jsonl:2 was rejected as unknown_case",
    ]


def test_a_column_that_is_no_field_is_ordinary_in_a_catalog_but_not_in_an_overlay(bench):
    bench.write("raw/fixes.jsonl", jsonl({"case_id": "c", "action": "ask"}))
    (warning,) = bench.catalog([gold_case(colour="red")], OVERLAY).compile().warnings
    assert warning.startswith('raw/fixes.jsonl: "action" is not a case field')


def test_a_clash_within_one_source_does_not_advise_a_prefix(bench):
    (warning,) = bench.catalog([gold_case(), gold_case(note="other")]).compile().warnings
    assert warning.endswith("Rename one")


def test_ids_that_a_spreadsheet_rounded(bench):
    content = f"id,ts\n1e5,{INSIDE}\n1.23457E+17,{INSIDE}\n"
    catalog = '[sources.book]\nkind = "catalog"\npath = "raw/a.csv"\ncolumns.case_id = "id"'
    in_export, in_catalog = bench.export(content, catalog).compile().warnings
    assert in_export == in_catalog
    assert in_export.startswith("raw/a.csv:3: a spreadsheet rounded the id")


def test_files_that_a_glob_misses_for_their_suffix(bench):
    for name in ("a.csv", "b.CSV", "c.xlsx", "~$c.xlsx", "README.md"):
        bench.write(f"raw/{name}", "case_id\n" + name)
    config = '[window]\ntimezone = "UTC"\n[sources.book]\nkind = "catalog"\npath = "raw/*.csv"'
    assert bench.configure(config).compile().warnings == [
        'sources.book.path passes over "raw/b.CSV", "raw/c.xlsx", for the suffix'
    ]
    with pytest.raises(InputError, match=r'There is "raw/README\.md"'):
        bench.configure(config.replace("raw/", "raw/typo/")).compile()
