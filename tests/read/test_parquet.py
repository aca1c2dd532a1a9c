import io
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from goldcase import InputError
from tests.read.support import reader, table
from tests.support import candidate, fates, gold_case, rows


def parquet(content):
    out = io.BytesIO()
    pq.write_table(content if isinstance(content, pa.Table) else pa.table(content), out)
    return out.getvalue()


def test_typed_columns_are_read_as_text(bench):
    content = parquet(
        {
            "id": pa.array([7345678901234567891, None]),
            "cost": [Decimal("1.10"), None],
            "meta": [{"kind": "秋"}, None],
            "tags": pa.array([[("k", "v")], None], pa.map_(pa.string(), pa.string())),
            "blob": [b"text", b"\xff"],
        }
    )
    found = table(
        reader(bench, "a[1].parquet", content), "id", "cost", "meta.kind", "tags.k", "blob"
    )
    assert found == [
        (1, "7345678901234567891", "1.10", "秋", "v", "text"),
        (2, None, None, None, None, "ff"),
    ]


@pytest.mark.parametrize(
    ("zone", "fate"), [(None, "before_window"), ("UTC", "accepted"), ("Asia/Tokyo", "accepted")]
)
def test_only_a_time_without_a_zone_takes_the_sources(bench, zone, fate):
    times = pa.array([datetime(2026, 8, 1, 3, tzinfo=UTC)], pa.timestamp("ns", zone))
    files = {"a.parquet": parquet({"id": ["a"], "ts": times})}
    assert fates(bench.export(files, 'timezone = "Asia/Shanghai"')) == {1: fate}


def test_a_catalog_keeps_its_nested_values(bench):
    workspace = bench.catalog(parquet(pa.Table.from_pylist([gold_case()])), name="a.parquet")
    workspace.compile()
    assert rows(workspace, "SELECT DISTINCT status FROM readiness") == [("gate",)]
    assert rows(workspace, "SELECT retrieved_at FROM candidates LIMIT 1") == [
        (datetime.fromisoformat(candidate("a")["retrieved_at"]),)
    ]


def test_a_cut_off_file_is_refused(bench):
    with pytest.raises(InputError, match=r"a\.parquet is not readable as Parquet"):
        reader(bench, "a.parquet", parquet({"id": ["a"]})[:-20])


def test_a_column_that_python_cannot_hold_does_not_stop_an_export(bench):
    columns = {
        "id": ["a", "b"],
        "ts": ["2026-08-10", "2026-06-01"],
        "wide": pa.array([1, 2], pa.decimal256(50, 2)),
        "never": pa.array([2**62, 0], pa.timestamp("us")),
        "odd_zone": pa.array([0, 1], pa.timestamp("us", "+05:17")),
        "far_day": pa.array([2**30, 0], pa.date32()),
    }
    workspace = bench.export({})
    (bench.root / "raw").mkdir()
    pq.write_table(pa.table(columns), bench.root / "raw/a.parquet")
    assert fates(workspace) == {1: "accepted", 2: "before_window"}
