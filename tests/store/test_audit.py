import os
import subprocess
import sys

import pytest

from goldcase import BuildError
from goldcase.compile.population import window_filter
from goldcase_schemas.enforce import violation
from goldcase_schemas.tables import TABLES, frame_of
from tests.support import INSIDE, TOO_EARLY

WITHOUT_THE_FILTER = """
from goldcase.cli.main import main
from goldcase.compile.population import dispositions
dispositions.leak_verdicts = dispositions.window_verdicts = lambda *_: []
main()
"""


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"PANDERA_VALIDATION_ENABLED": "False"},
        {"PANDERA_VALIDATION_DEPTH": "SCHEMA_ONLY"},
        {"PANDERA_VALIDATION_DEPTH": "nonsense", "PANDERA_USE_NARWHALS_BACKEND": "True"},
        {"PANDERA_CACHE_DATAFRAME": "True", "PANDERA_SYNTHESIS_BACKEND": "x"},
    ],
)
def test_a_leaked_row_pushed_past_the_filter_stops_the_publish(bench, variables):
    workspace = bench.export(f"id,ts\na,{INSIDE}\n")
    published = workspace.compile().build_id
    bench.write("raw/b.csv", f"id,ts\nb,{TOO_EARLY}\n")
    command = [sys.executable, "-c", WITHOUT_THE_FILTER, "-C", bench.root, "compile"]
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert result.returncode == 2
    assert "break the rule created_at is inside the window" in result.stderr
    assert workspace.status().build_id == published
    assert os.listdir(bench.root / "compiled/builds") == [published]


def test_a_row_that_goes_missing_stops_the_publish(bench, monkeypatch):
    by_disposition = window_filter.by_disposition
    monkeypatch.setattr(window_filter, "by_disposition", lambda rows: by_disposition(rows.head(1)))
    with pytest.raises(BuildError, match=r"the ledger has 2 rejected rows.*the tables have 1"):
        bench.export(f"id,ts\na,{INSIDE}\nb,\nc,\n").compile()


def test_a_bundle_status_outside_the_taxonomy_stops_the_publish(bench, monkeypatch):
    monkeypatch.setattr("goldcase.read.bundle_files.BundleFiles._read", lambda *_: "meh")
    bench.write("b.json", "{}")
    with pytest.raises(BuildError, match=r"failed its audit.*meh"):
        bench.export(f"id,ts\na,{INSIDE}\n", 'bundles.path = "b.json"').compile()


@pytest.mark.parametrize(
    ("table", "rows", "message"),
    [
        ("ledger", [("s", "export", "f", "0" * 64, None, 3, 1, 1, 0, 0)], "read = accepted"),
        ("missing_fields", [("c", "f", "gone", None)], "gone"),
        ("missing_fields", [("c", "f", "null", None)] * 2, "unique"),
        ("readiness", [("c", "s", "routing", "gate", ["disputed"], "real")], "gates exactly"),
    ],
)
def test_the_schemas_refuse_bad_tables(table, rows, message):
    assert message in violation(TABLES[table], frame_of(table, rows))


def test_an_empty_table_still_needs_its_columns():
    schema, empty = TABLES["missing_fields"], frame_of("missing_fields")
    assert violation(schema, empty) is None
    assert "kind" in violation(schema, empty.drop("kind"))
    assert "kind" in violation(schema, empty.cast({"kind": int}))
