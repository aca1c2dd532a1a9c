"""Guess the encoding of a new file that is not Unicode. Nothing else in goldcase guesses one."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from goldcase.authoring.add.options import Ask
from goldcase.core.errors import InputError
from goldcase.core.names import quote
from goldcase.read.files import RawFile
from goldcase.read.text import DAMAGE, MARK_DAMAGE, Text

# What Excel saves, by locale, the commonest first. With fewer to choose from, chardet errs less.
_CANDIDATES = ["cp1252", "gb18030", "big5hkscs", "cp932", "cp949", "cp1251"]
_CANDIDATES += ["cp1250", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"]
# chardet's confidence is low on tables, even when it is right.
_LEAST_CONFIDENCE = 0.05
_FIRST_WORD_BEYOND_ASCII = re.compile(r"\w{0,12}[^\x00-\x7f](?:\w|[^\x00-\x7f]){0,12}")


@dataclass(frozen=True)
class EncodingGuess:
    encoding: str
    sample: bytes  # lines that are not UTF-8

    @property
    def word(self) -> str:
        """Return a quoted word by which a person can tell whether the encoding is right."""
        found = _FIRST_WORD_BEYOND_ASCII.search(self._text)
        return quote(found[0].replace(DAMAGE, "\ufffd") if found else "", 30)

    @property
    def is_undamaged(self) -> bool:
        return DAMAGE not in self._text

    def agrees_with(self, encoding: str) -> bool:
        """Return whether `encoding` gives the same text, as gbk does for gb18030."""
        return self.sample.decode(encoding, MARK_DAMAGE) == self._text

    @cached_property
    def _text(self) -> str:
        return self.sample.decode(self.encoding, MARK_DAMAGE)


def guess_encoding(file: RawFile, usual: Collection[str], ask: Ask | None) -> EncodingGuess | None:
    """Return None for Unicode. `usual` has the encodings of the sources that the file may join."""
    if not (sample := Text(file).lines_not_in_unicode()):
        return None
    import chardet  # it takes a tenth of a second

    found = chardet.detect(
        sample, include_encodings=_CANDIDATES, compat_names=False, no_match_encoding=None
    )
    if found["encoding"] in _CANDIDATES and found["confidence"] >= _LEAST_CONFIDENCE:
        return EncodingGuess(found["encoding"], sample)
    for name in usual:
        if (guess := EncodingGuess(name, sample)).is_undamaged or name == "utf-8":
            return guess
    guesses = [EncodingGuess(name, sample) for name in _CANDIDATES]
    guesses.sort(key=lambda guess: not guess.is_undamaged)
    return _asked(file, [*guesses, EncodingGuess("utf-8", sample)], ask)


def _asked(file: RawFile, guesses: list[EncodingGuess], ask: Ask | None) -> EncodingGuess:
    options = [
        f"{guess.encoding}, such as {guess.word}"
        + ("" if guess.is_undamaged else " (rows that do not fit are rejected)")
        for guess in guesses
    ]
    if ask:
        return guesses[ask(f"{file.name} is not UTF-8. Which encoding reads right?", options)]
    raise InputError(
        f"{file.name} is not UTF-8, and its encoding is unclear",
        "Pass the one that reads right, or any other that Python knows:"
        + "".join(f"\n    --set encoding={option.replace(',', ' ', 1)}" for option in options),
    )
