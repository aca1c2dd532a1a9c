"""The `tool_calls` lane. Expected values are worked by hand."""

import pytest

from goldcase.lanes.tool_calls.gold import gold_calls
from tests.lanes.support import measured, ready


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


A, B, X = call("a"), call("b"), call("x")


@pytest.mark.parametrize(
    ("made", "any_order", "in_order", "exact"),
    [
        ([A, B], 1, 1, 1),
        ([B, A], 1, 0, 0),
        ([A, X, B], 0, 1, 0),
        ([A], 0, 0, 0),
        ([A, A, B], 0, 1, 0),
    ],
)
def test_orders(made, any_order, in_order, exact):
    found = [
        measured(ready("tool_calls", {"calls": [A, B]}, order=order), {"calls": made})[
            "calls_match"
        ]
        for order in ("any", "in_order", "exact")
    ]
    assert found == [any_order, in_order, exact]


def test_pairing_is_optimal_where_greed_would_fail():
    gold = [call("f", n={"$any": [1, 2]}), call("f", n=1)]
    assert measured(
        ready("tool_calls", {"calls": gold}), {"calls": [call("f", n=1), call("f", n=2)]}
    )["calls_match"]


@pytest.mark.parametrize(
    ("wanted", "given", "exact", "subset"),
    [
        ({"n": 1}, {"n": 1.0}, 1, 1),
        ({"n": 1}, {"n": True}, 0, 0),
        ({"n": 1}, {"n": "1"}, 0, 0),
        ({"n": 1}, {"n": 1, "m": 2}, 0, 1),
        ({"n": None}, {}, 0, 0),
        ({"n": {"$any": [1], "$optional": True}}, {}, 1, 1),
        ({"n": {"$any": [1], "$optional": True}}, {"n": 2}, 0, 0),
        ({"o": [{"k": {"$any": ["a", "b"]}}]}, {"o": [{"k": "b"}]}, 1, 1),
        ({}, "{broken", 0, 0),
    ],
)
def test_arguments(wanted, given, exact, subset):
    cases = (
        ready("tool_calls", {"calls": [call("f", **wanted)]}, arguments=rule)
        for rule in ("exact", "subset")
    )
    assert [
        measured(case, {"calls": [{"name": "f", "arguments": given}]})["calls_match"]
        for case in cases
    ] == [exact, subset]


OPENAI = [
    {"role": "user", "content": "Hi"},
    {
        "role": "assistant",
        "tool_calls": [
            {"function": {"name": "think", "arguments": "{}"}},
            {"function": {"name": "f", "arguments": '{"n": 1, "m": 3}'}},
        ],
    },
    {"role": "tool", "content": "ok"},
    {"role": "user", "content": "Again"},
    {"role": "assistant", "tool_calls": [{"function": {"name": "x", "arguments": ""}}]},
]
ANTHROPIC = [
    {"role": "user", "content": "Hi"},
    {
        "role": "assistant",
        "content": [{"type": "tool_use", "name": "f", "input": {"n": 1, "m": 3}}],
    },
    {"role": "user", "content": [{"type": "tool_result", "content": "ok"}]},
    {"role": "user", "content": "Again"},
    {"role": "assistant", "content": [{"type": "tool_use", "name": "x", "input": {}}]},
]


@pytest.mark.parametrize("messages", [OPENAI, ANTHROPIC])
def test_a_conversation_is_explained_turn_by_turn(messages):
    case = ready("tool_calls", {"calls": [call("f", n=1, m=2), call("g", k=1)]}, ignore=["think"])
    assert case.lane.problems(case, case.lane.parse({"messages": messages})) == [
        "turn 1: f has m=3, not 2",
        "turn 2: extra x()",
        "missing g(k=1)",
    ]
    assert list(measured(case, {"messages": messages}).values()) == [0, 0, 0, 1 / 3]


@pytest.mark.parametrize("order", ["any", "in_order"])
def test_empty_gold_means_no_call(order):
    case = ready("tool_calls", {"calls": []}, order=order)
    assert [measured(case, {"calls": made})["no_call_accuracy"] for made in ([], [A])] == [1, 0]


@pytest.mark.parametrize(
    "gold",
    [
        [{"name": "f", "argumnets": {}}],
        [call("f", n={"$any": []})],
        [call("f", n={"$optional": True})],
        {"name": "f"},
    ],
)
def test_gold_that_would_not_be_compared_is_refused(gold):
    with pytest.raises(ValueError, match=r"compared|should be|not a list"):
        gold_calls(gold)


@pytest.mark.parametrize(
    "message",
    [
        {"content": [{"type": "server_tool_use", "name": "rm", "input": {"n": 1}}]},
        {"content": [{"type": "tool-call", "toolName": "rm", "input": {"n": 1}}]},
        {"content": [{"toolUse": {"name": "rm", "input": {"n": 1}}}]},
        {"parts": [{"functionCall": {"name": "rm", "args": {"n": 1}}}]},
        {"parts": [{"type": "tool_call", "name": "rm", "arguments": {"n": 1}}]},
    ],
)
def test_a_call_is_found_in_each_providers_messages(message):
    case = ready("tool_calls", {"calls": [{"name": "rm", "arguments": {"n": 1}}]})
    assert measured(case, {"messages": [{"role": "assistant"} | message]})["calls_match"] == 1


def test_no_message_at_all_is_no_answer():
    with pytest.raises(ValueError, match="no message"):
        measured(ready("tool_calls", {"calls": []}), {"messages": []})
