"""Find and replace values in text that holds JSON or Python literals, nested to any depth."""

import re
from collections.abc import Iterable

from goldcase.core.privacy.decoding import Decoded
from goldcase.core.privacy.detectors import Detector

FORBIDDEN = "forbidden_key"

_BLANK = r"[ \t\r\n]*"
_NUMBER = re.compile("-?[0-9][0-9.eE+-]*")
_QUOTE_OR_BRACKET = re.compile(r"""["'\[\]{}]""")
_ENDS_A_VALUE = re.compile(r"\s*(?:[,:\]}]|\Z)")
_BACKSLASH = re.compile(r"\\|%(?:25)*5[Cc]")
_QUOTE = re.compile(r'(?<!\\)(\\*)"')
_OPENS_JSON = re.compile(r"\s*[\[{]")
_BEFORE_A_VALUE = re.compile(r"[:,\[](?:\s|\\+[nrt])*(-?)\Z")
_AFTER_A_VALUE = re.compile(r"((?:\.[0-9]+)?)(?:\s|\\+[nrt])*(?:[,\]}]|\Z)")


def forbidden_key_detectors(names: Iterable[str]) -> list[Detector]:
    """Return a detector for the values under the keys in `names`, or none if there are no keys.

    The names must be in the form that `keys.compact_key` returns.
    """
    spellings = "|".join(sorted("[_ .-]?".join(map(re.escape, name)) for name in names))
    pattern = rf"""["'](?i:(?:{spellings})s?)["']{_BLANK}:{_BLANK}(["'\[{{0-9-])"""
    return [Detector(FORBIDDEN, pattern, extent=_value_span)] if spellings else []


def with_replacements(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """Replace sorted spans of `text`, quoting whatever replaces a JSON number, list or object."""
    pieces, done = [], 0
    opened = [0]  # where the text starts, and each string around the current place
    for start, end, replacement in replacements:
        for quote in _QUOTE.finditer(text, done, start):
            depth = _quote_depth(len(quote[1]))
            if depth == len(opened) - 1:
                opened.append(quote.end())
            else:
                del opened[depth + 1 :]
        before = _BEFORE_A_VALUE.search(text, max(done, start - 200), start)
        after = _AFTER_A_VALUE.match(text, end)
        if before and after and _is_unquoted_value(text, start, opened[-1]):
            mark = "\\" * (2 ** (len(opened) - 1) - 1) + '"'
            start, end, replacement = before.start(1), after.end(1), mark + replacement + mark
        pieces += [text[done:start], replacement]
        done = end
    return "".join(pieces) + text[done:]


def _is_unquoted_value(text: str, start: int, container: int) -> bool:
    return text[start] in "-0123456789[{" and bool(_OPENS_JSON.match(text, container))


def _quote_depth(backslashes: int) -> int:
    """Return how many strings enclose a quote that follows this many backslashes.

    Each level gives it 0, 1, 3 or 7 backslashes, after any that are themselves escaped.
    """
    return (backslashes ^ (backslashes + 1)).bit_length() - 1


def _value_span(decoded: Decoded, start: int) -> tuple[int, int] | None:
    """Return the span of the value at `start`, without quotes, or None if it is empty."""
    text = decoded.text
    if text[start] in "\"'":
        end = _closing_quote(decoded, start)
        return (start + 1, end) if end > start + 1 else None
    if text[start] in "[{":
        end = _after_closing_bracket(decoded, start)
        return (start, end) if text[start + 1 : end].strip(" \t\r\n]}") else None
    number = _NUMBER.match(text, start)
    return number.span() if number else None


def _closing_quote(decoded: Decoded, start: int) -> int:
    text, index = decoded.text, start
    opening, opening_escapes = _BACKSLASH.subn("", decoded.original_character(start))
    while (index := text.find(text[start], index + 1)) >= 0:
        closing, escapes = _BACKSLASH.subn("", decoded.original_character(index))
        ends_in_backslash = _quote_depth(escapes) <= _quote_depth(
            opening_escapes
        ) and _ENDS_A_VALUE.match(text, index + 1)
        if escapes < opening_escapes or (
            closing == opening and (escapes == opening_escapes or ends_in_backslash)
        ):
            return index
    return len(text)  # it was cut short


def _after_closing_bracket(decoded: Decoded, start: int) -> int:
    index, depth = start, 0
    while mark := _QUOTE_OR_BRACKET.search(decoded.text, index):
        if mark[0] in "\"'":
            index = _closing_quote(decoded, mark.start()) + 1
            continue
        index, depth = mark.end(), depth + (1 if mark[0] in "[{" else -1)
        if not depth:
            return index
    return len(decoded.text)
