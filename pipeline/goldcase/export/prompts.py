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
