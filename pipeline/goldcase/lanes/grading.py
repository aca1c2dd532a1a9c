"""The form of a grader's answer. It stands in for a case's lane while a runner asks a grader."""

from typing import Annotated, Any

from pydantic import Field

from goldcase.lanes.declared import AnyAnswer, DeclaredLane
from goldcase.lanes.predictions import Prediction


class Grade(Prediction):
    value: bool | Annotated[float, Field(ge=-1e18, le=1e18, allow_inf_nan=False)]
    reason: str | None = None


class JudgeScore(Prediction):
    """What a scorer that is named with --judge says of another scorer's answer."""

    score: Annotated[float, Field(ge=0, le=1)]


class Grading(DeclaredLane):
    """A grader answers with a bool, a number, or an object with `value` and `reason`."""

    keys: tuple[str, ...] = ("value",)
    asker = "a grader"

    def parse(self, prediction: Any) -> AnyAnswer:
        said = prediction if isinstance(prediction, dict) else {"value": prediction}
        return AnyAnswer(answer=float(Grade.model_validate(said).value))


class Judging(Grading):
    """A scorer that is named with --judge answers with an object that has a `score`."""

    keys = ("score",)
    takes_any_prediction = False
    asker = "a judge"

    def parse(self, prediction: Any) -> AnyAnswer:
        return AnyAnswer(answer=JudgeScore.model_validate(prediction).score)
