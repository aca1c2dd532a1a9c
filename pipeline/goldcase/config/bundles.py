"""Where an export's bundles are, and which rows should have one."""

from typing import Self

from pydantic import field_validator, model_validator

from goldcase.config.base import OneOrMany, Scalars, SettingError, Table
from goldcase.names import quote, suggest
from goldcase_schemas.vocabulary import BUNDLE_STATUSES


class DeclaredConfig(Table):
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


class BundlesConfig(Table):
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
