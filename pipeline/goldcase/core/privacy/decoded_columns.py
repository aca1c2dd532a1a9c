"""Apply the steps of `decoding.py` to a whole column, as far as they matter to the detectors.

An escape is left as it is if it stands for a character that no pattern names, as most of those
in Chinese JSON text do. So a pattern must not depend on the length or the range of such a
character, unless a hexadecimal digit would match in its place.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import polars as pl

from goldcase.core.privacy.decoding import (
    ESCAPE_OR_VARIANT,
    JOINER,
    JOINERS,
    PERCENT_ESCAPE,
    PLAIN_FORMS,
    SHORT_ESCAPES,
)
from goldcase.core.privacy.multi_search import matching

# The engine looks for a class by its bytes, which is many times faster, only up to ten characters.
_JOINER_CLASSES = [f"[{''.join(JOINERS)[at : at + 10]}]" for at in range(0, len(JOINERS), 10)]


class _Replacements(NamedTuple):
    backslash: dict[str, str]
    percent: dict[str, str]


def decoded_columns(cells: pl.Series, patterns: str) -> Iterator[tuple[pl.Series, pl.Series]]:
    """Yield each decoded form that must be searched, as the indexes of its cells and their text."""
    tables = _replacements_for(patterns)
    indexes = pl.int_range(len(cells), dtype=pl.UInt32, eager=True)
    cells = _unescaped(cells, tables)
    yield indexes, cells
    if signs := matching([*_JOINER_CLASSES, PERCENT_ESCAPE], cells):
        has_more = cells.str.contains("|".join(signs))
        indexes, cells = indexes.filter(has_more), cells.filter(has_more)
        if (has_joiner := cells.str.contains(JOINER)).any():
            cells = cells.str.replace_many(JOINERS)
            yield indexes.filter(has_joiner), cells.filter(has_joiner)
        if (is_quoted := cells.str.contains(PERCENT_ESCAPE)).any():
            cells = _unescaped(_unquoted(cells.filter(is_quoted), tables), tables)
            yield indexes.filter(is_quoted), _replace_if_present(cells, JOINER, JOINERS)


def _unescaped(cells: pl.Series, tables: _Replacements) -> pl.Series:
    if not cells.str.contains(ESCAPE_OR_VARIANT).any():
        return cells
    if cells.str.contains("\\\\", literal=True).any():
        cells = cells.str.replace_all(r"\\\\+", "\\")
    return cells.str.replace_many(tables.backslash)


def _unquoted(cells: pl.Series, tables: _Replacements) -> pl.Series:
    if cells.str.contains("%25", literal=True).any():
        cells = cells.str.replace_all("%(?:25)+([0-9A-Fa-f]{2})", "%$1")
    return cells.str.replace_many(tables.percent)


def _replace_if_present(cells: pl.Series, pattern: str, table: dict[str, str]) -> pl.Series:
    return cells.str.replace_many(table) if cells.str.contains(pattern).any() else cells


@lru_cache(maxsize=8)
def _replacements_for(patterns: str) -> _Replacements:
    backslash = PLAIN_FORMS | {f"\\{code}": plain for code, plain in SHORT_ESCAPES.items()}
    percent = {"+": " "}
    named = {*patterns, *patterns.upper(), *patterns.title(), *PLAIN_FORMS, *JOINERS}
    for character in sorted(named | set(map(chr, range(0x80))) | set("\u017f\u212a")):
        code, plain = ord(character), PLAIN_FORMS.get(character, character)
        for prefix, digits in (("\\x", 2), ("\\u", 4)):
            if code < 16**digits:
                backslash |= {
                    prefix + typed: plain for typed in _case_variants(f"{code:0{digits}x}")
                }
        if code >= 0x20 or character in "\t\n\r":
            percent |= dict.fromkeys(_case_variants("%" + character.encode().hex("%")), character)
    return _Replacements(backslash, percent)


def _case_variants(text: str) -> Iterator[str]:
    return map("".join, product(*(sorted({letter, letter.upper()}) for letter in text)))
