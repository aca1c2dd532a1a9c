"""RFC 8785 text, and the three hashes that identify a case."""

import hashlib
import json
import math
from collections.abc import Mapping
from typing import Any

import rfc8785

from goldcase.names import storable
from goldcase_schemas.fields import FREE_FORM, GOLD_FIELDS, INPUT_FIELDS

_LARGEST_EXACT_INTEGER = 2**53 - 1
_STORED_AS_JSON = (*FREE_FORM, "candidate_snapshot")


def canonical(value: Any) -> str:
    """Raises ValueError, with the cause, for what RFC 8785 cannot hold exactly."""
    _refuse_inexact(value)
    try:
        return rfc8785.dumps(value).decode()
    except ValueError:
        raise ValueError("it holds half of a Unicode character") from None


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
    """For what is kept but never hashed: canonical if it can be, and exact either way."""
    try:
        return canonical(value)
    except ValueError:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        return storable(text)


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def input_sha256(case: Mapping[str, Any]) -> str:
    """Of a row of `cases`, whose free-form columns are canonical text already."""
    return _object_sha256(case, INPUT_FIELDS)


def case_sha256(case: Mapping[str, Any]) -> str:
    return _object_sha256(case, ("input_sha256", *GOLD_FIELDS))


def _object_sha256(case: Mapping[str, Any], names: tuple[str, ...]) -> str:
    members = (
        f'"{name}":{case[name] if name in _STORED_AS_JSON else canonical(case[name])}'
        for name in sorted(names)
        if case.get(name) is not None
    )
    return sha256("{" + ",".join(members) + "}")
