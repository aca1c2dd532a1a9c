"""The `answer` lane, which tests a short answer against one or more acceptable ones."""

import json
import math
import re
import string
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BeforeValidator

from goldcase.core.canonical import verbatim
from goldcase.core.cells import decode_python
from goldcase.core.names import counted, quote
from goldcase.core.results import Row
from goldcase.lanes.base import Answers, Lane, ReadyCase, Values
from goldcase.lanes.gold import GoldField
from goldcase.lanes.metrics import Metric, by_name
from goldcase.lanes.predictions import Prediction

_CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_CJK_CHARACTER = re.compile(f"[{_CJK}]")
_WITHOUT_PUNCTUATION = str.maketrans(
    "", "", string.punctuation + "，。、；：？！（）「」『』《》【】−"
)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
# A hyphen after a letter or a digit, as in 2019-20, is no minus sign.
_NUMBER = re.compile(
    r"(?:(?<![A-Za-z0-9.])[-−]\$?)?"
    r"(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)(?:[eE][-+]?\d{1,3}\b)?"
)
_ONLY_A_NUMBER = re.compile(rf"[$€£¥]?({_NUMBER.pattern})%?\.?")
_FORM = "text, a number, or a list of those"


@lru_cache(maxsize=64)
def tokens_of(text: str) -> list[str]:
    """Return the words as SQuAD normalises them, with each CJK character as a word of its own."""
    bare = _ARTICLE.sub(" ", text.lower().translate(_WITHOUT_PUNCTUATION))
    return (bare if bare.isascii() else _CJK_CHARACTER.sub(r" \g<0> ", bare)).split()


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def _as_answer(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _gold(value: Any) -> Any:
    if isinstance(value, str) and value.startswith("['"):  # a list, as Python prints it in a cell
        with suppress(ValueError):
            value = decode_python(value)
    options = value if isinstance(value, list) else [value]
    if not options or not all(_is_scalar(option) and str(option).strip() for option in options):
        raise ValueError(f"{quote(value, 40)} is not {_FORM}")
    return value


def _scalar_or_list(given: Any) -> Any:
    if not (_is_scalar(given) or (isinstance(given, list) and all(map(_is_scalar, given)))):
        raise ValueError(f"it should be {_FORM}")
    return given


class Answer(Prediction):
    answer: Annotated[
        Any,
        BeforeValidator(_scalar_or_list, json_schema_input_type=str | float | list[str | float]),
    ]

    @property
    def text(self) -> str:
        """Return the answer as text. Of a list, only the first item counts."""
        return _as_answer(
            next(iter(self.answer), "") if isinstance(self.answer, list) else self.answer
        )


class AnswerLane(Lane[Answer]):
    name = "answer"
    question = "Is the answer right?"
    requires = ("expected.answer",)
    gold = (
        GoldField(
            "expected.answer",
            "any",
            "the right answer, or a list of acceptable ones",
            parse=_gold,
            hint='The right answer. Write several as ["one", "another"].',
            example='"Lima", or ["Lima", "Lima, Peru"]',
            needs="an answer",
        ),
    )
    has_own_gold = True
    options = ("extract",)
    extract: str | None = None
    prediction = Answer
    keys = ("answer",)
    has_common_keys = True
    takes_any_prediction = True
    instruction = "Answer the question."
    reply_form = '{"answer": ...}'
    metrics = by_name(
        Metric(
            "exact_match",
            "rate",
            "all cases",
            "1 if the normalised answer is an acceptable one",
            decides=True,
        ),
        Metric(
            "token_f1",
            "mean",
            "all cases",
            "the F1 of its words against the nearest acceptable answer's",
        ),
        Metric(
            "contains", "rate", "all cases", "1 if an acceptable answer's words are in it, in a row"
        ),
        Metric(
            "numeric_match",
            "rate",
            "cases whose gold is a number",
            "1 if its last number is that number",
        ),
    )

    def parse(self, prediction: Any) -> Answer:
        return Answer.model_validate(
            prediction if isinstance(prediction, dict) else {"answer": prediction}
        )

    def from_output(self, case: ReadyCase, output: Any) -> Any:
        if output is None or (isinstance(output, dict) and "answer" in output):
            return output
        return {"answer": verbatim(output) if isinstance(output, dict | list) else output}

    def measure(self, case: ReadyCase, prediction: Answer | None) -> Values:
        references = self.references(case.gold)
        answer = self._extracted(prediction.text) if prediction else None
        values: Values = dict.fromkeys(("exact_match", "token_f1", "contains"), 0)
        numbers = [number for number in map(_whole_number, references) if number is not None]
        if answer is not None:
            compared = [_compare(answer, reference) for reference in references]
            values = dict(zip(values, map(max, zip(*compared, strict=True)), strict=True))
        if numbers:
            found = _numbers_in(answer or "")
            values["numeric_match"] = bool(found) and found[-1] in numbers
        return values

    def references(self, expected: Mapping[str, Any]) -> list[str]:
        """Return the acceptable answers. One that `extract` does not match is taken whole."""
        gold = expected["answer"]
        texts = map(_as_answer, gold if isinstance(gold, list) else [gold])
        return [self._extracted(text) or text for text in texts]

    def show_gold(self, case: ReadyCase) -> str:
        return " | ".join(self.references(case.gold))

    def show_answer(self, prediction: Answer) -> str:
        answer = self._extracted(prediction.text)
        return "(no match for extract)" if answer is None else answer or "(empty)"

    def warnings(self, answers: Answers[Answer], spec_ids: Collection[str]) -> Iterator[str]:
        if lists := sum(
            isinstance(prediction.answer, list) and len(prediction.answer) > 1
            for _, prediction in answers
        ):
            yield f"gave a list of answers for {counted(lists, 'case')}, and only the first counts"
        if self.extract and all(
            self._extracted(prediction.text) is None for _, prediction in answers
        ):
            yield f"never gave an answer that matches  extract = {quote(self.extract)}"

    def right_prediction(self, case: Row) -> Row:
        return {"answer": self.references(case["expected"])}

    def natural_form(self, case: Row) -> Row:
        return {"answers": self.references(case["expected"])}

    def _extracted(self, text: str) -> str | None:
        if not self.extract:
            return text
        matches = list(re.finditer(self.extract, text, re.MULTILINE))
        return (matches[-1][min(1, matches[-1].re.groups)] or "").strip() if matches else None


def _compare(answer: str, reference: str) -> tuple[bool, float, bool]:
    """Return whether the answer equals the reference, their F1, and whether it contains it."""
    given, wanted = tokens_of(answer), tokens_of(reference)
    if not (
        wanted or any(map(str.isalnum, reference))
    ):  # only marks, which SQuAD takes for nothing
        return not given, 0, not given
    # Normalising leaves nothing of gold such as "A", which an empty answer must not match.
    if not wanted:
        is_same = answer.strip(" \n.()").lower() == reference.strip(" \n.()").lower() != ""
        return is_same, is_same, is_same or reference.strip() in answer.split()
    contains = f" {' '.join(wanted)} " in f" {' '.join(given)} "
    number = _whole_number(reference)
    # Without their punctuation, -5 would be 5 and 1.5 would be 15.
    if contains and number is not None and number not in _numbers_in(answer):
        return False, 0, False
    if given == wanted:
        return True, 1, True
    shared = sum(
        min(given.count(word), wanted.count(word)) for word in set(wanted).intersection(given)
    )
    return False, 2 * shared / (len(given) + len(wanted)), contains


def _numbers_in(text: str) -> list[Decimal]:
    return list(map(_decimal, _NUMBER.findall(text)))


def _whole_number(text: str) -> Decimal | None:
    found = _ONLY_A_NUMBER.fullmatch(text.strip())
    return _decimal(found[1]) if found else None


def _decimal(text: str) -> Decimal:
    return Decimal(text.replace(",", "").replace("$", "").replace("−", "-"))
