"""Public data and published vectors, with answers that were computed without goldcase."""

import csv
import json
import re
import shutil
import struct
from collections import Counter

import pytest

from goldcase import InputError, Workspace
from goldcase.cases.canonical import canonical
from goldcase.read.json_values import decode
from tests.read.support import reader
from tests.support import SHARED, fates, needs_shared, rows

pytestmark = needs_shared


def test_wiki_fair_people(tmp_path):
    shutil.copytree(SHARED / "real/people/raw", tmp_path / "raw", copy_function=shutil.copyfile)
    (tmp_path / "raw").chmod(0o755)
    shutil.copyfile(SHARED / "real/people/goldcase.toml", tmp_path / "goldcase.toml")
    workspace = Workspace(tmp_path)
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


@pytest.mark.parametrize(
    "name",
    [
        "grafana_excel_sep.csv",
        "grafana_legacy_series.csv",
        "langfuse_events_ui.csv",
        "langsmith_runs.jsonl",
    ],
)
def test_real_exports(bench, name):
    lines = (SHARED / "real/exports/EXPECTED.tsv").read_text().splitlines()
    stated = next(row for row in csv.DictReader(lines, delimiter="\t") if row["file"] == name)
    columns = f'created_at = "{stated["time_column"]}"'
    if stated["id_column"] != "-":
        columns += f', task_id = "{stated["id_column"]}"'
    window = f'timezone = "UTC"\nstart = {stated["window_start"]}\nend = {stated["window_end"]}'
    workspace = bench.export(
        {name: (SHARED / "real/exports" / name).read_bytes()}, "", window, columns
    )
    found = Counter(fates(workspace).values())
    names = {
        "accepted": "in_window",
        "before_window": "before",
        "after_window": "after",
        "missing_timestamp": "missing_time",
    }
    assert found == Counter({fate: int(stated[column]) for fate, column in names.items()})
    assert found.total() == int(stated["total"])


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
def test_awkward_files(bench, name, settings, expected):
    files = {name: (SHARED / "awkward" / name).read_bytes()}
    columns = 'task_id = ["id", "任务"], created_at = ["ts", "Time"]'
    assert Counter(fates(bench.export(files, settings, columns=columns)).values()) == expected


def test_a_repeated_header(bench):
    with pytest.raises(InputError, match="columns 2 and 3"):
        bench.export((SHARED / "awkward/dup_header.csv").read_bytes()).compile()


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
