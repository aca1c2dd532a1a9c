"""Decode one JSON value without losing anything that was typed."""

import json
import re
from collections import Counter
from typing import Any, Self

from goldcase.core import limits
from goldcase.core.names import quote


class TypedFloat(float):
    """A float that remembers its spelling, so that the id 1.10 does not become 1.1."""

    __slots__ = ("spelling",)
    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.spelling,)


class RepeatedKeys(dict[str, Any]):
    """An object in which some key comes twice."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs
        self.repeated = [
            key for key, count in Counter(key for key, _ in pairs).items() if count > 1
        ]


def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    return members if len(members) == len(pairs) else RepeatedKeys(pairs)


def key_twice(key: str) -> str:
    return f"it has the key {quote(key)} twice"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError(key_twice(RepeatedKeys(pairs).repeated[0]))
    return members


_DECODER = json.JSONDecoder(parse_float=TypedFloat, object_pairs_hook=_without_repeats)
_TOO_DEEP = f"the JSON is nested deeper than the limit of {limits.JSON_DEPTH}"
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+")|,(?=\s*[\]}])')
# What is left where the parser stops, if the text was cut inside a literal, number or escape.
_CUT_TOKEN = re.compile(r"(t(ru?)?|f(a(ls?)?)?|n(ul?)?|[-.]|[eE][-+]?|\\?u[0-9a-fA-F]{0,4})?\s*")


def decode(text: str) -> Any:
    """Parse JSON, allowing NaN and a trailing comma, or raise ValueError with the cause."""
    try:
        value = decode_with(_DECODER, text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    if text.count("[") + text.count("{") > limits.JSON_DEPTH and _is_too_deep(value):
        raise ValueError(_TOO_DEEP)
    return value


def decode_with(decoder: json.JSONDecoder, text: str) -> Any:
    """Decode text that may have trailing commas. Raises ValueError with the cause."""
    try:
        try:
            return decoder.decode(text)
        except json.JSONDecodeError:
            return decoder.decode(without_trailing_commas(text))
    except json.JSONDecodeError as error:
        cause = "is cut off" if is_cut_off(error) else f"breaks at column {error.colno}"
        raise ValueError(f"the JSON {cause}") from None


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.JSON_DEPTH + 1):
        holders = [item for item in level if isinstance(item, dict | list)]
        if not holders:
            return False
        level = [
            inner
            for item in holders
            for inner in (item.values() if isinstance(item, dict) else item)
        ]
    return True


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def without_trailing_commas(text: str) -> str:
    return _TRAILING_COMMA.sub(lambda match: match[1] or " ", text)


def is_cut_off(error: json.JSONDecodeError) -> bool:
    """Return whether the text is the start of valid JSON, rather than something else."""
    if error.msg.startswith("Extra data"):
        return False
    rest = error.doc[error.pos :]
    in_string = error.msg.startswith("Invalid control character") and rest.isspace()
    return in_string or error.msg.startswith("Unterminated") or bool(_CUT_TOKEN.fullmatch(rest))


ABSENT: Any = object()


def dig(value: Any, path: str) -> Any:
    """Return the value at a dotted path, where a key may itself hold dots; else ABSENT."""
    if not path:
        return value
    if isinstance(value, dict) and path in value:
        return value[path]
    step, _, rest = path.partition(".")
    if isinstance(value, dict) and step in value:
        return dig(value[step], rest)
    if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
        return dig(value[int(step)], rest)
    return ABSENT
