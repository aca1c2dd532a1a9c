"""What each lane provides."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.predictions import Prediction

# By metric. One whose denominator lacks the case is absent; one that is not known is None.
Values = dict[str, float | None]
AnyPrediction = TypeVar("AnyPrediction", bound=Prediction)


@dataclass(frozen=True)
class Judge(Generic[AnyPrediction]):
    measure: Callable[[ReadyCase, AnyPrediction | None], Values]  # None is an error
    gold: Callable[[ReadyCase], str]
    answer: Callable[[AnyPrediction], str]  # equal for two predictions that decide the same
