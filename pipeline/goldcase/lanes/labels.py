"""The `labels` lane, which tests a classifier's labels, class and confidence."""

import json
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from goldcase.core.canonical import verbatim
from goldcase.core.cells import missing_kind
from goldcase.core.names import fold, quote
from goldcase.lanes.base import Answers, Lane, ReadyCase, Tally, Values
from goldcase.lanes.gold import GoldField
from goldcase.lanes.metrics import Metric, by_name
from goldcase.lanes.predictions import Prediction, is_one_word

# Each field that is tallied, and the metric that a case has if its gold has that field.
TALLIED_FIELDS = {"labels": "exact_match", "class": "class_accuracy"}
_PER_LABEL = ("precision", "recall", "f1")
# Only a whole number has other spellings. 007 may be a code, and 3.10 a version.
_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]*)\.0+|-(0)\.0+")


def label_name(value: Any) -> str:
    """Return one name for 1, 1.0 and "1.0", and one for true, "True" and "TRUE"."""
    text = value.strip() if isinstance(value, str) else verbatim(value)
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return whole[1] or whole[2]
    return text.lower() if text.lower() in ("true", "false") else unicodedata.normalize("NFC", text)


def label_names(values: Iterable[Any] | None) -> list[str]:
    """Return the distinct names of some labels, sorted."""
    return sorted(set(map(label_name, values or ())))


def _label_as_text(given: Any) -> Any:
    is_scalar = isinstance(given, int) or (isinstance(given, float) and math.isfinite(given))
    return json.dumps(given) if is_scalar else given


def _check_bounds(highest: float, expected: Mapping[str, Any]) -> None:
    lowest = expected.get("min_confidence")
    if isinstance(lowest, int | float) and lowest > highest:
        raise ValueError(f"{highest} is below min_confidence, {lowest}")


Label = Annotated[str, BeforeValidator(_label_as_text, json_schema_input_type=str | float | bool)]


class Labels(Prediction):
    labels: list[Label] | None = None
    class_: JsonValue = Field(None, alias="class")
    confidence: Annotated[float, Field(allow_inf_nan=False)] | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.labels is None and self.class_ is None:
            raise ValueError("it needs `labels` or a `class`")
        return self


class LabelsLane(Lane[Labels]):
    name = "labels"
    question = "Did the classifier give the right labels?"
    requires = ("expected.labels",)
    alternatives = {"expected.labels": "expected.class"}
    gold = (
        GoldField(
            "expected.labels",
            "texts",
            "the right labels",
            comparable=lambda labels: label_names(labels) if isinstance(labels, list) else labels,
            item_types=(str, int, float),
            is_unordered=True,
            offers_used_values=True,
            needs="labels or a class",
        ),
        GoldField(
            "expected.class",
            "any",
            "the right class",
            comparable=lambda value: value if isinstance(value, dict | list) else label_name(value),
            offers_used_values=True,
        ),
        GoldField("expected.min_confidence", "number", "the lowest acceptable confidence"),
        GoldField(
            "expected.max_confidence",
            "number",
            "the highest acceptable confidence",
            check=_check_bounds,
        ),
    )
    prediction = Labels
    keys = ("labels", "class")
    has_common_keys = True
    instruction = "Label and classify the input."
    reply_form = '{"labels": [label, ...], "class": ...}'
    metrics = by_name(
        Metric(
            "exact_match",
            "rate",
            "cases with `expected.labels`",
            "1 if `labels` is the same set",
            decides=True,
            needs="labels",
        ),
        Metric(
            "class_accuracy",
            "rate",
            "cases with `expected.class`",
            "1 if `class` is the same",
            decides=True,
            needs="class",
        ),
        Metric(
            "confidence_in_band",
            "rate",
            "all cases",
            "1 if `confidence` is within the case's bounds, inclusive, or it has none",
            decides=True,
            needs="confidence",
        ),
        Metric(
            "overall_pass",
            "rate",
            "all cases",
            "1 if it passes all of those three",
            decides=True,
            is_summary=True,
        ),
        Metric("avg_confidence", "mean", "cases that report it", "`confidence`", is_neutral=True),
        Metric(
            "macro_f1",
            "pooled",
            "cases with `expected.labels`, or if there are none `expected.class`",
            "its true positives, false positives and false negatives; the figure is the mean of "
            "each label's F1",
        ),
    )

    def find_metric(self, name: str) -> Metric:
        """Return a metric by name, where "recall:spam" is the recall of the label spam."""
        measure, _, label = name.partition(":")
        if measure in _PER_LABEL and label:
            return replace(self.metrics["macro_f1"], name=name, label=label)
        return super().find_metric(name)

    def from_output(self, case: ReadyCase, output: Any) -> Any:
        if isinstance(output, list):
            return {"labels": output}
        return (
            {"class": output} if isinstance(output, int | float) or is_one_word(output) else output
        )

    def measure(self, case: ReadyCase, prediction: Labels | None) -> Values:
        values: Values = {}
        if (labels := _expected(case, "labels")) is not None:
            given = prediction.labels if prediction else None
            values["exact_match"] = given is not None and label_names(given) == label_names(labels)
        if (gold_class := _expected(case, "class")) is not None:
            values["class_accuracy"] = _class_of(prediction) == label_name(gold_class)
        band, confidence = _band(case), prediction.confidence if prediction else None
        is_inside = not band or (confidence is not None and band[0] <= confidence <= band[1])
        values["confidence_in_band"] = prediction is not None and is_inside
        return values | {"overall_pass": all(values.values()), "avg_confidence": confidence}

    def tally(self, case: ReadyCase, prediction: Labels | None) -> Iterator[Tally]:
        if (labels := _expected(case, "labels")) is not None:
            gold, given = (
                label_names(labels),
                label_names(prediction.labels if prediction else None),
            )
            for label in sorted({*gold, *given}):
                yield "labels", label if label in gold else None, label if label in given else None
        if (gold_class := _expected(case, "class")) is not None:
            yield "class", label_name(gold_class), _class_of(prediction)

    def show_gold(self, case: ReadyCase) -> str:
        low, high = _band(case) or (-math.inf, math.inf)
        bounds = (
            f" {sign}{end:g}" for sign, end in (("≥", low), ("≤", high)) if math.isfinite(end)
        )
        return _shown(_expected(case, "labels"), _expected(case, "class")) + "".join(bounds)

    def show_answer(self, case: ReadyCase, prediction: Labels) -> str:
        return _shown(prediction.labels, prediction.class_)

    def show_remark(self, prediction: Labels) -> str:
        return "" if prediction.confidence is None else f" {prediction.confidence:g}"

    def warnings(self, answers: Answers[Labels], spec_ids: Collection[str]) -> Iterator[str]:
        reported = {key for _, prediction in answers for key in prediction.reported()}
        for key in self.keys:
            if key not in reported and any(case.gold.get(key) is not None for case, _ in answers):
                yield f"never answered with {quote(key)}, so each case whose gold has that is wrong"
        classes = {
            label_name(case.gold["class"]) for case, _ in answers if _expected(case, "class")
        }
        spelt_alike = {fold(name): name for name in classes}
        for given in sorted({_class_of(prediction) or "" for _, prediction in answers} - classes):
            if fold(given) in spelt_alike:
                yield (
                    f"gave the class {quote(given)}, which is not the gold's "
                    f"{quote(spelt_alike[fold(given)])}; classes must have the same letter case"
                )
        bounds = [end for case, _ in answers for end in _band(case) or () if math.isfinite(end)]
        surest = max((prediction.confidence or 0 for _, prediction in answers), default=0)
        if bounds and max(bounds) <= 1 < surest:
            yield f"gave a confidence of {surest:g}, but the gold's bounds run from 0 to 1"


def _expected(case: ReadyCase, key: str) -> Any:
    value = case.gold.get(key)
    return None if missing_kind(f"expected.{key}", value) else value


def _band(case: ReadyCase) -> tuple[float, float] | None:
    low, high = (_expected(case, key) for key in ("min_confidence", "max_confidence"))
    if low is None and high is None:
        return None
    return -math.inf if low is None else low, math.inf if high is None else high


def _class_of(prediction: Labels | None) -> str | None:
    return label_name(prediction.class_) if prediction and prediction.class_ is not None else None


def _shown(labels: Iterable[Any] | None, class_: Any) -> str:
    parts = [] if labels is None else [f"[{', '.join(label_names(labels))}]"]
    return " ".join(parts if class_ is None else [*parts, label_name(class_)])
