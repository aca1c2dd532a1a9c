"""Follow a dotted path through a decoded JSON value.

A path goes into objects, whose keys may hold dots, into lists by index, into text that is JSON,
and into OpenTelemetry's lists of attributes by name.
"""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from goldcase.core.json_values import RepeatedKeys, as_object, key_twice

Decode = Callable[[str], Any]

_TYPED_VALUE = re.compile(r"(string|bool|int|double|bytes|array|kvlist)(?:Value|_value)")
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]*)")


def follow(value: Any, path: str, decode: Decode) -> Any:
    """Return what is at the path, or None. Raises ValueError if a key on the way comes twice."""
    if not path:
        return value
    if isinstance(value, str):
        try:
            value = decode(value)
        except ValueError:
            return None
    are_attributes = isinstance(value, list)
    if are_attributes:
        index, _, rest = path.partition(".")
        if _INTEGER.fullmatch(index) and len(index) < 10 and 0 <= int(index) < len(value):
            return follow(value[int(index)], rest, decode)
        value = as_object(_attributes(value))
    if isinstance(value, dict):
        for key, rest in first_steps(path):
            if key in value:
                if isinstance(value, RepeatedKeys) and key in value.repeated:
                    raise ValueError(key_twice(key))
                inner = _unwrap_otlp_value(value[key], decode) if are_attributes else value[key]
                if (result := follow(inner, rest, decode)) is not None:
                    return result
    return None


@lru_cache(maxsize=1024)
def first_steps(path: str) -> list[tuple[str, str]]:
    """Return each key that the path may begin with, longest first, and the rest of the path."""
    steps = path.split(".")
    return [(".".join(steps[:cut]), ".".join(steps[cut:])) for cut in range(len(steps), 0, -1)]


def _attributes(items: list[Any]) -> list[tuple[str, Any]]:
    return [
        (item["key"], item.get("value"))
        for item in items
        if isinstance(item, dict) and isinstance(item.get("key"), str)
    ]


def _unwrap_otlp_value(value: Any, decode: Decode) -> Any:
    """Turn OpenTelemetry's `{"intValue": "5"}` into 5, and likewise its lists and maps."""
    if not isinstance(value, dict) or len(value) > 1:
        return value
    if not value:
        return None
    ((key, inner),) = value.items()
    kind = typed[1] if (typed := _TYPED_VALUE.fullmatch(key)) else None
    if kind in ("array", "kvlist") and isinstance(inner, dict):
        items = inner.get("values") or []  # OTLP leaves out a list that is empty
        if not isinstance(items, list):
            return value
        if kind == "array":
            return [_unwrap_otlp_value(item, decode) for item in items]
        return as_object(
            [(name, _unwrap_otlp_value(item, decode)) for name, item in _attributes(items)]
        )
    if kind == "int" and isinstance(inner, str) and _INTEGER.fullmatch(inner):
        return decode(inner)
    return inner if kind else value


def otlp_attributes(items: list[Any]) -> dict[str, Any]:
    """Return OpenTelemetry's list of attributes as an object of their values."""
    return {name: _unwrap_otlp_value(value, json.loads) for name, value in _attributes(items)}
