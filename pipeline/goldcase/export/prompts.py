"""Put an exported case as a question for a model."""

from typing import Any

from goldcase.core.results import Row
from goldcase.lanes.base import Lane
from goldcase_schemas.fields import INPUT_FIELDS


def instruction(lane: Lane[Any]) -> str:
    return f"{lane.instruction} Reply with JSON alone: {lane.reply_form}"


def request(item: Row) -> Row:
    """Return the case's input without its id, which may hint at the gold."""
    return {name: item[name] for name in INPUT_FIELDS if item[name] is not None}


def messages(item: Row) -> list[Row] | None:
    """Return the case's input as chat messages, or None unless it is text or a conversation."""
    parts = request(item)
    given = next(iter(parts.values())) if len(parts) == 1 else None
    if isinstance(given, dict) and given.keys() <= {"messages", "tools"}:
        given = given.get("messages")
    if isinstance(given, str):
        return [{"role": "user", "content": given}]
    is_plain = (
        isinstance(given, list)
        and given
        and all(
            isinstance(message, dict)
            and message.keys() == {"role", "content"}
            and message["role"] in ("system", "user", "assistant")
            and isinstance(message["content"], str)
            for message in given
        )
    )
    return given if is_plain else None


def tools(item: Row) -> list[Row]:
    """Return the tools that the case offers, each with its name, description and parameters."""
    listed = item["input"].get("tools") if isinstance(item["input"], dict) else None
    return (
        [tool.get("function", tool) for tool in listed if isinstance(tool, dict)]
        if isinstance(listed, list)
        else []
    )
