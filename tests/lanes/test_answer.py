"""The `answer` lane. Expected values are worked by hand."""

import pytest

from goldcase.lanes.registry import LANES
from goldcase.scoring.replies import contract_fault
from tests.lanes.support import measured, ready


@pytest.mark.parametrize(
    ("gold", "answer", "expected"),
    [
        ("The Eiffel Tower", "eiffel tower.", (1, 1, 1)),
        (["Bobby Scott", "Bob Russell"], "by Bob Russell", (0, 0.8, 1)),
        ("北京", "北京市。", (0, 0.8, 1)),
        ("art", "Stuart", (0, 0, 0)),
        ("A", "", (0, 0, 0)),
        ("A", "the", (0, 0, 0)),
        ("A", "(a)", (1, 1, 1)),
        (5, "-5", (0, 0, 0, 0)),
        ("1.5", "15", (0, 0, 0, 0)),
        (1000, "$1,000", (1, 1, 1, 1)),
        (18, "18.0", (0, 0, 0, 1)),
        (18, "18 eggs, less 2", (0, 0.4, 1, 0)),
        (20, "from 2019-20", (0, 0, 0, 1)),
        (-3, "答案是-3", (0, 0.4, 1, 1)),
    ],
)
def test_metrics(gold, answer, expected):
    values = measured(ready("answer", {"answer": gold}), answer)
    assert tuple(values.values()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("gold", "answer", "is_right"),
    [("so\nA: 7", "A: 3\nA: 7", 1), ("7", "A: 7", 1), ("A: 7", "7", 0)],
)
def test_extract_takes_the_last_match(gold, answer, is_right):
    assert (
        measured(ready("answer", {"answer": gold}, extract="A: (.*)$"), answer)["exact_match"]
        == is_right
    )


@pytest.mark.parametrize(
    ("lane", "prediction", "form"),
    [
        ("answer", {"answer": {"a": 1}}, "text, a number, or a list"),
        ("answer", {"output": "x"}, 'no "answer"'),
        ("tool_calls", {"calls": [{"tool": "x"}]}, '{"name": ..., "arguments"'),
        ("tool_calls", "x", '"calls" or "messages"'),
        ("relevance", {"ranking": "a"}, "valid list"),
    ],
)
def test_a_prediction_of_the_wrong_form_is_told_the_right_one(lane, prediction, form):
    assert form in contract_fault(LANES[lane], prediction)[1]
