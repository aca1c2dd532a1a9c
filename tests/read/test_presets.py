"""Each preset reads invented rows that are written as its tool writes them."""

import csv
import gzip
import io
import json

import pytest

from goldcase import ConfigError, InputError
from tests.read.support import reader, table
from tests.support import fates, jsonl, rows, workbook

SHANGHAI = 'timezone = "Asia/Shanghai"\nstart = 2026-08-01\nend = 2026-08-31'
SPAN = {"spanId": "a", "startTimeUnixNano": "1786320000000000000", "name": "x"}
OTLP = {"resourceSpans": [{"scopeSpans": [{"spans": [SPAN]}, {}]}, {"resource": {}}]}
SNAKE = {"span_id": "a", "start_time_unix_nano": 1786320000000000000, "name": "x"}
SCORE = {"id": "a", "trace_id": "t", "data_type": "NUMERIC"}
HIT = {"_index": "i", "_id": "a", "_source": {"@timestamp": "2026-08-10T00:00:00Z"}, "name": "x"}

# Each has one row at 2026-08-10 00:00 UTC: its preset, its file, its id, and its `name`.
FILES = [
    (
        "langfuse",
        "t.csv",
        'id,timestamp,name\n"""a""","""2026-08-10T00:00:00.000Z""","""say \\""hi\\"""""\n',
        "a",
        'say "hi"',
    ),
    (
        "langfuse",
        "t.csv",
        "id,traceId,startTime,name\na,t,2026-08-10 00:00:00.000000,null\n",
        "t",
        "null",
    ),
    (
        "langfuse",
        "t.jsonl",
        jsonl(SCORE | {"timestamp": "2026-08-10 00:00:00.000", "name": "x"}),
        "a",
        "x",
    ),
    ("metabase", "t.csv", 'ID,Created At,name\n7,"八月 10, 2026, 8:00 上午",x\n', "7", "x"),
    ("langsmith", "t.csv", "id,run_type,start_time,name\na,llm,2026-08-10T00:00:00,x\n", "a", "x"),
    (
        "phoenix",
        "t.csv",
        'context.span_id,name,start_time,context.span_id\na,"1\n2",2026-08-10 00:00:00+00:00,a\n',
        "a",
        "1\n2",
    ),
    (
        "phoenix",
        "t.jsonl",
        jsonl({"context": {"span_id": "a"}, "start_time": "2026-08-10T00:00:00Z", "name": "x"}),
        "a",
        "x",
    ),
    ("otlp", "t.json", json.dumps(OTLP, indent=1), "a", "x"),
    ("otlp", "t.json", json.dumps([OTLP]), "a", "x"),
    (
        "otlp",
        "t.jsonl",
        jsonl({"batches": [{"instrumentationLibrarySpans": [{"spans": [SPAN]}]}]}),
        "a",
        "x",
    ),
    (
        "otlp",
        "t.json",
        jsonl({"resource_spans": []}, {"resource_spans": [{"scope_spans": [{"spans": [SNAKE]}]}]}),
        "a",
        "x",
    ),
    (
        "grafana",
        "Load-data-2026-08-16 09_30_00.csv",
        '"Time"\t"name"\r\n2026-08-10 08:00:00\tx\r\n'.encode("utf-16"),
        None,
        "x",
    ),
    (
        "kibana",
        "t.csv",
        '"\'@timestamp",_id,name\n"Aug 10, 2026 @ 08:00:00.000",\'-a,\'-\n',
        "-a",
        None,
    ),
    ("kibana", "t.csv", '@timestamp,_id,name\n"Aug 10, 2026 @ 08:00:00.000",-a,-\n', "-a", None),
    ("kibana", "t.json", json.dumps({"took": 1, "hits": {"hits": [HIT]}}), "a", "x"),
    ("metabase", "t.csv", 'ID,Created At,name\n7,"August 10, 2026, 8:00 AM",x\n', "7", "x"),
    ("superset", "t.csv", "id,created_at,name\n'-a,2026-08-10 08:00:00,'=a\\|b\n", "-a", "=a|b"),
    ("superset", "t.csv", "id,__timestamp,name\na,2026-08-10 08:00:00,'tis\n", "a", "'tis"),
]


@pytest.mark.parametrize("through_add", [False, True])
@pytest.mark.parametrize(
    ("preset", "name", "content", "task_id", "text"), FILES, ids=range(len(FILES))
)
def test_a_tools_file_needs_only_its_preset(
    bench, preset, name, content, task_id, text, through_add
):
    if through_add:
        workspace = bench.configure(f"[window]\n{SHANGHAI}")
        added = workspace.add(bench.write(name, content), settings={"keep_columns": ["name"]})
        assert added.sources[0]["settings"]["preset"] == preset
    else:
        settings = f'preset = "{preset}"\nkeep_columns = ["name"]'
        workspace = bench.export({name: content}, settings, SHANGHAI, "")
    assert workspace.compile().warnings == []
    query = "SELECT nullif(task_id, file || ':2'), epoch(created_at), name FROM population"
    assert rows(workspace, query) == [(task_id, 1786320000, text)]


def test_a_sources_own_settings_beat_its_presets(bench):
    content = "id,run,start_time,end_time\na,r,2026-06-01 00:00:00,2026-08-10 08:00:00\n"
    settings = 'preset = "langsmith"\ntimezone = "Asia/Shanghai"'
    workspace = bench.export(content, settings, columns='task_id = "run", created_at = "end_time"')
    workspace.compile()
    assert rows(workspace, "SELECT task_id, epoch(created_at) FROM population") == [
        ("r", 1786320000)
    ]


def test_patches_are_folded_into_their_post(bench):
    post = {"operation": "post", "start_time": "2026-08-10T00:00:00", "name": "first"}
    lines = jsonl(
        {"operation": "patch", "id": "a", "outputs": {"n": 1}},
        post | {"id": "a"},
        post | {"id": "b"},
        post | {"operation": "patch", "id": "a", "name": "last", "outputs": None},
        {"operation": "patch", "id": "orphan"},
    )
    settings = 'preset = "langsmith"\nkeep_columns = ["name", "outputs.n"]'
    workspace = bench.export({"a.jsonl": lines}, settings, columns="")
    assert fates(workspace) == {
        1: "superseded",
        2: "accepted",
        3: "accepted",
        4: "superseded",
        5: "missing_timestamp",
    }
    found = rows(workspace, 'SELECT task_id, name, "outputs.n" FROM population ORDER BY row')
    assert found == [("a", "last", "1"), ("b", "first", None)]
    assert workspace.verify().passed


def test_a_collectors_last_line_may_be_cut_off(bench):
    files = {"a.json": jsonl(OTLP) + json.dumps(OTLP)[:50]}
    assert fates(bench.export(files, 'preset = "otlp"', columns="")) == {
        1: "accepted",
        2: "malformed_row",
    }


def test_a_batch_may_be_a_very_long_line(bench):
    files = {"a.jsonl": jsonl(OTLP | {"padding": "x" * 2_000_000})}
    assert fates(bench.export(files, 'preset = "otlp"', columns="")) == {1: "accepted"}


def test_a_preset_spells_a_catalogs_cells_too(bench):
    workspace = bench.catalog("case_id,input_text\na,'@Mina who?\n", 'preset = "Superset"', "a.csv")
    workspace.compile()
    assert workspace.cases()["input_text"].to_list() == ["@Mina who?"]


def test_an_unknown_preset_names_the_nearest(bench):
    with pytest.raises(ConfigError, match='Did you mean "langfuse"'):
        bench.export("id,ts\n", 'preset = "langfuze"').compile()


TYPED = [r"C:\new\table", r'"C:\new"', '"Hello"', '"a, b"', "two\nlines", r"\\host\x", "null", "\\"]


def as_csv(lines, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(lines)
    return out.getvalue()


def texts(bench, preset, content, name="a.csv"):
    """Return the column `text`, which must be the same in blocks and in records."""
    opened = reader(bench, name, content, preset=preset)
    found = [text for _, text in table(opened, "text")]
    assert [record.values["text"] or None for record in opened.records()] == found
    return found


@pytest.mark.parametrize("written", [str, json.dumps], ids=["present", "older"])
def test_langfuse_text_is_read_as_it_was_typed(bench, written):
    time = json.dumps("2026-08-10T00:00:00.000Z")
    lines = [["id", "timestamp", "text"], *([written("a"), time, written(cell)] for cell in TYPED)]
    content = as_csv(lines, quoting=csv.QUOTE_ALL)
    assert texts(bench, "langfuse", content) == TYPED
    times = table(reader(bench, "a.csv", content, preset="langfuse"), "timestamp")
    assert {time for _, time in times} == {"2026-08-10T00:00:00.000Z"}


def test_langfuses_oldest_exports_keep_json_quotes_around_a_comma(bench):
    row = '"a","2026-08-10T00:00:00.000Z",{}\n'.format
    content = "id,timestamp,text\n" + row(r'"""a,\nb"""') + row('"c"') + row('"null"')
    assert texts(bench, "langfuse", content) == ["a,\nb", "c", None]


def test_superset_doubles_backslashes_in_csv_alone(bench):
    guarded = {"=a|b": r"'=a\|b", "|x": r"'\|x", "\tx": "'\tx", r"-a\|b": r"'-a\\|b"}
    lines = [["id", "text"], *(["a", text] for text in (*TYPED, *guarded.values()))]
    assert texts(bench, "superset", as_csv(lines, escapechar="\\")) == [*TYPED, *guarded]
    sheet = workbook([["id", "text"], ["a", r"a\\b"]])
    assert texts(bench, "superset", sheet, "a.xlsx") == [r"a\\b"]


def test_a_cell_with_a_lone_backslash_was_not_escaped(bench):
    assert texts(bench, "superset", "id,text\na,\\\\host\\x\n") == [r"\\host\x"]


def test_kibanas_words_for_no_value_are_empty(bench):
    lines = [["id", "text"], *(["a", cell] for cell in ("(null)", "(blank)", "null", r"'=a\|b"))]
    assert texts(bench, "kibana", as_csv(lines)) == [None, None, "null", r"=a\|b"]


@pytest.mark.parametrize(
    ("suffix", "empty"),
    [("csv", b""), ("csv", "\ufeff\r\n"), ("csv.gz", gzip.compress(b"")), ("csv.gz", b"")],
    ids=range(4),
)
def test_a_quiet_hours_file_has_no_records(bench, suffix, empty):
    files = {"10.csv": "id,ts,team\na,2026-08-10T00:00:00Z,x\n", f"11.{suffix}": empty}
    workspace = bench.export(files, 'strata = ["team"]')
    workspace.compile()
    assert rows(workspace, "SELECT read, accepted FROM ledger ORDER BY file") == [(1, 1), (0, 0)]


def test_a_quiet_hours_file_is_added_after_one_with_records(bench):
    workspace = bench.configure(f"[window]\n{SHANGHAI}")
    busy = bench.write("in/logs-2026-08-10.csv", "id,created_at\na,2026-08-10T00:00:00Z\n")
    quiet = bench.write("in/logs-2026-08-11.csv", "")
    with pytest.raises(InputError, match="has records first"):
        workspace.add(quiet)
    workspace.add(busy)
    assert workspace.add(quiet).sources[0]["action"] == "joined"


def test_an_empty_catalog_is_still_refused(bench):
    with pytest.raises(InputError, match="is empty"):
        bench.catalog("", name="a.csv").compile()
