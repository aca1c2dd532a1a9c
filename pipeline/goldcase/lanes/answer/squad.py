"""Compute exact match and F1 as SQuAD's script does, for comparison with published figures."""

import re
import string
from collections.abc import Sequence

from goldcase.lanes.answer.tokens import CJK

_CJK_CHARACTER = re.compile(f"[{CJK}]")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation + "，。、；：？！（）「」『』《》【】")
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


def squad_scores(answer: str, references: Sequence[str]) -> tuple[bool, float]:
    """Return the best match and F1. With no reference, an empty answer is right, as in SQuAD 2."""
    given = _words(answer)
    if not references:
        return not given, not given
    wanted = list(map(_words, references))
    return given in wanted, max(_f1(given, words) for words in wanted)


def _words(text: str) -> list[str]:
    """Return the words as SQuAD normalises them, with each CJK character as a word of its own."""
    bare = _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION))
    return (bare if bare.isascii() else _CJK_CHARACTER.sub(r" \g<0> ", bare)).split()


def _f1(given: list[str], wanted: list[str]) -> float:
    shared = sum(min(given.count(word), wanted.count(word)) for word in set(wanted) & set(given))
    return 2 * shared / (len(given) + len(wanted)) if shared else 0
