"""Lanes that goldcase.toml declares, and the free-form input."""

import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from goldcase.compile.cases.mapping import input_value
from goldcase.core.config.lanes import LaneConfig
from goldcase.lanes.registry import workspace_lanes
from goldcase.workspace import Workspace
from tests.authoring.support import fill, sheet_for
from tests.compile.cases.support import FILE, case_frames
from tests.support import CHECKOUT, gold_case, rows


@pytest.mark.parametrize(
    ("shape", "given", "stored"),
    [
        ("text", "007", "007"),
        ("texts", "a, b", ["a", "b"]),
        ("number", "1.5", 1.5),
        ("flag", "No", False),
        ("json", '{"a": 1}', {"a": 1}),
        (["warm", "cold"], "WARM", "warm"),
        ([1, 2], "2.0", 2),
        ("number", "many", None),
        ("flag", "perhaps", None),
        ("text", ["a"], None),
        (["warm", "cold"], "hot", None),
    ],
)
def test_gold_has_its_declared_shape_or_is_invalid(shape, given, stored):
    lanes = workspace_lanes({"own": LaneConfig(gold={"k": shape})})
    frames = case_frames(gold_case(lanes=["own"], expected={"k": given}), lanes=lanes)
    invalid = frames.gaps.filter(kind="invalid")["field"].to_list()
    assert invalid == ["expected.k"] * (stored is None)
    if stored is not None:
        assert json.loads(frames.cases["expected"][0]) == {"k": stored}


def test_a_column_named_input_is_the_input_only_of_a_case_without_another(bench):
    workspace = bench.catalog(
        "input,input_text\nWhy?,\nunread,Who?\n", 'columns = { case_id = "(hash)" }', "a.csv"
    )
    workspace.compile()
    first, second = (
        hashlib.sha256(text).hexdigest() for text in (b'{"input":"Why?"}', b'{"input_text":"Who?"}')
    )
    assert rows(workspace, "SELECT case_id, input, input_sha256 FROM cases") == [
        (first[:12], '"Why?"', first),
        (second[:12], None, second),
    ]


def test_a_declared_lane_is_labelled_agreed_on_and_exported(bench):
    lane = '[lanes.own]\ngold = { safe = "flag", tone = ["warm", "cold"] }'
    workspace = bench.catalog(
        [gold_case(lanes=["own"], input="Hi", without=["adjudication"])], lane
    )
    for name, tone in (("x", "Warm"), ("y", "warm")):
        cells = {"expected.safe": "yes", "expected.tone": tone}
        workspace.label_import(fill(sheet_for(workspace, name), c=cells))
    workspace.approve("c", owner="team", privacy=True)
    workspace.export("inspect", bench.root / "out", status="gate")
    sample = json.loads((bench.root / "out/samples.jsonl").read_text())
    assert json.loads(sample["target"]) == {"safe": True, "tone": "warm"}
    assert rows(workspace, "SELECT field, percent FROM agreement ORDER BY 1") == [
        ("expected.safe", 1),
        ("expected.tone", 1),
    ]


def test_the_text_to_sql_example_goes_from_labels_to_a_gate(tmp_path):
    workspace = Workspace(shutil.copytree(CHECKOUT / "examples/text_to_sql", tmp_path / "copy"))
    for name in "ab":
        workspace.label_import(f"filled/labeller-{name}.csv", model=True)
    workspace.approve(*(f"q{number}" for number in range(1, 9)), owner="team", privacy=True)
    result = workspace.compare("before", "after")
    assert (result.before.passed, result.after.passed) == (False, True)
    # Six of eight change one way, which the sign test gives 2 / 2**6.
    assert [result.metrics[0][key] for key in ("before", "after", "p_value")] == [
        1 / 8,
        7 / 8,
        1 / 32,
    ]


def test_an_input_that_is_json_text_stays_text_in_a_json_file():
    text = '{"a": 1}'
    assert input_value(FILE, text) == text
    assert input_value(replace(FILE, path=Path("a.csv")), text) == {"a": 1}
