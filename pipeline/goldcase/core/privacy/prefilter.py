"""Pass over the JSON values that cannot have a finding, thousands at a time."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from goldcase.core.privacy.decoded_columns import decoded_columns
from goldcase.core.privacy.decoding import HYPHENS, INVISIBLE, PERCENT_ESCAPE, PLAIN_FORMS, SPACES
from goldcase.core.privacy.detectors import Opacity, worth_a_look
from goldcase.core.privacy.keys import lead_in, opacity_of
from goldcase.core.privacy.multi_search import matching
from goldcase.core.privacy.scanner import LONG_NUMBERS, Scanner, scannable

# These are the variants that `worth_a_look` needs decoded. Chinese prose is full of ，！？；.
_VARIANTS = "".join(sorted(set(PLAIN_FORMS) - set(f"{SPACES}{HYPHENS}，！？；")))
_PART_OF_A_SIGN = rf"\t-~{_VARIANTS}{SPACES}{HYPHENS}\u2013-\u2015\u017f\u212a"
_NEEDS_DECODING = (
    rf"\\|{PERCENT_ESCAPE}|[{_VARIANTS}][{_PART_OF_A_SIGN}]|[{_PART_OF_A_SIGN}][{_VARIANTS}]"
    f"|[{_PART_OF_A_SIGN}一-鿿][{INVISIBLE}]"  # not the joiners inside an emoji
)
_SAMPLE = 200


def with_findings(scanner: Scanner, cells: pl.Series, key: str) -> list[str]:
    """Return the distinct cells that masking would change."""
    if (found := cells.drop_nulls()).is_empty():
        return []
    if not (scanner.forbids(key) or lead_in(key)):
        if found.head(_SAMPLE).n_unique() < _SAMPLE / 4:
            found = found.unique()
        opacity = opacity_of(key)
        found = found.filter(found.str.contains(f"{_NEEDS_DECODING}|{worth_a_look(opacity)}"))
        found = found.filter(are_suspect(scanner, found, opacity)) if len(found) else found
    return [text for text in found.unique() if scanner.masked(text, key) != text]


def are_suspect(scanner: Scanner, cells: pl.Series, opacity: Opacity = Opacity.PROSE) -> pl.Series:
    """Return whether any detector's pattern matches each cell, once decoded. None may be null."""
    patterns = [detector.pattern for detector in scanner.detectors if opacity <= detector.up_to]
    suspect = pl.repeat(False, len(cells), eager=True)
    for indexes, texts in decoded_columns(cells, "".join(patterns)):
        for pattern in matching(patterns, texts):
            suspect.scatter(indexes.filter(texts.str.contains(pattern)), True)
    return suspect


def masked_column(scanner: Scanner, cells: pl.Series, key: str) -> pl.Series:
    changes = {text: scanner.masked(text, key) for text in with_findings(scanner, cells, key)}
    return cells.replace(changes) if changes else cells


_HOLDERS, _NUMBERS = (dict, list), (int, float)


def may_have_findings(scanner: Scanner, values: Sequence[Any]) -> list[bool]:
    """Return whether `Scanner.findings` might find anything in each."""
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
