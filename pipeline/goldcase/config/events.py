"""How a source's events are attributed, and weighed into an importance."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from goldcase.config.base import OneOrMany, Table, as_list

_MINUTES_IN_A_YEAR = 525_600

Minutes = Annotated[float, Field(gt=0, le=_MINUTES_IN_A_YEAR)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Cap = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class AttributionConfig(Table):
    of: OneOrMany = ["correction", "success"]
    to: OneOrMany = ["cite", "read"]
    lookback_minutes: Annotated[
        list[Minutes],
        BeforeValidator(as_list, json_schema_input_type=float | list[float]),
        Field(min_length=1),
    ] = [5, 30]


class ImportanceConfig(Table):
    useful_kinds: OneOrMany = ["success", "reuse"]
    correction_kinds: OneOrMany = ["correction"]
    base: Weight = 0.5
    positive_weight: Weight = 0.3
    correction_weight: Weight = 0.5
    sessions_weight: Weight = 0.5
    useful_weight: Weight = 0.5
    sessions_cap: Cap = 3
    useful_cap: Cap = 4


class EventRules(Table):
    kinds: OneOrMany = []
    silent_after_days: int = Field(7, ge=1, le=36_600)
    attribution: AttributionConfig = AttributionConfig.model_construct()
    importance: ImportanceConfig = ImportanceConfig.model_construct()
