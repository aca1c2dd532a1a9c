"""JSON documents are streamed, in each of their layouts."""

import gzip
import json
import random
import tracemalloc

import duckdb
import polars as pl
import pytest

from goldcase import InputError
from goldcase.cli.main import _message
from goldcase.core import limits
from goldcase.read import text
from goldcase.read.json import reader as json_reader
from goldcase.read.json.cursor import BrokenJsonError, Cursor
from tests.read.support import reader, table
from tests.support import jsonl

ITEMS = ["1.10", "-1e+30", "9" * 40, "-Infinity", "true", '"a\\"\\ud83d\\ude00]"', "[ ]"]
ITEMS += ['{"k" :\n [1.0, {"": null}],\r\n "秋": NaN}']


def cut_up(document, rng):
    size = rng.randint(1, 40)
    return (document[start : start + size] for start in range(0, len(document), size))


def test_values_come_as_typed_wherever_the_pieces_end():
    for seed in range(200):
        rng = random.Random(seed)
        items = rng.choices([*ITEMS, '{"a": [1,],}'], k=12)
        cursor = Cursor(cut_up("[" + " ,\n".join(items) + "]", rng))
        assert [cursor.take() for _ in cursor.items()] == items, seed


def test_a_fault_has_the_place_that_the_json_module_gives():
    for seed in range(200):
        rng = random.Random(seed)
        document = "[" + " ,\n".join(rng.choices(ITEMS, k=12)) + "]"
        place = rng.randrange(1, len(document))
        document = document[:place] + rng.choice(["", "\x01" + document[place:]])
        with pytest.raises(json.JSONDecodeError) as expected:
            json.loads(document)
        with pytest.raises(BrokenJsonError) as found:
            Cursor(cut_up(document, rng)).skip()
        place = expected.value.lineno, expected.value.colno
        assert (found.value.line, found.value.column) == place, seed


def spans(*records):
    return {"resourceSpans": [{"scopeSpans": [{"spans": records}], "resource": {"id": "r"}}]}


@pytest.mark.parametrize(
    ("layout", "settings"),
    [
        (lambda records: json.dumps(records), {}),
        (lambda records: json.dumps({"data": records, "n": 1}, indent=1), {}),
        (lambda records: json.dumps([spans(*records)]), {"preset": "otlp"}),
        (lambda records: jsonl(*map(spans, records)), {"preset": "otlp"}),
    ],
)
def test_a_document_is_never_held_whole(bench, monkeypatch, layout, settings):
    content = layout([{"id": str(n), "pad": "x" * 4_000} for n in range(3_000)]).encode()
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1_000)
    for module in (text, json_reader):
        monkeypatch.setattr(module, "CHUNK_BYTES", 100_000)
    opened = reader(bench, "a.json", content, **settings)
    tracemalloc.start()
    found = table(opened, "id", "resource.id")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [(n + 1, str(n), "r" if settings else None) for n in range(3_000)]
    assert peak < len(content) / 3


def test_a_fault_far_into_a_document_has_its_place(bench):
    content = "[\n" + '{"id": "a"},\n' * 50_000 + '{"id" "b"}]'
    with pytest.raises(InputError, match=r"a\.json:50002:7 is not JSON"):
        table(reader(bench, "a.json", content), "id")


@pytest.mark.parametrize("nested", [False, True])
def test_a_long_first_line_does_not_make_lines_a_document(bench, nested):
    records = [{"id": "a", "pad": "x" * 2 * limits.MIB}, {"id": "b"}, {"id": "c"}]
    content = jsonl(*(map(spans, records) if nested else records))[:-3]
    opened = reader(bench, "a.json", content, **({"preset": "otlp"} if nested else {}))
    assert table(opened, "id") == [(1, "a"), (2, "b"), (3, "malformed")]


@pytest.mark.parametrize("signal", ["resourceLogs", "resource_metrics"])
def test_otlp_may_open_with_another_signal(bench, signal):
    other = {signal: [{"resource": {}, "pad": "x" * 200_000}]}
    span = {"spanId": "a", "traceId": "t", "startTimeUnixNano": "1786320000000000000"}
    file = bench.write("otel.jsonl", jsonl(*[other] * 8, spans(span)))
    (source,) = bench.configure('[window]\ntimezone = "UTC"\ndays = 30').add(file).sources
    assert (source["settings"]["preset"], source["records"]) == ("otlp", 1)


@pytest.mark.parametrize("settings", [{}, {"preset": "otlp"}, {"records": "data[]"}])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.yaml"])
@pytest.mark.parametrize("content", [b"", b" \n", b"[]", gzip.compress(b"")], ids=range(4))
def test_an_empty_file_has_no_records(bench, name, content, settings):
    opened = reader(bench, name, content, **settings)
    assert (table(opened, "id"), list(opened.records()), opened.warnings) == ([], [], [])


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ('{"id": {"0": "a", "1": "b"}, "n": {"0": 1.10, "1": null}}', [None, None]),
        ('{"id": {"x": "a", "y": "b"}, "n": {"x": 1.10, "y": null}}', ["x", "y"]),
        ('{"id": ["a", "b"], "n": [1.10, null]}', [None, None]),
        ('{"columns": ["id", "n"], "index": [3, 7], "data": [["a", 1.10], ["b", null]]}', "37"),
        ('{"columns": ["id", "n"], "data": [["a", 1.10], ["b", null]]}', [None, None]),
    ],
)
def test_a_table_by_columns_or_split(bench, content, keys):
    found = table(reader(bench, "a.json", content), "id", "n", "(key)")
    assert found == [(1, "a", "1.10", keys[0]), (2, "b", None, keys[1])]


@pytest.mark.parametrize(
    "content", ['{"x": {"id": 1, "n": 1}, "y": {"id": 2, "n": 2}}', '{"id": "a", "n": {"0": 1}}']
)
def test_other_objects_are_not_tables(bench, content):
    assert [record.values for record in reader(bench, "a.json", content).records()] == [
        json.loads(content)
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"id": ["a", "b"], "n": [1]}', '"n" has other rows'),
        ('{"columns": ["id", "n"], "data": [["a", 1], ["b"]]}', "row 2 of its data has 1 value"),
    ],
)
def test_a_ragged_table_is_refused(bench, content, message):
    with pytest.raises(InputError, match=message):
        reader(bench, "a.json", content)


def test_running_out_of_memory_is_not_called_a_fault():
    with pytest.raises(duckdb.OutOfMemoryException) as caught:
        duckdb.connect(config={"memory_limit": "1MB", "temp_directory": ""}).sql(
            "SELECT list(range) FROM range(10000000)"
        ).fetchall()
    panic = pl.exceptions.PanicException("memory allocation of 64 bytes failed")
    for error in (MemoryError(), OSError(12, "no room"), caught.value, panic):
        assert _message(error).startswith("the machine ran out of memory")
    assert "a fault in goldcase" in _message(KeyError("x"))


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_an_empty_document_of_cases_is_refused(bench, name):
    with pytest.raises(InputError, match="is empty"):
        bench.catalog("\n", "", name).compile()
