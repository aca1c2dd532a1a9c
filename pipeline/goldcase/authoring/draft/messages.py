"""Find the messages and tool calls in a span's input or output, in any framework's wrapping."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from goldcase.authoring.draft.spans import decoded
from goldcase.core.results import Row

_ROLES = {
    **dict.fromkeys(("user", "human", "humanmessage"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "aimessage", "aimessagechunk"), "assistant"),
    **dict.fromkeys(("system", "developer", "systemmessage"), "system"),
    **dict.fromkeys(("tool", "function", "toolmessage"), "tool"),
}
_TEXT_KEYS = ("content", "parts", "contents", "text", "message_content")
_TYPES_OF_TEXT = (None, "text", "input_text", "output_text")
_ROLE_LINE = re.compile(r"^(system|user|assistant|tool): ", re.MULTILINE)
_TYPE_OF_A_CALL = re.compile(r"(tool_use|(tool|function)[_-]call)$")
_HOLDERS_OF_CALLS = ("function", "function_call", "functionCall", "tool_calls", "toolUse")
_ARGUMENTS = ("arguments", "args", "input")


class Message(NamedTuple):
    role: str
    content: str


def messages_in(value: Any) -> Iterator[Message]:
    """Yield the messages that have text, from the first part of a value that has any."""
    if isinstance(value, str):
        if _ROLE_LINE.match(value):  # a transcript, as some frameworks record a prompt
            pieces = _ROLE_LINE.split(value)[1:]
            yield from map(Message, pieces[::2], map(str.strip, pieces[1::2]))
    elif isinstance(value, list):
        for item in value:
            yield from messages_in(item) if not isinstance(item, str) else ()
    elif isinstance(value, dict):
        if role := _role_of(value):
            if text := text_of(value.get("kwargs", value)):
                yield Message(role, text)
            return
        holders = (inner for inner in value.values() if isinstance(inner, list | dict))
        yield from next(filter(None, (list(messages_in(inner)) for inner in holders)), [])


def text_of(value: Any) -> str:
    """Return the text of a message or its parts, without tool calls, results or reasoning."""
    if isinstance(value, list):
        parts = (
            part
            for part in value
            if not isinstance(part, dict) or part.get("type") in _TYPES_OF_TEXT
        )
        return "\n".join(filter(None, map(text_of, parts)))
    if isinstance(value, dict):
        return next(filter(None, (text_of(value.get(key)) for key in _TEXT_KEYS)), "")
    return value if isinstance(value, str) and value.strip() else ""


def calls_in(value: Any, holder: str = "", call_id: Any = None) -> Iterator[tuple[Any, Row]]:
    """Yield the id, if it has one, and the name and arguments of each call in a model's output."""
    value = decoded(value)
    if isinstance(value, list):
        for item in value:
            yield from calls_in(item, holder)
    elif isinstance(value, dict):
        call_id = value.get("call_id") or value.get("toolCallId") or value.get("id") or call_id
        name = value.get("toolName") or value.get("name")
        given = [value[key] for key in _ARGUMENTS if key in value]
        is_marked = holder in _HOLDERS_OF_CALLS or _TYPE_OF_A_CALL.search(str(value.get("type")))
        if isinstance(name, str) and given and (is_marked or "toolName" in value):
            yield call_id, {"name": name, "arguments": decoded(given[0]) or {}}
            return
        for key, inner in value.items():
            if key not in ("tools", "input", "messages"):  # a reply may repeat its request
                yield from calls_in(inner, key, call_id if key == "function" else None)


def _role_of(message: Row) -> str | None:
    class_path = message.get("id") if "lc" in message else None  # as LangChain serialises it
    names = (message.get("role"), message.get("type"), class_path and class_path[-1])
    roles = (_ROLES.get(name.lower()) for name in names if isinstance(name, str))
    return next(filter(None, roles), None)
