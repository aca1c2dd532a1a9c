"""The tables of goldcase.toml that scoring reads. None of them shapes a build."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from goldcase.core.config.base import ConfigTable, OneOrMany, Scalars, SettingError
from goldcase.core.config.load import validated
from goldcase.core.config.tunable import Tunable
from goldcase.core.names import quote

LONGEST_TIMEOUT = 86_400

Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Command = Annotated[list[Text], Field(min_length=1)] | Annotated[Text, Field(min_length=1)]
Environment = dict[Annotated[str, Field(pattern=r"^[^=\x00]+$")], Text]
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
    "predictions": {"lanes", "pick", "deterministic", "columns", "where", "records", "sheet"},
}


class ScorerConfig(ConfigTable):
    python: Text | None = None
    command: Command | None = None
    predictions: str | None = None
    pick: OneOrMany = []
    records: str | None = Field(None, min_length=1)
    sheet: str | None = Field(None, min_length=1)
    columns: dict[str, str] = {}
    where: dict[str, Scalars] = {}
    lanes: Annotated[OneOrMany, Field(min_length=1)] | None = None
    params: dict[str, Any] = {}
    tunable: dict[str, Tunable] = {}
    env: Environment = {}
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


class ProviderConfig(ConfigTable):
    """A function or a command that gives a case's candidates, for `freeze`."""

    python: Text | None = None
    command: Command | None = None
    ref: str = Field("candidate_ref", min_length=1)
    valid_days: int = Field(30, ge=1, le=36_600)
    lanes: Annotated[OneOrMany, Field(min_length=1)] | None = None
    params: dict[str, Any] = {}
    env: Environment = {}
    setup: Command | None = None
    interpreter: Text | None = Field(None, min_length=1)
    rev: Text | None = Field(None, min_length=1)
    rev_paths: OneOrMany = []
    timeout: float = Field(60, gt=0, le=LONGEST_TIMEOUT)

    @model_validator(mode="after")
    def _one_runner(self) -> Self:
        if bool(self.python) == bool(self.command):
            fix = "Set exactly one of python and command."
            raise SettingError((), "it must say how to get candidates, in one way", fix)
        self.as_scorer()
        return self

    def as_scorer(self) -> ScorerConfig:
        """Return the settings with which a scorer's runner runs this provider."""
        table = self.model_dump(include=set(ScorerConfig.model_fields), exclude_unset=True)
        return validated(ScorerConfig, table)


class GraderConfig(ConfigTable):
    """A function, a command or a file that gives each prediction a value."""

    python: Text | None = None
    command: Command | None = None
    grades: str | None = Field(None, min_length=1)
    lanes: Annotated[OneOrMany, Field(min_length=1)]
    better: Literal["higher", "lower"] = "higher"
    judge: bool = False
    question: str | None = None
    scale: Annotated[list[int], Field(min_length=2)] | None = None
    width: float = Field(0.1, gt=0, allow_inf_nan=False)
    params: dict[str, Any] = {}
    env: Environment = {}
    setup: Command | None = None
    interpreter: Text | None = Field(None, min_length=1)
    timeout: float = Field(60, gt=0, le=LONGEST_TIMEOUT)
    inputs: OneOrMany = []
    outputs: OneOrMany = []
    reuse: bool = True

    @model_validator(mode="after")
    def _one_runner(self) -> Self:
        given, of_judges = self.model_fields_set, {"question", "scale", "width"}
        for key in () if self.judge else sorted(given & of_judges):
            raise SettingError((key,), "it is for calibrating a judge", "Add  judge = true")
        if len(given & {"python", "command", "grades"}) != 1:
            fix = "Set exactly one of python, command and grades."
            raise SettingError((), "it must say how to get grades, in one way", fix)
        for key in (
            sorted(given - {"grades", "lanes", "better", "judge", *of_judges})
            if self.grades
            else ()
        ):
            raise SettingError((key,), "it has no effect beside grades", "Remove it.")
        self.as_scorer()
        return self

    def as_scorer(self) -> ScorerConfig:
        """Return the settings with which a scorer's runner runs this grader."""
        table = self.model_dump(include=set(ScorerConfig.model_fields), exclude_unset=True)
        return validated(
            ScorerConfig, table | ({"predictions": self.grades} if self.grades else {})
        )


class ScoringConfig(ConfigTable):
    forbidden_fields: OneOrMany = []
    allowed_fields: OneOrMany = []
    k: int = Field(10, ge=1)


class GateConfig(ConfigTable):
    lane: str
    source: str | None = None
    provenance: str = "real"
    where: dict[str, Scalars] = {}
    min_cases: int = Field(1, ge=1)
    min: Limits = {}
    max: Limits = {}
    diagnostic: bool = False
