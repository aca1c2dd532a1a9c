"""RFC 8785 text, and the three hashes that identify a case."""

import hashlib
import json
import math
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import orjson
import rfc8785

from goldcase.core.names import storable
from goldcase_schemas.fields import EXPORTED_FIELDS, GOLD_FIELDS, INPUT_FIELDS, JSON_FIELDS

_LARGEST_EXACT_INTEGER = 2**53 - 1
_AS_RFC_8785 = orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER
_AS_THEY_ARE = frozenset([str, int, bool, type(None)])


def canonical(value: Any) -> str:
    """Return a value as RFC 8785 text, or raise ValueError if that cannot hold it exactly."""
    try:
        return orjson.dumps(_for_orjson(value), option=_AS_RFC_8785).decode()
    except (TypeError, ValueError):
        _refuse_inexact(value)
    try:
        return rfc8785.dumps(value).decode()
    except ValueError:
        raise ValueError("it holds half of a Unicode character") from None


def _for_orjson(value: Any) -> Any:
    """Return a value that orjson, which is 20 times as fast, writes as RFC 8785 does."""
    if type(value) is dict:
        if not (keys := "".join(value)).isascii() and max(keys) > "\uffff":
            raise ValueError
        plain = value.copy()
        for key, inner in value.items():
            if type(inner) not in _AS_THEY_ARE:
                plain[key] = _for_orjson(inner)
        return plain
    if type(value) is list:
        return [item if type(item) in _AS_THEY_ARE else _for_orjson(item) for item in value]
    if isinstance(value, float):
        is_spelt_alike = 1e-4 < abs(value) < 1e15 and not value.is_integer()
        return float(value) if is_spelt_alike else orjson.Fragment(rfc8785.dumps(float(value)))
    if type(value) not in _AS_THEY_ARE:
        raise ValueError
    return value


def _refuse_inexact(value: Any) -> None:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            if not isinstance(inner, str):
                _refuse_inexact(inner)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("it holds NaN or an infinity, which cannot be hashed")
    elif isinstance(value, int) and abs(value) > _LARGEST_EXACT_INTEGER:
        raise ValueError("it holds an integer of 2^53 or more; put the number in quotes")


def verbatim(value: Any) -> str:
    """Return a value as JSON that loses nothing, and that is canonical where it can be."""
    try:
        return canonical(value)
    except ValueError:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        return storable(text)


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def input_sha256(case: Mapping[str, Any]) -> str:
    """Return the hash of the input of a row of `cases`, whose JSON columns are canonical."""
    return _object_sha256(case, INPUT_FIELDS)


def case_sha256(case: Mapping[str, Any]) -> str:
    return _object_sha256(case, ("input_sha256", *GOLD_FIELDS))


def content_sha256(case: Mapping[str, Any]) -> str:
    """Return the hash of all that an export carries of a case, which an approval is bound to."""
    times = {name: time.isoformat() for name, time in case.items() if isinstance(time, datetime)}
    return _object_sha256({**case, **times}, EXPORTED_FIELDS)


def _object_sha256(case: Mapping[str, Any], names: tuple[str, ...]) -> str:
    members = (
        f'"{name}":{case[name] if name in JSON_FIELDS else canonical(case[name])}'
        for name in sorted(names)
        if case.get(name) is not None
    )
    return sha256("{" + ",".join(members) + "}")
