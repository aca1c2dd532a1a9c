"""Read tool calls in the forms that people and model providers write them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from goldcase.core.canonical import verbatim
from goldcase.core.json_values import decode
from goldcase.core.names import quote
from goldcase.core.results import Row
from goldcase.lanes.gold import refuse_other_keys

_ARGUMENTS = (
    "arguments",
    "args",
    "kwargs",
    "input",
    "input_parameters",
    "inputParameters",
    "parameters",
)
# What tools record beside a call, which says nothing of whether it is right.
_BESIDE_A_CALL = {"id", "call_id", "type", "index", "description", "reasoning", "output"}
_FORM = '{"name": ..., "arguments": {...}}'
_TYPE_OF_A_CALL = re.compile(r"(tool_use|[_-]call)$")
# Gemini and Bedrock name the kind of a message's part by its one key.
_KEYS_OF_CALLS = ("functionCall", "function_call", "toolUse")
_KEYS_OF_RESULTS = {"functionResponse", "function_response", "toolResult"}
UNPARSED = "(not JSON)"  # the argument that holds a model's arguments if they do not parse


class Call(NamedTuple):
    name: str
    arguments: Row | None  # None in gold that allows any
    turn: int | None = None  # how many times the user had spoken

    def __str__(self) -> str:
        listed = (
            f"{key}={verbatim(value)}" for key, value in sorted((self.arguments or {}).items())
        )
        return f"{self.name}({'...' if self.arguments is None else ', '.join(listed)})"


def call_of(given: Any, turn: int | None = None) -> Call:
    """Return one call, or raise ValueError. OpenAI nests it under `function`."""
    inner = given.get("function", given) if isinstance(given, dict) else {"name": given}
    inner = given | {"name": inner} if isinstance(inner, str) else inner  # as Inspect has it
    if isinstance(inner, dict) and "toolName" in inner:  # as Vercel's SDK has it
        inner = {"name": inner["toolName"]} | inner
    if not (
        isinstance(inner, dict) and isinstance(inner.get("name"), str) and inner["name"].strip()
    ):
        raise ValueError(f"each call should be {_FORM}")
    arguments = next((inner[key] for key in _ARGUMENTS if inner.get(key) is not None), None)
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = decode(arguments) if arguments.strip() else {}
    if not isinstance(arguments, dict | None):
        arguments = {UNPARSED: arguments}
    turn = inner.get("turn", turn)
    if not (turn is None or (type(turn) is int and turn > 0)):
        raise ValueError("a call's turn should be a number from 1")
    return Call(inner["name"].strip(), arguments, turn)


def gold_calls(value: Any) -> list[Row]:
    """Return a case's gold in the form that a build stores, or raise ValueError with the cause."""
    if not isinstance(value, list):
        raise ValueError(f"{quote(value, 40)} is not a list of {_FORM}")
    calls = list(map(call_of, value))
    for given, call in zip(value, calls, strict=True):
        if isinstance(given, dict):
            compared = {
                key: given[key] for key in given.keys() - _BESIDE_A_CALL - {"function", *_ARGUMENTS}
            }
            refuse_other_keys(compared, Call._fields, "a call")
        if UNPARSED in (call.arguments or ()):
            raise ValueError(f"the arguments of {quote(call.name)} are not a JSON object")
        _check_choices(call.arguments)
    return [
        {key: part for key, part in call._asdict().items() if part is not None} for call in calls
    ]


def calls_in(messages: Sequence[Any]) -> Iterator[Call]:
    """Yield the calls in a conversation as a model provider writes it, each with its turn."""
    if not messages:
        raise ValueError('it has no message; write {"calls": []} if nothing was called')
    turn = 0
    for message in messages:
        if not (isinstance(message, dict) and message.keys() & {"role", "type"}):
            raise ValueError('each message should be an object with a "role"')
        content = message.get("content", message.get("parts"))
        parts = (
            [part for part in content if isinstance(part, dict)]
            if isinstance(content, list)
            else []
        )
        if message.get("role", message.get("type")) in ("user", "human"):
            # Anthropic sends a tool's result as the user.
            turn += not any(
                part.get("type") == "tool_result" or part.keys() & _KEYS_OF_RESULTS
                for part in parts
            )
            continue
        used = [part for part in (message, *parts) if _TYPE_OF_A_CALL.search(str(part.get("type")))]
        used += (part[key] for part in parts for key in _KEYS_OF_CALLS if part.get(key))
        listed = message.get("tool_calls") or message.get("function_call")
        # LangChain's messages have the same calls both in a list and as parts.
        for given in (listed if isinstance(listed, list) else [listed]) if listed else used:
            yield call_of(given, max(turn, 1))


def _check_choices(value: Any) -> None:
    if isinstance(value, dict) and value.keys() & {"$any", "$optional"}:
        refuse_other_keys(value, ("$any", "$optional"), "a choice of values")
        options, is_optional = value.get("$any"), value.get("$optional", False)
        if not (
            isinstance(options, list) and isinstance(is_optional, bool) and (options or is_optional)
        ):
            raise ValueError('a choice of values should be {"$any": [A, B], "$optional": true}')
    for inner in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        _check_choices(inner)
