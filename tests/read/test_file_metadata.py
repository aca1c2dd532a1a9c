"""The readers apply the metadata that a Parquet file or a workbook has about its values."""

import io
import json
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, to_excel

from goldcase import InputError
from tests.read.support import reader, table
from tests.support import rows, workbook

MOOD = {"_type": "ClassLabel", "names": ["sad", "glad"]}
NOON = datetime.fromisoformat("2026-08-10 12:00")


def parquet(column, feature=None, **options):
    described = {"huggingface": json.dumps({"info": {"features": {"x": feature}}})}
    pq.write_table(pa.table({"x": column}, metadata=described), out := io.BytesIO(), **options)
    return out.getvalue()


def values(bench, content):
    return [record.values["x"] for record in reader(bench, "a.parquet", content).records()]


@pytest.mark.parametrize(
    ("feature", "stored", "meant"),
    [
        (MOOD, [1, 0, -1, None], ["glad", "sad", None, None]),
        (MOOD, ["1", "sad"], ["1", "sad"]),
        ({"_type": "List", "feature": MOOD}, [[1, 0], None, []], [["glad", "sad"], None, []]),
        ([MOOD], pa.array([[1], [0]], pa.list_(pa.int8(), 1)), [["glad"], ["sad"]]),
        (
            {"_type": "Sequence", "feature": {"a": MOOD, "b": {"_type": "Value"}}},
            [{"a": [0], "b": [0]}, None],
            [{"a": ["sad"], "b": [0]}, None],
        ),
        ({"_type": "Value", "dtype": "int64"}, [1, -1], [1, -1]),
    ],
)
def test_a_class_is_read_as_its_name(bench, feature, stored, meant):
    assert values(bench, parquet(stored, feature)) == meant


def test_class_names_reach_every_batch_and_an_exports_columns(bench):
    assert values(bench, parquet([[1], None] * 1_500, [MOOD])) == [["glad"], None] * 1_500
    opened = reader(bench, "a.parquet", parquet([1, -1], MOOD))
    assert table(opened, "x") == [(1, "glad"), (2, None)]


def test_a_class_without_a_name_is_refused(bench):
    with pytest.raises(InputError, match='"x" has the class 2, but its metadata names only 2'):
        values(bench, parquet([2], MOOD))


def test_int96_is_utc_at_any_depth_and_in_any_year(bench):
    far = NOON.replace(year=9999)
    kind = pa.struct({"n": pa.map_(pa.string(), pa.int8()), "at": pa.list_(pa.timestamp("us"))})
    column = pa.array([{"n": None, "at": [NOON, far]}], kind)
    content = parquet(column, use_deprecated_int96_timestamps=True, store_schema=False)
    assert values(bench, content)[0]["at"] == [f"{time.isoformat()}+00:00" for time in (NOON, far)]


def test_the_sources_zone_does_not_move_an_int96_time(bench):
    content = parquet([NOON], use_deprecated_int96_timestamps=True, store_schema=False)
    settings, columns = 'timezone = "Asia/Shanghai"', 'created_at = "x"'
    workspace = bench.export({"a.parquet": content}, settings, columns=columns)
    workspace.compile()
    assert rows(workspace, "SELECT created_at FROM population") == [(NOON.replace(tzinfo=UTC),)]


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_a_plain_serial_counts_from_its_workbooks_first_day(bench, epoch):
    def book(*header):
        cells = [header, [45000, to_excel(NOON, epoch)], [45001, NOON]]
        return workbook(cells, change=lambda book: setattr(book, "epoch", epoch))

    meant = [(name, NOON.replace(tzinfo=UTC)) for name in ("45000", "45001")]
    export = bench.export({"a.xlsx": book("id", "ts")})
    export.compile()
    assert rows(export, "SELECT task_id, created_at FROM population ORDER BY 1") == meant
    catalog = bench.catalog(book("case_id", "observed_at"), name="a.xlsx")
    catalog.compile()
    assert rows(catalog, "SELECT case_id, observed_at FROM cases ORDER BY 1") == meant
