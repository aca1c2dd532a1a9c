"""Split an answer into the words, numbers and marks that carry its meaning."""

import math
import re
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# Combining marks and the vowel signs of Indic and South-East Asian scripts, which \w leaves out.
_LETTER = rf"(?:[^\W\d_{CJK}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0eff])"
_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SCALES |= {"百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_GROUPED = r"[1-9]\d{0,2}(?:,\d{3})++|[1-9]\d?(?:,\d\d)+,\d{3}|[1-9]\d{0,2}(?:[ ']\d{3})++"
_MOST_DIGITS = 1_000  # Python refuses to convert a much longer number


def _token_pattern(whole: str) -> re.Pattern[str]:
    decimal = rf"(?:(?:{whole})(?!\d)(?:\.\d+)?|(?<![\w.])\.\d+)(?:[eE][-+]?\d{{1,3}}\b)?"
    scale = r"(?:[百万萬亿億]|千(?![米克瓦卡帕焦赫]))+"
    return re.compile(
        rf"""(?P<space>\s*+)(?:
            (?P<code>\d++(?:\.\d++){{2,}})
          | (?<![/^])(?P<fraction>(?:\d++\ )?\d++\ ?/\ ?[1-9]\d{{0,99}}+)(?!\ ?[/^]|\.\d)
          | (?P<scaled>(?:{decimal}\ ?{scale})+(?:\d{{3,4}}(?!\d))?
              | {decimal}(?:\ ?(?i:hundred|thousand|[mb]illion|trillion)\b)+)
          | (?P<decimal>{decimal})
          | (?P<word>{_LETTER}+|[{CJK}])
          | (?P<mark>\S))""",
        re.VERBOSE,
    )


_TOKEN = _token_pattern(rf"(?<!\d,)(?:{_GROUPED})(?!\d|,\d)|\d+")
_TOKEN_IN_BRACKETS = _token_pattern(r"\d+")  # (100,200) is a pair
_SCALED_PART = re.compile(r"([\d.,' ]*\d(?:e[-+]?\d+)?)(\D*)")
_SCALE = re.compile("|".join(_SCALES))
_BETWEEN_WORDS = set(",.;:!?'\"-·")
_IN_A_FORMULA = set("-:·!'")
# After or before one of these, "a" is a name: vitamin A, A minor, A or B.
_BEFORE_A_NAME = set(
    "vitamin hepatitis influenza type class group grade plan option choice answer series".split()
)
_AFTER_A_NAME = set("and or nor is to vs major minor flat sharp positive negative plus".split())


class Token(NamedTuple):
    kind: Literal["word", "article", "number", "mark"]
    text: str  # in lower case
    value: Fraction | int | None = None  # of a number
    is_attached: bool = False  # no space comes before it


@lru_cache(maxsize=256)
def tokens_of(text: str) -> tuple[Token, ...]:
    """Return the tokens of text that has no markup, without the punctuation between words."""
    tokens: list[Token] = []
    marks: list[Token] = []  # since the last word or number
    depth, position, is_shouted = 0, 0, text.isupper()
    while found := (_TOKEN_IN_BRACKETS if depth else _TOKEN).match(text, position):
        position, kind = found.end(), str(found.lastgroup)
        typed, is_attached = found[kind], not found["space"]
        if kind == "mark":
            depth = max(0, depth + (typed in "([{") - (typed in ")]}"))
            marks.append(Token("mark", typed, None, is_attached))
            continue
        token = _token(kind, typed, is_attached)
        if not (marks and tokens and _only_divide(tokens[-1], marks, token, depth > 0)):
            tokens += marks
        if tokens and not marks and tokens[-1].kind == "word" and _follows_article(tokens, token):
            is_a_letter = text[found.start() - 1] == "A" and len(tokens) > 1 and not is_shouted
            if not (tokens[-1].text == "a" and is_a_letter):
                tokens[-1] = tokens[-1]._replace(kind="article")
        tokens.append(token)
        marks = []
    return (*tokens, *marks)


def _token(kind: str, typed: str, is_attached: bool) -> Token:
    text = typed.casefold()
    if kind == "word":
        return Token("word", text, None, is_attached)
    return Token("number", text, _value(kind, text), is_attached)


def _value(kind: str, text: str) -> Fraction | int | None:
    """Return a number's value, or None for one such as the version 1.2.3."""
    if kind == "code" or len(text) > _MOST_DIGITS:
        return None
    if kind == "fraction":
        *whole, above, below = map(int, re.findall(r"\d+", text))
        return sum(whole) + Fraction(above, below)
    if text.isdecimal():
        return int(text)
    if text.replace(".", "", 1).isdecimal():
        return Fraction(text)
    parts = (
        Fraction(re.sub("[,' ]", "", digits))
        * math.prod(10 ** _SCALES[word] for word in _SCALE.findall(scale))
        for digits, scale in _SCALED_PART.findall(text)
    )
    return sum(parts, Fraction())


def _only_divide(left: Token, marks: list[Token], right: Token, in_brackets: bool) -> bool:
    """Return whether the marks between two words or numbers are only punctuation."""
    typed = {mark.text for mark in marks}
    if not typed <= _BETWEEN_WORDS or (in_brackets and typed & set(",;")):
        return False
    is_word = [
        token.kind == "word" and (len(token.text) > 1 or not token.text.isascii())
        for token in (left, right)
    ]
    if right.kind == "number" and marks[-1].text == "-":  # a minus sign, unless as in COVID-19
        is_latin = is_word[0] and left.text.isascii()
        return is_latin and len(marks) == 1 and marks[0].is_attached and right.is_attached
    if left.kind == "number" and typed & set("'\"!"):  # feet, inches or a factorial
        return right.text == "s"
    if typed == {"-"} and marks[0].is_attached != right.is_attached and not all(is_word):
        return False  # as in O- blood
    is_tight = left.kind == right.kind == "number" and marks[0].is_attached and right.is_attached
    return any(is_word) or not (typed & _IN_A_FORMULA or (is_tight and "." in typed))


def _follows_article(tokens: list[Token], token: Token) -> bool:
    last = tokens[-1].text
    if token.is_attached or last not in ("a", "an", "the"):
        return False
    is_a_name = token.text in _AFTER_A_NAME or (
        len(tokens) > 1 and tokens[-2].text in _BEFORE_A_NAME
    )
    return last != "a" or (token.kind == "word" and len(token.text) > 1 and not is_a_name)
