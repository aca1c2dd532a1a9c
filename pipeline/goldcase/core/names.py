"""Compare, suggest and quote the names and values that people type."""

import difflib
import json
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

LIKELY_TYPO = 0.85  # the cutoff for `nearest` when a name that is merely alike is no mistake


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """`name` without differences of letter case, width or padding."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def distinct(names: Iterable[str]) -> list[str]:
    """The first spelling of each."""
    first: dict[str, str] = {}
    return [name for name in dict.fromkeys(names) if first.setdefault(fold(name), name) == name]


def is_text(name: str) -> bool:
    """Whether UTF-8 can hold it: JSON may have half an emoji, and a file's name any bytes."""
    return name.encode(errors="replace").decode() == name


def storable(text: str) -> str:
    """With what UTF-8 cannot hold written as an escape."""
    return text.encode(errors="backslashreplace").decode()


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_fold = {fold(option): option for option in known}
    matches = difflib.get_close_matches(fold(name), by_fold, n=1, cutoff=cutoff)
    return by_fold[matches[0]] if matches else None


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    options = list(known)
    if match := nearest(name, options):
        return f"Did you mean {quote(match)}?"
    return f"Choose from {listing(options, most=20)}." if options else ""


def quote(value: object, width: int = 60) -> str:
    """A value for a message: quoted, on one line, and cut if it is long."""
    is_json = isinstance(value, dict | list | bool | float)
    text = json.dumps(value, ensure_ascii=False, default=str) if is_json else str(value)
    if len(text) > width:
        text = _cut(text, width)
    shown = text if is_json else json.dumps(text, ensure_ascii=False)
    return storable(shown)


def spelt(value: object, width: int = 60) -> str:
    """As `quote`, but a whole number or null is not taken for text."""
    return json.dumps(value) if value is None or type(value) is int else quote(value, width)


def _cut(text: str, width: int) -> str:
    """Before a finding rather than through it: half an address could no longer be masked."""
    from goldcase.core.privacy.text import find

    cut_through = (start for start, end, _ in find(text[: width + 200]) if start < width < end)
    return text[: next(cut_through, width)] + "…"


def listing(names: Iterable[str], most: int = 12) -> str:
    quoted = [quote(name) for name in names]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
