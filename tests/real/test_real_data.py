"""Public data and published vectors, with answers that were computed without goldcase."""

import csv
import io
import json
import re
import struct
import tomllib
from collections import Counter

import pytest

from goldcase import InputError
from goldcase.core.canonical import canonical
from goldcase.core.json_values import decode
from tests.read.support import reader
from tests.support import AUGUST, SHARED, copy_of_shared, fates, needs_shared, rows

pytestmark = needs_shared


def test_wiki_fair_people(tmp_path):
    workspace = copy_of_shared("real/people", tmp_path)
    assert workspace.compile().warnings == []
    assert rows(
        workspace, "SELECT lane, gate, shadow, blocked FROM lane_readiness WHERE cases > 0"
    ) == [
        ("retrieval", 388, 0, 0),
        ("ranking", 279, 0, 109),
    ]
    assert rows(workspace, "SELECT reason, cases FROM blockers") == [
        ("empty_snapshot", 76),
        ("gold_not_in_snapshot", 33),
    ]


EXPORTS = {
    "grafana_excel_sep.csv": "grafana",
    "grafana_legacy_series.csv": "grafana",
    "langfuse_events_ui.csv": "langfuse",
    "langsmith_runs.jsonl": "langsmith",
    "otlp_rag_agent.json": "otlp",
    "otlp_snake_case_ndjson.json": "otlp",
    "otlp_tempo_batches.json": "otlp",
}


@pytest.mark.parametrize("way", ["columns", "preset", "add"])
@pytest.mark.parametrize("name", EXPORTS)
def test_real_exports(bench, name, way):
    lines = (SHARED / "real/exports/EXPECTED.tsv").read_text().splitlines()
    by_name = {row["file"]: row for row in csv.DictReader(lines, delimiter="\t")}
    assert by_name.keys() == EXPORTS.keys()
    stated, path = by_name[name], SHARED / "real/exports" / name
    columns = {"task_id": stated["id_column"], "created_at": stated["time_column"]}
    columns = {field: column for field, column in columns.items() if column != "-"}
    # A preset must bring its tool's zone. Grafana writes the viewer's, which only the user knows.
    zone = "UTC" if way == "columns" or EXPORTS[name] == "grafana" else "Asia/Shanghai"
    window = f'timezone = "{zone}"\nstart = {stated["window_start"]}\nend = {stated["window_end"]}'
    if way == "add":
        workspace = bench.configure(f"[window]\n{window}\n")
        settings = workspace.add(path, settings={"unit": "span"}).sources[0]["settings"]
        assert (settings["preset"], settings["columns"]) == (EXPORTS[name], columns)
    elif way == "preset":
        workspace = bench.export(
            {name: path.read_bytes()}, f'preset = "{EXPORTS[name]}"\nunit = "span"', window, ""
        )
    else:
        records = stated["row_path"].removeprefix("(each line) ")
        settings = "" if records == "-" else f'records = "{records}"'
        mapping = ", ".join(f'{field} = "{column}"' for field, column in columns.items())
        workspace = bench.export({name: path.read_bytes()}, settings, window, mapping)
    found = Counter(fates(workspace).values())
    names = {
        "accepted": "in_window",
        "before_window": "before",
        "after_window": "after",
        "missing_timestamp" if way == "columns" else "superseded": "missing_time",
    }
    assert found == Counter({fate: int(stated[column]) for fate, column in names.items()})
    assert found.total() == int(stated["total"])


@pytest.mark.parametrize("name", [name for name in EXPORTS if EXPORTS[name] != "grafana"])
def test_real_spans_give_a_task_for_each_trace(bench, name):
    content = (SHARED / "real/exports" / name).read_text()
    if name.endswith(".csv"):
        traces = {row["traceId"] for row in csv.DictReader(io.StringIO(content))}
    else:
        traces = set(re.findall(r'(?<!\\)"trace_?[iI]d": ?"([^"]+)"', content))
    window = 'timezone = "UTC"\nstart = 2025-01-01\nend = 2027-01-01'
    workspace = bench.export({name: content}, f'preset = "{EXPORTS[name]}"', window, "")
    workspace.compile()
    assert sorted(workspace.sql("FROM population")["task_id"]) == sorted(traces)


@pytest.mark.parametrize("through_add", [False, True])
@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("ids.csv", "", {"accepted": 4, "missing_id": 1}),
        ("na_words.csv", "", {"accepted": 3}),
        ("offsets.jsonl", "", {"accepted": 2, "before_window": 1, "after_window": 1}),
        (
            "dst.csv",
            'timezone = "America/New_York"',
            {"accepted": 1, "after_window": 1, "invalid_timestamp": 1},
        ),
        ("epoch.csv", "", {"accepted": 4, "missing_timestamp": 1}),
        ("late_key.jsonl", 'keep_columns = ["error"]', {"accepted": 150}),
        ("nan.jsonl", "", {"accepted": 3, "malformed_row": 1}),
        ("ragged.csv", "", {"accepted": 2, "malformed_row": 2}),
        ("partial_times.csv", "", {"accepted": 2, "invalid_timestamp": 2}),
        ("utf16_tab.csv", "", {"accepted": 1}),
    ],
)
def test_awkward_files(bench, name, settings, expected, through_add):
    path = SHARED / "awkward" / name
    if through_add:
        workspace = bench.configure(f"[window]\n{AUGUST}")
        workspace.add(path, settings=tomllib.loads(settings))
    else:
        columns = 'task_id = ["id", "任务"], created_at = ["ts", "Time"]'
        workspace = bench.export({name: path.read_bytes()}, settings, columns=columns)
    assert Counter(fates(workspace).values()) == expected


def test_a_repeated_header(bench):
    path = SHARED / "awkward/dup_header.csv"
    with pytest.raises(InputError, match="columns 2 and 3"):
        bench.configure(f"[window]\n{AUGUST}").add(path)
    with pytest.raises(InputError, match="columns 2 and 3"):
        bench.export(path.read_bytes()).compile()


def test_rfc_8785_vectors():
    folder = SHARED / "reference/jcs"
    inputs = sorted(folder.glob("input/*.json"))
    assert len(inputs) == 6
    for path in inputs:
        expected = (folder / "output" / path.name).read_bytes()
        assert canonical(decode(path.read_text(encoding="utf-8"))).encode() == expected
    numbers = (folder / "rfc8785_appendix_b_numbers.csv").read_text().splitlines()
    for row in csv.DictReader(numbers):
        (number,) = struct.unpack(">d", bytes.fromhex(row["ieee754_hex"]))
        if re.match(r"-?\d", row["expected"]):
            assert canonical(number) == row["expected"]
        else:
            with pytest.raises(ValueError, match="NaN or an infinity"):
                canonical(number)


def test_csv_spectrum(bench):
    paths = sorted(SHARED.glob("reference/csv-spectrum/csvs/*.csv"))
    assert len(paths) == 11
    for path in paths:
        expected = json.loads((path.parents[1] / "json" / f"{path.stem}.json").read_bytes())
        found = [record.values for record in reader(bench, path.name, path.read_bytes()).records()]
        assert found == expected, path.name


@pytest.mark.parametrize("number", range(198, 206))
def test_the_gfm_table_examples(bench, number):
    examples = json.loads((SHARED / "reference/gfm/table_examples.json").read_bytes())
    (example,) = (example for example in examples if example["example"] == number)
    shown = [
        [re.sub("<.*?>", "", cell) for cell in re.findall("<t[hd](?: .*?)?>(.*)</t[hd]>", row)]
        for row in re.findall("<tr>(.*?)</tr>", example["html"], re.S)
    ]
    if not shown:
        with pytest.raises(InputError, match="has no Markdown table"):
            reader(bench, "a.md", example["markdown"])
        return
    if number == 204:  # GitHub drops the surplus cell, and goldcase rejects its row instead
        shown[-1] = []
    opened = reader(bench, "a.md", example["markdown"])
    assert [*opened.headers, *(list(at.values.values()) for at in opened.records())] == shown
