"""Pass over the clean cells of a column, fast enough for millions. Python sees only suspects."""

import polars as pl

from goldcase.privacy.detectors import Opacity, worth_a_look
from goldcase.privacy.keys import lead_in, opacity_of
from goldcase.privacy.scanner import Scanner
from goldcase.privacy.text import NARROW

_WIDE_SIGN = "[\u3000＂-＋－-：＜-＞＠-～]"  # not ，！？；, which Chinese prose is full of
_FULL_WIDTH = f"[＠＂＇０-９Ａ-Ｚａ-ｚ]|{_WIDE_SIGN}[ -~]|[ -~]{_WIDE_SIGN}"
_NARROWED = {chr(wide): chr(narrow) for wide, narrow in NARROW.items()}
_SAMPLE = 200


def with_findings(scanner: Scanner, cells: pl.Series, key: str) -> list[str]:
    """The distinct cells that masking would change."""
    if (found := cells.drop_nulls()).is_empty():
        return []
    if not (scanner.forbids(key) or lead_in(key)):
        if found.head(_SAMPLE).n_unique() < _SAMPLE / 4:
            found = found.unique()
        opacity = opacity_of(key)
        found = found.filter(found.str.contains(f"{_FULL_WIDTH}|{worth_a_look(opacity)}"))
        found = found.filter(are_suspect(scanner, found, opacity)) if len(found) else found
    return [text for text in found.unique() if scanner.masked(text, key) != text]


def are_suspect(scanner: Scanner, cells: pl.Series, opacity: Opacity = Opacity.PROSE) -> pl.Series:
    """Whether any detector's pattern matches. No cell may be null."""
    whole = cells.str.join("\n")
    if whole.str.contains("[\u3000！-～]").item():
        cells = cells.str.replace_many(_NARROWED)
        whole = cells.str.join("\n")
    suspect = pl.repeat(False, len(cells), eager=True)
    # A pattern at a time, over all the text at once: that is where the engine can skip ahead.
    for detector in scanner.detectors:
        if opacity <= detector.up_to and whole.str.contains(detector.pattern).item():
            suspect |= cells.str.contains(detector.pattern)
    return suspect


def masked_column(scanner: Scanner, cells: pl.Series, key: str) -> pl.Series:
    changes = {text: scanner.masked(text, key) for text in with_findings(scanner, cells, key)}
    return cells.replace(changes) if changes else cells
