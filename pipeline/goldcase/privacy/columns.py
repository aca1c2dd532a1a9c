"""Mask the findings in columns of text, fast enough for millions of rows."""

import polars as pl

from goldcase.privacy.detectors import WORTH_A_LOOK
from goldcase.privacy.keys import lead_in, opacity_of
from goldcase.privacy.scanner import Scanner

_WIDE_SIGN = "[\u3000＂-＋－-：＜-＞＠-～]"  # not ，！？；, which Chinese prose is full of
_FULL_WIDTH = f"[＠０-９Ａ-Ｚａ-ｚ]|{_WIDE_SIGN}[ -~]|[ -~]{_WIDE_SIGN}"
_SAMPLE = 200


def masked_column(
    scanner: Scanner, cells: pl.Series, key: str, *, tagged: bool = False
) -> pl.Series:
    """The very same series if it has no finding. Python sees only the suspects."""
    suspects = cells.drop_nulls()
    if not (scanner.forbids(key) or lead_in(key)):
        if suspects.head(_SAMPLE).n_unique() < _SAMPLE / 4:
            suspects = suspects.unique()
        suspects = suspects.filter(suspects.str.contains(f"{_FULL_WIDTH}|{WORTH_A_LOOK}"))
        suspects = _matching(suspects, scanner, key) if len(suspects) else suspects
    mask = scanner.pseudonym if tagged else scanner.masked
    masks = {text: mask(text, key) for text in suspects.unique()}
    changes = {text: shown for text, shown in masks.items() if shown != text}
    return cells.replace(changes) if changes else cells


def _matching(cells: pl.Series, scanner: Scanner, key: str) -> pl.Series:
    """A pattern at a time: as one, they are too large for the regex engine's fast path."""
    patterns = [one.pattern for one in scanner.detectors if opacity_of(key) <= one.up_to]
    matches = cells.str.contains(_FULL_WIDTH)
    for pattern in patterns:
        matches |= cells.str.contains(pattern)
    return cells.filter(matches)
