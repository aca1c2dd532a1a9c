"""Decode the JSON that a model's text may be, and the dotted keys of a trace's attributes."""

import re
from contextlib import suppress
from typing import Any

from goldcase.core.cells import decode_python
from goldcase.core.json_values import decode
from goldcase.core.results import Row

_FENCE = re.compile(r"```\w*[ \t]*(?=[\r\n])(.*)```", re.DOTALL)


def unfenced(text: str) -> str:
    """Return the text without surrounding spaces or a code fence."""
    text = text.strip()
    fenced = text.startswith("```") and _FENCE.fullmatch(text)
    return fenced[1].strip() if fenced else text


def decoded(value: Any) -> Any:
    """Return the object or list that a text spells as JSON or Python, or else the value itself."""
    if isinstance(value, str) and (text := unfenced(value)).startswith(("{", "[")):
        with suppress(ValueError):
            return decode_python(text) if text.startswith(("{'", "[{'", "['")) else decode(text)
    return value


def nested(value: Any) -> Any:
    """Return a value with keys such as a.0.b as objects and lists."""
    if isinstance(value, list):
        return list(map(nested, value))
    if not isinstance(value, dict):
        return value
    members: Row = {}
    groups: dict[str, Row] = {}
    for key, inner in value.items():
        head, _, rest = key.partition(".")
        if rest and not isinstance(value.get(head), str):
            groups.setdefault(head, {})[rest] = inner
        else:
            members[key] = inner
    members = {key: nested(inner) for key, inner in (members | groups).items()}
    if members and all(key.isascii() and key.isdecimal() for key in members):
        return [members[key] for key in sorted(members, key=int)]
    return members
