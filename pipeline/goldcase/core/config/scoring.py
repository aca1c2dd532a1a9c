"""The tables of goldcase.toml that scoring reads. None of them shapes a build."""

import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from goldcase.core.config.base import ConfigTable, OneOrMany, SettingError
from goldcase.core.config.tunable import Tunable
from goldcase.core.names import quote, suggest
from goldcase_schemas.fields import FIELDS
from goldcase_schemas.lanes import Lane
from goldcase_schemas.metrics import METRICS, find_metric

LONGEST_TIMEOUT = 86_400

Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Command = Annotated[list[Text], Field(min_length=1)] | Annotated[Text, Field(min_length=1)]
Limits = dict[str, Annotated[float, Field(allow_inf_nan=False)]]

_ANY_CODE = {
    "lanes",
    "params",
    "tunable",
    "env",
    "setup",
    "rev",
    "timeout",
    "deterministic",
    "outputs",
}
_KEYS_OF_RUNNER = {
    "python": _ANY_CODE | {"interpreter", "rev_paths"},
    "command": _ANY_CODE,
    "predictions": {"lanes", "pick", "deterministic"},
}


class ScorerConfig(ConfigTable):
    python: Text | None = None
    command: Command | None = None
    predictions: str | None = None
    pick: OneOrMany = []
    lanes: Annotated[OneOrMany, Field(min_length=1)] | None = None
    params: dict[str, Any] = {}
    tunable: dict[str, Tunable] = {}
    env: dict[Annotated[str, Field(pattern=r"^[^=\x00]+$")], Text] = {}
    setup: Command | None = None
    interpreter: Text | None = Field(None, min_length=1)
    rev: Text | None = Field(None, min_length=1)
    rev_paths: OneOrMany = []
    timeout: float = Field(60, gt=0, le=LONGEST_TIMEOUT)
    deterministic: bool = True
    outputs: OneOrMany = []

    @property
    def runner(self) -> str:
        return next((key for key in _KEYS_OF_RUNNER if key in self.model_fields_set), "built_in")

    @field_validator("python")
    @classmethod
    def _names_a_function(cls, target: str) -> str:
        if not re.fullmatch(r".+:\w+(\.\w+)*", target):
            fix = 'Write "scorers/identity.py:score" or "package.module:function".'
            raise SettingError((), f"{quote(target)} does not name a function", fix)
        return target

    @model_validator(mode="after")
    def _one_runner(self) -> Self:
        if len(self.model_fields_set & _KEYS_OF_RUNNER.keys()) != 1:
            fix = "Set exactly one of python, command and predictions."
            raise SettingError((), "it must say how to get predictions, in one way", fix)
        for key in sorted(self.model_fields_set - _KEYS_OF_RUNNER[self.runner] - {self.runner}):
            raise SettingError((key,), f"it has no effect beside {self.runner}", "Remove it.")
        for key in sorted(self.params.keys() & self.tunable.keys()):
            fix = "Take it out of params, and give it a default here."
            raise SettingError(("tunable", key), "it is among the fixed params too", fix)
        if self.rev_paths and not self.rev:
            raise SettingError(("rev_paths",), "it needs a revision", 'Add one:  rev = "v1.2"')
        return self

    def check_names(self, key: tuple[str, ...], lanes: Mapping[str, Lane]) -> None:
        for lane in self.lanes or ():
            check_lane((*key, "lanes"), lane, lanes)


class ScoringConfig(ConfigTable):
    forbidden_fields: OneOrMany = []
    allowed_fields: OneOrMany = []
    k: int = Field(10, ge=1)


class GateConfig(ConfigTable):
    lane: str
    source: str | None = None
    provenance: str = "real"
    min_cases: int = Field(1, ge=1)
    min: Limits = {}
    max: Limits = {}
    diagnostic: bool = False

    def check_names(
        self, key: tuple[str, ...], lanes: Mapping[str, Lane], sources: Collection[str]
    ) -> None:
        check_lane((*key, "lane"), self.lane, lanes)
        _check((*key, "provenance"), self.provenance, "a provenance", FIELDS["provenance"].choices)
        if self.source is not None:
            _check((*key, "source"), self.source, "a source", sources)
        like = lanes[self.lane].like
        for bound, limits in (("min", self.min), ("max", self.max)):
            for name, limit in limits.items():
                try:
                    metric = find_metric(like, name)
                except KeyError:
                    cause = f"{quote(name)} is not a metric of {self.lane}"
                    fix = suggest(name, METRICS[like])
                    raise SettingError((*key, bound, name), cause, fix) from None
                if metric.is_share and not 0 <= limit <= 1:
                    cause = f"{limit:g} is not a rate between 0 and 1"
                    raise SettingError((*key, bound, name), cause, "Write 90% as 0.9.")


def scored_lanes(lanes: Mapping[str, Lane]) -> list[str]:
    return [name for name, lane in lanes.items() if lane.like in METRICS]


def check_lane(key: tuple[str, ...], name: str, lanes: Mapping[str, Lane]) -> None:
    _check(key, name, "a lane that can be scored", scored_lanes(lanes))


def _check(key: tuple[str, ...], name: str, what: str, known: Collection[str]) -> None:
    if name not in known:
        raise SettingError(key, f"{quote(name)} is not {what}", suggest(name, known))
