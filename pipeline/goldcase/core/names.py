"""Compare, suggest and quote the names and values that people type."""

import difflib
import json
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

LIKELY_TYPO = 0.85  # a strict cutoff for `nearest`, where a similar name may be intended


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """Return `name` without differences of letter case, width or padding."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def distinct(names: Iterable[str]) -> list[str]:
    """Return the names without repeats, keeping the first spelling of those that fold alike."""
    first: dict[str, str] = {}
    return [name for name in dict.fromkeys(names) if first.setdefault(fold(name), name) == name]


def is_text(name: str) -> bool:
    """Return whether UTF-8 can encode `name`.

    JSON may hold half of a surrogate pair, and a file's name may hold any bytes.
    """
    return name.encode(errors="replace").decode() == name


def storable(text: str) -> str:
    """Return `text` with a backslash escape for each character that UTF-8 cannot encode."""
    return text.encode(errors="backslashreplace").decode()


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_fold = {fold(option): option for option in known}
    matches = difflib.get_close_matches(fold(name), by_fold, n=1, cutoff=cutoff)
    return by_fold[matches[0]] if matches else None


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known name, or else lists the known names."""
    options = list(known)
    if match := nearest(name, options):
        return f"Did you mean {quote(match)}?"
    return f"Choose from {listing(options, most=20)}." if options else ""


def quote(value: object, width: int = 60) -> str:
    """Format a value for a message: quoted, on one line, and truncated if it is long."""
    is_json = isinstance(value, dict | list | bool | float)
    text = json.dumps(value, ensure_ascii=False, default=str) if is_json else str(value)
    if len(text) > width:
        text = _truncate(text, width)
    shown = text if is_json else json.dumps(text, ensure_ascii=False)
    return storable(shown)


def spelt(value: object, width: int = 60) -> str:
    """Format a value as `quote` does, but leave an integer or null unquoted."""
    return json.dumps(value) if value is None or type(value) is int else quote(value, width)


def _truncate(text: str, width: int) -> str:
    """Cut `text` to `width`, or earlier if the cut would split personal data.

    Half an address would no longer be recognised, and so would not be masked.
    """
    from goldcase.core.privacy.text import find

    cut_through = (start for start, end, _ in find(text[: width + 200]) if start < width < end)
    return text[: next(cut_through, width)] + "…"


def listing(names: Iterable[str], most: int = 12) -> str:
    quoted = [quote(name) for name in names]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
