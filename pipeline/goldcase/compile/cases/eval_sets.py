"""Turn the records of published eval sets into case fields, where no column holds one as it is.

A preset's `convert` names one of these functions. Each raises ValueError with the cause.
"""

import re
from dataclasses import replace
from typing import Any

from goldcase.core.cells import as_text
from goldcase.core.config.presets import Preset
from goldcase.core.json_values import dig
from goldcase.core.names import quote
from goldcase.core.results import Row
from goldcase.lanes.relevance import RelevanceLane
from goldcase.model_output.messages import read_messages
from goldcase.read.reader import Record

_EXPECTS_NO_CALL = re.compile(r"(live_)?irrelevance_|relevance_")
# promptfoo's assertions whose value is the answer, with the surest first.
_LITERAL_ASSERTIONS = (
    "equals",
    "contains-any",
    "icontains-any",
    "factuality",
    "similar",
    "contains",
    "icontains",
)
_ASSERTION_IN_A_CELL = re.compile(
    r"((?:not-)?(?:equals|i?contains[a-z-]*|similar|factuality|regex|starts-with|is-[a-z-]+|javascript|fn|eval|"
    r"python|file|grade|llm-rubric|model-graded[a-z-]+|latency|cost|levenshtein|rouge-n|bleu|webhook))"
    r"(?:\([0-9.]+\))?(?::\s*(.*))?",
    re.DOTALL,
)


def bfcl_question(record: Row) -> Row:
    question, tools = record.get("question"), record.get("function")
    turns = question if isinstance(question, list) else [[{"role": "user", "content": question}]]
    messages = [
        message for turn in turns for message in (turn if isinstance(turn, list) else [turn])
    ]
    fields = {
        "input": {"messages": messages, "tools": tools if isinstance(tools, list) else [tools]}
    }
    gold = {"expected.calls": list[Row]()} if _EXPECTS_NO_CALL.match(str(record.get("id"))) else {}
    return _without(record, "question", "function") | fields | gold


def bfcl_answer(record: Row) -> Row:
    """Return the calls of an answer, which is an object by function name or a list of those."""
    truth = record.get("ground_truth")
    groups: list[Any] = truth if isinstance(truth, list) else [truth]
    if not all(isinstance(group, dict) for group in groups):
        raise ValueError("its ground_truth is not an object of calls, or a list of such objects")
    calls: list[Row] = []
    for name, arguments in (member for group in groups for member in group.items()):
        if isinstance(arguments, dict):
            # An object cannot have a name twice, so it numbers the repeats.
            bare = name if isinstance(truth, list) else re.sub(r"_[0-9]+$", "", name)
            calls.append({"name": bare, "arguments": _bfcl_value(arguments)})
        elif calls:  # the published file closes one call's brace before its last argument
            calls[-1]["arguments"] |= _bfcl_value({name: arguments})
        else:
            raise ValueError(f"its ground_truth has no arguments for {quote(name)}")
    return {"id": record.get("id"), "expected.calls": calls}


def _bfcl_value(value: Any) -> Any:
    """Return a value whose objects have a choice for each key. "" means that it may be left out."""
    if isinstance(value, list):
        return list(map(_bfcl_value, value))
    if not isinstance(value, dict):
        return value
    members = {}
    for key, options in value.items():
        listed = options if isinstance(options, list) else [options]
        allowed = [_bfcl_value(option) for option in listed]
        is_plain = len(allowed) == 1 and "" not in listed
        members[key] = (
            allowed[0]
            if is_plain
            else {"$any": allowed} | ({"$optional": True} if "" in listed else {})
        )
    return members


def judgement_of_relevance(record: Row) -> Row:
    ref, grade = as_text(record.get("corpus-id")), as_text(record.get("score")) or ""
    if not (ref and re.fullmatch(r"-?[0-9]{1,9}", grade.strip())):
        raise ValueError("it needs a document and a whole number as its grade")
    return {
        "query-id": record.get("query-id"),
        "expected": {"grades": {ref: int(grade)}},
        "lanes": [RelevanceLane.name],
    }


def promptfoo_test(record: Row) -> Row:
    """Return a test's variables as its input, and any answer that it asserts as its gold."""
    if "vars" in record or "assert" in record:
        variables, rest = record.get("vars"), _without(record, "vars")
        listed = record.get("assert")
        assertions = [
            (dig(item, "type"), dig(item, "value"))
            for item in (listed if isinstance(listed, list) else ())
        ]
    else:
        variables = {key: cell for key, cell in record.items() if not key.startswith("__")}
        rest = _without(record, *variables)
        assertions = [
            _assertion_in(cell)
            for key, cell in rest.items()
            if key.startswith("__expected") and cell
        ]
    is_single = isinstance(variables, dict) and len(variables) == 1
    fields = {"input": next(iter(variables.values())) if is_single and variables else variables}
    for kind in _LITERAL_ASSERTIONS:
        # Several of one kind must all hold, so no one of them is the answer.
        values = [value for own, value in assertions if own == kind]
        if len(values) == 1 and not re.search(r"\{\{|^file://", str(values[0])):
            return rest | fields | {"expected.answer": values[0]}
    return rest | fields


def _assertion_in(cell: Any) -> tuple[Any, Any]:
    found = _ASSERTION_IN_A_CELL.fullmatch(str(cell).strip())
    if not found:
        return "equals", cell
    is_list = found[1].endswith("-any") and found[2]
    return found[1], [item.strip() for item in found[2].split(",")] if is_list else found[2]


def conversation(record: Row) -> Row:
    """Return the messages as the input, and the assistant's last one as the gold."""
    messages = record.get("messages")
    if not (
        isinstance(messages, list)
        and messages
        and all(isinstance(message, dict) for message in messages)
    ):
        raise ValueError("its messages are not a list of objects")
    *earlier, last = messages
    tools = {"tools": record["tools"]} if record.get("tools") else {}
    rest = _without(record, "messages", "tools")
    if last.get("role") != "assistant":
        return rest | {"input": {"messages": messages} | tools}
    said = read_messages([last])
    calls = [
        {"name": call.name, "arguments": call.arguments or {}}
        for message in said
        for call in message.calls
    ]
    content = next((message.text for message in said[::-1] if message.text), None)
    gold = {"expected.calls": calls} if calls or tools else {"expected.answer": content}
    return rest | {"input": {"messages": earlier} | tools} | gold


def _without(record: Row, *keys: str) -> Row:
    return {key: value for key, value in record.items() if key not in keys}


CONVERTERS = {
    function.__name__: function
    for function in (
        bfcl_question,
        bfcl_answer,
        judgement_of_relevance,
        promptfoo_test,
        conversation,
    )
}


def converted(record: Record, preset: Preset) -> Record:
    """Return the record as the preset converts it, or with a fault if it cannot."""
    if record.fault or not preset.convert:
        return record
    try:
        return replace(record, values=CONVERTERS[preset.convert](record.values))
    except ValueError as error:
        return Record(record.row, fault=str(error))
