"""The `answer` lane, which tests a short answer against one or more acceptable ones."""

import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator

from goldcase.core.canonical import verbatim
from goldcase.core.names import counted, quote
from goldcase.core.results import Row
from goldcase.lanes.answer import latex
from goldcase.lanes.answer.choices import Choices, Named, are_letters
from goldcase.lanes.answer.final_answer import FinalAnswer, final_answer
from goldcase.lanes.answer.matching import (
    GoldNumber,
    contains,
    ends_in_number,
    gold_number,
    is_no_answer,
    is_same,
)
from goldcase.lanes.answer.squad import squad_scores
from goldcase.lanes.base import Answers, Lane, ReadyCase, Values
from goldcase.lanes.gold import GoldField
from goldcase.lanes.metrics import Metric, by_name
from goldcase.lanes.predictions import Prediction
from goldcase.model_output.reasoning import split_reasoning
from goldcase.model_output.text import decoded

_FORM = "text, a number, or a list of those"
_AN_OUTPUT = re.compile("pred|generat|output$|response$|completion$", re.IGNORECASE)
_NOTICEABLE = 0.005  # the share of cases from which another setting would move the score
_LONG_ANSWER = 4  # times the length of the gold, in words


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _gold(value: Any) -> Any:
    if not all(_is_scalar(option) and str(option).strip() for option in _as_list(value)):
        raise ValueError(f"{quote(value, 40)} is not {_FORM}")
    return value


def _scalar_or_list(given: Any) -> Any:
    if not all(map(_is_scalar, _as_list(given))):
        raise ValueError(f"it should be {_FORM}")
    return given


class Answer(Prediction):
    answer: Annotated[
        Any,
        BeforeValidator(_scalar_or_list, json_schema_input_type=str | float | list[str | float]),
    ]

    @property
    def texts(self) -> list[str]:
        """Return the answer without its reasoning, or each distinct answer of a list."""
        texts = (split_reasoning(_as_text(item)).answer for item in _as_list(self.answer))
        return list(dict.fromkeys(texts)) or [""]


class _Gold(NamedTuple):
    """A case's acceptable answers, in each form that the lane compares."""

    finals: list[str]
    texts: list[str]  # the finals, and the worked solutions that some were taken from
    numbers: list[GoldNumber]
    choices: Choices | None  # if each acceptable answer names options
    named: list[Named]


class AnswerLane(Lane[Answer]):
    name = "answer"
    question = "Is the answer right?"
    requires = ("expected.answer",)
    gold = (
        GoldField(
            "expected.answer",
            "any",
            "the right answer, a list of acceptable ones, or an empty list if there is none",
            parse=_gold,
            hint='The right answer. Write several as ["one", "another"], and none as [].',
            example='"Lima", or ["Lima", "Lima, Peru"]',
            needs="an answer",
        ),
    )
    has_own_gold = True
    options = ("extract", "match")
    extract: str | None = None
    match = "text"
    numbers_are_indexes = False  # in one run's answers, where an option's text is a number too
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
            "1 if the final answer says the same as an acceptable one",
            decides=True,
        ),
        Metric("squad_match", "rate", "all cases", "exact match as SQuAD's script computes it"),
        Metric("token_f1", "mean", "all cases", "the F1 of its words, as in SQuAD's script"),
        Metric(
            "contains",
            "rate",
            "all cases",
            "1 if the final answer has an acceptable one in it, which no sign or bound changes",
        ),
        Metric(
            "numeric_match",
            "rate",
            "cases whose gold is a number",
            "1 if the final answer's last number is that number, and no part of a sum or a bound",
        ),
    )

    def parse(self, prediction: Any) -> Answer:
        return Answer.model_validate(
            prediction if isinstance(prediction, dict) else {"answer": prediction}
        )

    def from_text(self, case: ReadyCase, text: str) -> Any:
        said = decoded(text)
        return said if isinstance(said, dict) and "answer" in said else {"answer": text}

    def from_output(self, case: ReadyCase, output: Any) -> Any:
        if output is None or (isinstance(output, dict) and "answer" in output):
            return output
        return {"answer": verbatim(output) if isinstance(output, dict) else output}

    def prepared(self, case: ReadyCase, prediction: Any) -> Any:
        """Return an object or a list as JSON text, if the gold is such text."""
        is_bare = not (isinstance(prediction, dict) and "answer" in prediction)
        said = prediction if is_bare else prediction["answer"]
        if isinstance(said, str) and split_reasoning(said).is_cut_off:
            raise ValueError("its reasoning never ends, so it was cut off before the answer")
        if isinstance(said, dict | list) and any(
            type(decoded(text)) is type(said) for text in self._gold(case).finals
        ):
            return ({} if is_bare else prediction) | {"answer": verbatim(said)}
        return prediction

    def unscorable(self, cases: Sequence[ReadyCase]) -> tuple[str, str] | None:
        if self.match == "math" and not latex.is_installed():
            return 'match = "math" needs Math-Verify', "Run  pip install 'goldcase[math]'"
        return None

    def for_run(self, predictions: Iterable[tuple[ReadyCase, Any]]) -> Self:
        """Decide whether "2" is an index or an option's text, by the unambiguous answers."""
        votes = 0.0
        for case, prediction in predictions:
            if choices := _listed_choices(case.input):
                said = self.parse(prediction)
                text = self._final(said.texts[0], has_choices=True).text
                if not choices.at_index(text):
                    votes -= 1
                elif not choices.with_text(text):
                    votes += 1
                elif type(said.answer) is int:
                    votes += 0.001  # which decides only if nothing else does
        return self.changed(numbers_are_indexes=True) if votes > 0 else self

    def measure(self, case: ReadyCase, prediction: Answer | None) -> Values:
        gold, texts = self._gold(case), prediction.texts if prediction else []
        final = self._answer(gold, texts)
        is_right = is_number = is_inside = False
        if final:
            is_number = any(ends_in_number(final.text, one) for one in gold.numbers)
            is_right = self._is_right(gold, final) or (self.match == "number" and is_number)
            is_inside = is_right or (
                not gold.choices and any(contains(final.text, text) for text in gold.finals)
            )
        # SQuAD's script knows no markers, and published figures take a list's first item.
        whole = self._extracted(texts[0]) if texts else None
        is_squad_match, f1 = (False, 0.0) if whole is None else squad_scores(whole, gold.finals)
        values: Values = {
            "exact_match": is_right,
            "squad_match": is_squad_match,
            "token_f1": f1,
            "contains": is_inside,
        }
        return values | ({"numeric_match": is_right or is_number} if gold.numbers else {})

    def references(self, expected: Mapping[str, Any]) -> list[str]:
        """Return the acceptable answers, each without the worked solution that it may end."""
        return [self._final_of_gold(_as_text(gold)) for gold in _as_list(expected["answer"])]

    def repeats_gold(self, case: Row, value: Any) -> bool:
        """Return whether a value is a case's gold, or a worked solution that ends in it."""
        gold = _gold_of(self, case["expected"], case["input"], case["input_text"])
        return all(
            _is_scalar(item) and self._is_right(gold, final_answer(_as_text(item)))
            for item in _as_list(value) or [""]
        )

    def show_gold(self, case: ReadyCase) -> str:
        gold = self._gold(case)
        shown = map(gold.choices.show, gold.named) if gold.choices else gold.finals
        return " | ".join(shown) or "(no answer)"

    def show_answer(self, case: ReadyCase, prediction: Answer) -> str:
        gold, texts = self._gold(case), prediction.texts
        final = self._answer(gold, texts)
        if not final:
            return " | ".join(texts) if len(texts) > 1 else "(no match for extract)"
        if gold.choices and (named := self._named(gold.choices, final)):
            return gold.choices.show(named)
        return final.text or "(empty)"

    def warnings(self, answers: Answers[Answer], spec_ids: Collection[str]) -> Iterator[str]:
        lists = numbers = formulas = long = right = beyond = 0
        for case, prediction in answers:
            gold, texts = self._gold(case), prediction.texts
            final = self._answer(gold, texts)
            lists += len(texts) > 1 and not final
            if not final or self._is_right(gold, final):
                right += bool(final)
            elif gold.choices and self._named(gold.choices, final):
                pass
            elif any(ends_in_number(final.text, one) for one in gold.numbers):
                numbers += 1
            else:
                formulas += any(map(latex.is_latex, gold.finals))
                most = max((len(text.split()) for text in gold.finals), default=1)
                long += not final.is_marked and len(final.text.split()) >= _LONG_ANSWER * most
                beyond += bool(gold.choices and final.text == str(len(gold.choices.texts)))
        table, few = f"[lanes.{self.name}]", _NOTICEABLE * len(answers)
        if lists:
            yield f"gave a list of several answers for {counted(lists, 'case')}, which is no answer"
        if self.extract and all(self._extracted(said.texts[0]) is None for _, said in answers):
            yield f"never gave an answer that matches  extract = {quote(self.extract)}"
        if self.match == "text" and numbers > few:
            yield (
                f"gave the right number with other words or a unit in {counted(numbers, 'case')}; "
                f'to count those as right, set  match = "number"  in {table}'
            )
        elif not self.extract and long > max(right, len(answers) / 2):
            yield (
                f"gave {counted(long, 'long answer')} to short gold, with no marker such as "
                f'"Answer:"; set  extract  in {table} to a pattern for the answer, or use contains'
            )
        if self.match != "math" and formulas > few:
            yield (
                f"missed {counted(formulas, 'case')} whose gold is LaTeX, which was compared as "
                f'text; set  match = "math"  in {table}'
            )
        others = [key for key in answers[0][1].explanation() if _AN_OUTPUT.search(key)]
        if others and right == len(answers):
            yield (
                f"has the gold as every answer, beside the key {quote(others[0])}; if that is the "
                f"prediction, set  columns = {{ answer = {quote(others[0])} }}"
            )
        if beyond > few:
            yield (
                f"named an option past the last in {counted(beyond, 'case')}; if its indexes count "
                'from 1, set  "input.first_index" = 1  in the source\'s defaults'
            )

    def right_prediction(self, case: Row) -> Row:
        return {"answer": self.references(case["expected"]) or [""]}

    def natural_form(self, case: Row) -> Row:
        return {"answers": self.references(case["expected"])}

    def _gold(self, case: ReadyCase) -> _Gold:
        return _gold_of(self, case.expected, case.input, case.input_text)

    def _final_of_gold(self, text: str) -> str:
        if self.extract and (extracted := self._extracted(text)):
            return extracted
        final = final_answer(text)
        return final.text if final.is_last else text

    def _answer(self, gold: _Gold, texts: list[str]) -> FinalAnswer | None:
        """Return the one answer that was given. A list is one only if the gold names several."""
        if len(texts) > 1 and any(len(named) > 1 for named in gold.named):
            return FinalAnswer(", ".join(texts))
        if len(texts) != 1 or self._extracted(texts[0]) is None:
            return None
        return self._final(texts[0], has_choices=bool(gold.choices))

    def _final(self, text: str, has_choices: bool) -> FinalAnswer:
        if self.extract:
            return FinalAnswer(self._extracted(text) or "", is_marked=True)
        said = decoded(text)
        if isinstance(said, dict) and _is_scalar(said.get("answer")):
            return FinalAnswer(_as_text(said["answer"]), (text,), is_marked=True)
        return final_answer(text, has_choices)

    def _is_right(self, gold: _Gold, final: FinalAnswer) -> bool:
        if not gold.finals:
            return is_no_answer(final.text)
        if gold.choices:
            named = self._named(gold.choices, final)
            return named in gold.named or named == frozenset().union(*gold.named)
        readings = (final.text, *final.longer)
        if any(_is_same(reading, text) for reading in readings for text in gold.texts):
            return True
        return self.match == "math" and any(
            latex.is_same_mathematics(final.text, text) for text in gold.finals
        )

    def _named(self, choices: Choices, final: FinalAnswer) -> Named | None:
        # An option that has several sentences goes before its first sentence.
        start = final.text.casefold()
        if final.longer and any(text.casefold().startswith(f"{start} ") for text in choices.texts):
            for named in filter(None, map(choices.with_text, final.longer)):
                return named
        return choices.named_by(final.text, self.numbers_are_indexes)

    def _extracted(self, text: str) -> str | None:
        if not self.extract:
            return text
        matches = list(re.finditer(self.extract, text, re.MULTILINE))
        return (matches[-1][min(1, matches[-1].re.groups)] or "").strip() if matches else None


_listed_choices = lru_cache(maxsize=16)(Choices.of_input)


@lru_cache(maxsize=16)
def _gold_of(lane: AnswerLane, expected: str, given: str | None, question: str | None) -> _Gold:
    values = _as_list(json.loads(expected)["answer"])
    texts = list(map(_as_text, values))
    finals = list(map(lane._final_of_gold, texts))
    choices = _listed_choices(given)
    if not choices and finals and all(map(are_letters, finals)):
        choices = Choices.of_question(question or _question_in(given))
    named = [
        choices.named_by_gold(value if text == final else final)
        for value, text, final in zip(values, texts, finals, strict=True)
        if choices
    ]
    if named and all(named):
        return _Gold(finals, finals, [], choices, list(filter(None, named)))
    numbers = list(filter(None, map(gold_number, finals)))
    return _Gold(finals, list(dict.fromkeys([*finals, *texts])), numbers, None, [])


def _question_in(given: str | None) -> str:
    """Return the last text of a case's `input` that lists options, such as a user's message."""
    texts = re.findall(r'"(?:[^"\\]|\\.)*+"', given or "")
    return next((json.loads(text) for text in texts[::-1] if re.search(r"B[).:、．]", text)), "")


def _is_same(answer: str, gold: str) -> bool:
    """Return whether two texts say the same. JSON objects are compared by their values."""
    if gold.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            wanted, given = json.loads(gold), decoded(answer)
            if isinstance(given, dict | list) and wanted:
                return verbatim(wanted) == verbatim(given)
    return is_same(answer, gold)
