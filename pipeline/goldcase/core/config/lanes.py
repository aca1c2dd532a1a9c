"""The tables `[lanes.NAME]` of goldcase.toml."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from goldcase.core.cells import missing_kind
from goldcase.core.config.base import ConfigTable, OneOrMany, SettingError
from goldcase.core.names import fold, quote, suggest
from goldcase_schemas.fields import CASE_FIELDS, is_field

SHAPES = ("text", "texts", "number", "flag", "json")
_SCORERS_KEYS = ("case_id", "lane", "input_sha256")  # with which an answer names its case
_GOLD_EXAMPLE = 'gold = { answer = "text" }'


class LaneConfig(ConfigTable):
    """A lane of the user's own: a copy of a built-in one, or one with its own gold."""

    like: str | None = Field(None, min_length=1)
    requires: OneOrMany = []
    question: str | None = None
    instruction: str | None = None
    guidelines: str | None = None
    owner: str | None = Field(None, min_length=1)
    gold: dict[str, str | list[str | int]] = {}

    extract: str | None = Field(None, min_length=1)
    match: Literal["text", "number", "math"] = "text"
    order: Literal["any", "in_order", "exact"] = "any"
    arguments: Literal["exact", "subset"] = "exact"
    ignore: OneOrMany = []
    only: OneOrMany = []

    @property
    def options(self) -> dict[str, Any]:
        """Return the options of a built-in lane that the table sets."""
        return self.model_dump(
            exclude={"like", "requires", "question", "instruction", "gold", "owner", "guidelines"},
            exclude_defaults=True,
        )

    @field_validator("extract")
    @classmethod
    def _pattern(cls, pattern: str) -> str:
        fix = "Put the answer in one group, as in  extract = '#### (.*)'"
        try:
            groups = re.compile(pattern).groups
        except re.error as error:
            raise SettingError((), f"it is not a regular expression: {error}", fix) from None
        if groups > 1:
            raise SettingError((), f"it has {groups} groups", fix)
        return pattern

    @field_validator("requires")
    @classmethod
    def _case_fields(cls, requires: list[str]) -> list[str]:
        for name in requires:
            if not is_field(name):
                fix = suggest(name, CASE_FIELDS)
                raise SettingError((), f"{quote(name)} is not a case field", fix)
        return requires

    @model_validator(mode="after")
    def _like_or_gold(self) -> Self:
        if self.like and self.gold:
            fix = "Remove one of the two. `requires` adds fields to a built-in lane's."
            raise SettingError(("gold",), "a lane with `like` has that lane's gold", fix)
        if self.ignore and self.only:
            raise SettingError(
                ("only",), "ignore already says which tools count", "Keep one of the two."
            )
        for key, shape in self.gold.items():
            _check_gold(key, shape)
        return self


def _check_gold(key: str, shape: str | list[str | int]) -> None:
    place = ("gold", key)
    if not key or key != key.strip() or "." in key or key in _SCORERS_KEYS:
        fix = f"Name a key of `expected` alone, as in  {_GOLD_EXAMPLE}"
        raise SettingError(place, f"{quote(key)} cannot be a key of the gold", fix)
    if isinstance(shape, str):
        if shape not in SHAPES:
            fix = f"Use {', '.join(SHAPES)}, or a list of choices."
            raise SettingError(place, f"{quote(shape)} is not a shape", fix)
        return
    if not shape or len({fold(str(choice)) for choice in shape}) < len(shape):
        fix = "List each choice once. Letter case does not tell two apart."
        raise SettingError(place, "its choices are empty, or have one twice", fix)
    for choice in shape:
        if missing_kind("", choice):
            cause = f"the choice {quote(choice)} would be read as a missing value"
            raise SettingError(place, cause, 'Spell it another way, such as "not_applicable".')
