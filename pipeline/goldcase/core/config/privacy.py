"""The table [privacy]."""

from collections.abc import Collection
from typing import Self

from pydantic import Field, field_validator, model_validator

from goldcase.core.config.base import ConfigTable, OneOrMany, SettingError
from goldcase.core.names import fold, quote, suggest
from goldcase_schemas.fields import CASE_FIELDS


class Allowance(ConfigTable):
    case_id: OneOrMany = []
    source: str | None = None
    field: str = Field(min_length=1)
    reason: str
    any_value: bool = False

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.case_id or self.source):
            fix = "Set case_id, or source for a whole catalog or export."
            raise SettingError((), "it must say where the field is allowed", fix)
        if not self.reason.strip():
            raise SettingError(("reason",), "it is blank", "Say why this is no personal data.")
        return self

    def covers(self, source: str, case_ids: Collection[str], path: str) -> bool:
        is_here = self.source in (None, source) and (
            not self.case_id or any(name in self.case_id for name in case_ids)
        )
        return is_here and f"{fold(path)}.".startswith(f"{fold(self.field)}.")


class PrivacyConfig(ConfigTable):
    forbidden_keys: OneOrMany = []
    redact_keys: OneOrMany = []
    allow: list[Allowance] = []

    @field_validator("forbidden_keys", "redact_keys")
    @classmethod
    def _users_own_keys(cls, keys: list[str]) -> list[str]:
        for key in keys:
            if not any(map(str.isalpha, key)) or key in ("case_id", "candidate_ref", "task_id"):
                fix = "Name a key of your own data, such as wechat_id."
                raise SettingError((), f"{quote(key)} cannot be left out of a case", fix)
        return keys

    def check_names(self, sources: Collection[str]) -> None:
        fields = [*CASE_FIELDS, "extra"]
        for number, entry in enumerate(self.allow, 1):
            key = ("privacy", "allow", str(number))
            if entry.source is not None and entry.source not in sources:
                cause = f"{quote(entry.source)} is not a source"
                raise SettingError((*key, "source"), cause, suggest(entry.source, sources))
            if entry.case_id and entry.field.partition(".")[0] not in fields:
                cause = f"{quote(entry.field)} is not a case field"
                raise SettingError((*key, "field"), cause, suggest(entry.field, fields))
