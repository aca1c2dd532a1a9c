"""The columns that join spans into traces. Each preset's are in spans.toml."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from goldcase.core.config.base import ConfigTable, OneOrMany, Scalars, SettingError, as_list
from goldcase.core.names import quote, suggest
from goldcase_schemas.vocabulary import BUNDLE_STATUSES


class DeclaredConfig(ConfigTable):
    column: str
    map: dict[str, str] = {status: status for status in BUNDLE_STATUSES}

    @field_validator("map")
    @classmethod
    def _statuses(cls, mapping: dict[str, str]) -> dict[str, str]:
        for value, status in mapping.items():
            if status not in BUNDLE_STATUSES:
                cause = f"{quote(status)} is not a bundle status"
                raise SettingError((value,), cause, suggest(status, BUNDLE_STATUSES))
        return mapping


class BundlesConfig(ConfigTable):
    path: str | None = None
    where: dict[str, Scalars] = {}
    requires: OneOrMany = []
    declared: DeclaredConfig | None = None

    @model_validator(mode="after")
    def _something_to_check(self) -> Self:
        if not self.path and (self.requires or not self.declared):
            fix = 'Set  path = "raw/bundles/{task_id}.json", or only `declared`.'
            raise SettingError(("path",), "there is no file to check", fix)
        return self


_MINUTES_IN_A_YEAR = 525_600

Minutes = Annotated[float, Field(gt=0, le=_MINUTES_IN_A_YEAR)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Cap = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class AttributionConfig(ConfigTable):
    of: OneOrMany = ["correction", "success"]
    to: OneOrMany = ["cite", "read"]
    lookback_minutes: Annotated[
        list[Minutes],
        BeforeValidator(as_list, json_schema_input_type=float | list[float]),
        Field(min_length=1),
    ] = [5, 30]


class ImportanceConfig(ConfigTable):
    useful_kinds: OneOrMany = ["success", "reuse"]
    correction_kinds: OneOrMany = ["correction"]
    base: Weight = 0.5
    positive_weight: Weight = 0.3
    correction_weight: Weight = 0.5
    sessions_weight: Weight = 0.5
    useful_weight: Weight = 0.5
    sessions_cap: Cap = 3
    useful_cap: Cap = 4


class EventRules(ConfigTable):
    kinds: OneOrMany = []
    silent_after_days: int = Field(7, ge=1, le=36_600)
    attribution: AttributionConfig = AttributionConfig.model_construct()
    importance: ImportanceConfig = ImportanceConfig.model_construct()


MAPPABLE = ("span_id", "parent_id", "end_time", "input")


@dataclass(frozen=True)
class SpanColumns:
    """Each value is a list of columns or dotted paths, of which the first present wins."""

    trace_id: list[str] = field(default_factory=list)  # without one, `task_id` is the trace's id
    span_id: list[str] = field(default_factory=lambda: ["span_id"])
    parent_id: list[str] = field(default_factory=lambda: ["parent_id"])
    end_time: list[str] = field(default_factory=lambda: ["end_time"])
    input: list[str] = field(default_factory=lambda: ["input"])
    is_root: list[str] = field(default_factory=list)  # it marks a root that has a parent elsewhere
    flags: list[str] = field(default_factory=list)  # OTLP's bits, of which one marks such a root
    start_time: list[str] = field(default_factory=list)  # a row without it is no span, but a score


SPAN_COLUMNS = {
    name: SpanColumns(**table)
    for name, table in tomllib.loads(
        Path(__file__).with_name("spans.toml").read_text(encoding="utf-8")
    ).items()
}
