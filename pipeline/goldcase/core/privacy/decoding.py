"""Decode escapes and typographic characters, and map spans back to the original text.

`decoded_columns.py` takes the same steps in polars, so each pattern here is valid in both.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

SPACES = "\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
HYPHENS = "\u02d7\u2010\u2011\u2012\u2043\u2212\ufe63"
PLAIN_FORMS = (
    {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
    | dict.fromkeys(SPACES, " ")
    | dict.fromkeys(HYPHENS, "-")
    | {"\u0130": "I", "\u0131": "i"}  # Python's (?i) takes these for an i, and polars' does not
)
# These may stand inside a value or just before one, so text is searched with and without them.
INVISIBLE = (
    "\u00ad\u034f\u061c\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e"
    "\u2060\u2061\u2062\u2063\u2064\u2066\u2067\u2068\u2069\ufe0e\ufe0f\ufeff"
)
JOINERS = dict.fromkeys(INVISIBLE, "") | {"\u2013": "-"}
SHORT_ESCAPES = dict(zip("nrtbf\"'/", "\n\r\t\b\f\"'/", strict=True))

_HEX = "[0-9A-Fa-f]"
_NEXT_BYTE = f"%(?:25)*[89ABab]{_HEX}"
PERCENT_ESCAPE = (
    f"%(?:25)*(?:[2-7]{_HEX}|0[9ADad]|[CDcd]{_HEX}{_NEXT_BYTE}"
    f"|[Ee]{_HEX}(?:{_NEXT_BYTE}){{2}}|[Ff][0-4](?:{_NEXT_BYTE}){{3}})"
)
ESCAPE_OR_VARIANT = rf"[\\{''.join(PLAIN_FORMS)}]"
JOINER = f"[{''.join(JOINERS)}]"


@dataclass(frozen=True)
class Step:
    pattern: re.Pattern[str]
    decode: Callable[[re.Match[str]], str]  # to one character, or to none


@dataclass(frozen=True)
class Decoded:
    """Holds a decoded text, the text that it came from, and the step that decoded it."""

    text: str
    source: "tuple[Decoded, Step] | None" = None

    def after(self, *steps: Step) -> "Decoded":
        """Apply `steps` in order and return the result, or `self` if they change nothing."""
        result = self
        for step in steps:
            if (text := step.pattern.sub(step.decode, result.text)) != result.text:
                result = Decoded(text, (result, step))
        return result

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the span in the original text of `text[start:end]`, which must not be empty."""
        if not self.source:
            return start, end
        return self.source[0].original_span(
            self._source_span(start)[0], self._source_span(end - 1)[1]
        )

    def original_character(self, index: int) -> str:
        """Return the character at `index` as it is written in the original text."""
        original = self
        while original.source:
            original = original.source[0]
        return original.text[slice(*self.original_span(index, index + 1))]

    def _source_span(self, index: int) -> tuple[int, int]:
        nearest = bisect_right(self._anchors, index, key=itemgetter(0)) - 1
        anchor, start, end = self._anchors[nearest]
        return (start, end) if index == anchor else (end + index - anchor - 1, end + index - anchor)

    @cached_property
    def _anchors(self) -> list[tuple[int, int, int]]:
        """Return the index and source span of each character at which the offset changes."""
        assert self.source
        source, step = self.source
        anchors, removed = [(0, 0, 1)], 0
        for match in step.pattern.finditer(source.text):
            start, end = match.span()
            character = step.decode(match)
            anchors.append((start - removed, *((start, end) if character else (end, end + 1))))
            removed += end - start - len(character)
        return anchors


def decodings(text: str) -> Iterator[Decoded]:
    """Yield each decoded form of `text` that must be searched. Most text has only one.

    Percent-decoding adds a form and replaces none: it would cut `://me:a%2Fb@host` in two.
    """
    unescaped = Decoded(text).after(_UNESCAPE)
    yield unescaped
    joined = unescaped if unescaped.text.isascii() else unescaped.after(_JOIN)
    if joined is not unescaped:
        yield joined
    if _HAS_PERCENT_ESCAPE(joined.text):
        yield joined.after(_UNQUOTE, _UNESCAPE, _JOIN)


def plain_text(text: str) -> str:
    """Return `text` with its escapes decoded and its typographic characters made plain."""
    return Decoded(text).after(_UNESCAPE, _JOIN).text


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    character = SHORT_ESCAPES.get(code) or chr(int(code[1:], 16)) if code else match[0][0]
    return PLAIN_FORMS.get(character, character)


def _unquoted(match: re.Match[str]) -> str:
    if match[0] == "+":  # a space, in a query string
        return " "
    encoded = bytes.fromhex("".join(byte[-2:] for byte in match[0].split("%")))
    return encoded.decode(errors="replace")[0]


# Each level of JSON or repr doubles the backslashes, so a run of any length counts as one.
_UNESCAPE = Step(
    re.compile(
        rf"{ESCAPE_OR_VARIANT}(?:(?<=\\)\\*"
        rf"([{''.join(SHORT_ESCAPES)}]|x{_HEX}{{2}}|u{_HEX}{{4}}|U0001{_HEX}{{4}})?)?"
    ),
    _unescaped,
)
_JOIN = Step(re.compile(JOINER), lambda match: JOINERS[match[0]])
_UNQUOTE = Step(re.compile(rf"{PERCENT_ESCAPE}|\+"), _unquoted)
_HAS_PERCENT_ESCAPE = re.compile(PERCENT_ESCAPE).search
