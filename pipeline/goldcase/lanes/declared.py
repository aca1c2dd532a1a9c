"""A lane that goldcase.toml declares by its question and gold. Graders give its metrics."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Self

from goldcase.core.canonical import verbatim
from goldcase.core.config.lanes import LaneConfig
from goldcase.core.names import listing
from goldcase.lanes.base import Lane, ReadyCase, Values
from goldcase.lanes.gold import GoldField
from goldcase.lanes.predictions import (
    Prediction,
)
from goldcase_schemas.fields import Shape

# For each shape of goldcase.toml: its shape as a field, its meaning, and its form in a prompt.
_SHAPES: dict[str, tuple[Shape, str, str]] = {
    "text": ("text", "any text", "text"),
    "texts": ("texts", "a list of texts", "[text, ...]"),
    "number": ("number", "a number", "number"),
    "flag": ("flag", "true or false", "true | false"),
    "json": ("any", "any JSON value", "..."),
}


class AnyAnswer(Prediction):
    """A prediction of any form. If it has keys of the gold, those are its answer."""

    answer: Any
    other_keys: dict[str, Any] = {}

    def explanation(self) -> dict[str, Any]:
        return self.other_keys


class DeclaredLane(Lane[AnyAnswer]):
    name = "declared"
    requires = ()
    is_always_listed = True
    prediction = AnyAnswer
    keys: tuple[str, ...] = ()
    takes_any_prediction = True

    @classmethod
    def of(cls, name: str, table: LaneConfig) -> Self:
        gold = tuple(_gold_field(key, shape) for key, shape in table.gold.items())
        question = table.question or f"What is the right {listing(table.gold)}?"
        forms = (
            f"{json.dumps(key, ensure_ascii=False)}: {_form(shape)}"
            for key, shape in table.gold.items()
        )
        return cls().changed(
            name=name,
            question=question,
            gold=gold,
            requires=tuple(dict.fromkeys([*(field.name for field in gold), *table.requires])),
            keys=tuple(table.gold),
            instruction=table.instruction or "Answer for this input.",
            reply_form=f"{{{', '.join(forms)}}}",
        )

    def parse(self, prediction: Any) -> AnyAnswer:
        if not isinstance(prediction, dict) or prediction.keys().isdisjoint(self.keys):
            return AnyAnswer(answer=prediction)
        others = {key: value for key, value in prediction.items() if key not in self.keys}
        return AnyAnswer(answer=self._gold_keys_of(prediction), other_keys=others)

    def from_output(self, case: ReadyCase, output: Any) -> Any:
        is_bare = len(self.keys) == 1 and not isinstance(output, dict | None)
        return {self.keys[0]: output} if is_bare else output

    def measure(self, case: ReadyCase, prediction: AnyAnswer | None) -> Values:
        return {}

    def show_gold(self, case: ReadyCase) -> str:
        return _shown(self._gold_keys_of(case.gold))

    def show_answer(self, case: ReadyCase, prediction: AnyAnswer) -> str:
        return _shown(prediction.answer)

    def _gold_keys_of(self, values: Mapping[str, Any]) -> Any:
        """Return the values of the gold's keys, or the value itself if the lane has one key."""
        kept = {key: values[key] for key in self.keys if key in values}
        return kept if len(self.keys) > 1 else kept.get(self.keys[0])


def _gold_field(key: str, shape: str | Sequence[str | int]) -> GoldField:
    if isinstance(shape, str):
        return GoldField(f"expected.{key}", *_SHAPES[shape][:2])
    return GoldField(f"expected.{key}", "choice", "one of the choices", tuple(shape))


def _form(shape: str | Sequence[str | int]) -> str:
    return _SHAPES[shape][2] if isinstance(shape, str) else " | ".join(map(verbatim, shape))


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else verbatim(value)
