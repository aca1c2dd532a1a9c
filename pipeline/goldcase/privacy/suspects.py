"""Pass over the JSON values that cannot have a finding, thousands at a time."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from goldcase.privacy.columns import are_suspect
from goldcase.privacy.keys import lead_in
from goldcase.privacy.scanner import LONG_NUMBERS, Scanner, scannable

_HOLDERS, _NUMBERS = (dict, list), (int, float)


def suspects_among(scanner: Scanner, values: Sequence[Any]) -> list[bool]:
    """Whether `Scanner.findings` might find anything in each."""
    plain_keys: set[str] = set()
    texts, by_key = [], []
    for value in values:
        keys, leaves = set[str](), list[str]()
        _gather(value, keys, leaves)
        plain_keys.update(key for key in keys - plain_keys if _is_plain(scanner, key))
        by_key.append(not keys <= plain_keys)
        texts.append("\n".join(leaves).encode(errors="replace"))
    by_text = are_suspect(scanner, pl.Series(texts, dtype=pl.Binary).cast(pl.String))
    return (by_text | pl.Series(by_key, dtype=pl.Boolean)).to_list()


def _gather(value: Any, keys: set[str], leaves: list[str]) -> None:
    if isinstance(value, dict):
        keys.update(value)
        value = value.values()
    for inner in value:
        if type(inner) is str:
            leaves.append(inner)
        elif isinstance(inner, _HOLDERS):
            _gather(inner, keys, leaves)
        elif isinstance(inner, _NUMBERS) and inner >= LONG_NUMBERS[0]:
            leaves.append(scannable(inner, ""))


def _is_plain(scanner: Scanner, key: str) -> bool:
    return not (scanner.forbids(key) or lead_in(key)) and scanner.pseudonym(key, "") == key
