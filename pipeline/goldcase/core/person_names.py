"""Tell when two spellings are of one person's name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import permutations

from goldcase.core.names import fold

# Only the accents of alphabets: a vowel sign in Hindi or a dakuten in Japanese makes another name.
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"}
    | dict.fromkeys("'’ʼ", "")
)
_UNSPACED = re.compile("[\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff]")
_HYPHENS = re.compile("[\u2010-\u2015-]")
_MOST_WORDS_REORDERED = 6


def name_forms(name: str) -> set[str]:
    """Return the forms of a case's name. Two names that have a form in common are the same."""
    forms = set()
    for text in {name, _HYPHENS.sub("", fold(name))}:  # Wen-Sheng is Wen Sheng and Wensheng
        words = _words(text)
        if words and _UNSPACED.match(words[0]):
            forms |= {"".join(words), "".join(reversed(words))}
        elif words:
            forms.add(" ".join(sorted(words)))
    return {unicodedata.normalize("NFC", form) for form in forms}


@lru_cache(maxsize=4096)
def is_same_person(name: str, other: str) -> bool:
    """Return whether two names differ only in case, accents, spacing, punctuation or order.

    Numbers keep their order, so "team 1 rater 2" is not "team 2 rater 1".
    """
    words, numbers = _words_and_numbers(name)
    other_words, other_numbers = _words_and_numbers(other)
    is_same = _is_reordering(words, other_words) or _is_reordering(other_words, words)
    return fold(name) == fold(other) or (is_same and numbers == other_numbers)


def first_spellings(names: Iterable[str]) -> dict[str, str]:
    """Map each name to the first of the names that are of the same person."""
    first: dict[str, str] = {}
    with_the_same_letters: dict[object, list[str]] = defaultdict(list)
    for name in dict.fromkeys(names):
        words, numbers = _words_and_numbers(name)
        earlier = with_the_same_letters["".join(sorted("".join(words))), numbers]
        first[name] = next((first[other] for other in earlier if is_same_person(name, other)), name)
        earlier.append(name)
    return first


def _words(name: str) -> list[str]:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", fold(name))).translate(_PLAIN_LETTERS)
    return "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in bare).split()


def _words_and_numbers(name: str) -> tuple[list[str], tuple[str, ...]]:
    """Return a name's words and its numbers. A name of nothing but symbols is one word."""
    text = " ".join(_words(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))) or fold(name)
    return re.sub(r"\d", " ", text).split(), tuple(re.findall(r"\d+", text))


def _is_reordering(words: list[str], others: list[str]) -> bool:
    """Return whether `words`, in some order, have the letters of `others` in their order."""
    if len(words) > _MOST_WORDS_REORDERED:
        return sorted(words) == sorted(others) or "".join(words) == "".join(others)
    return "".join(others) in map("".join, permutations(words))
