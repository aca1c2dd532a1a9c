"""The keys that say how a file's columns become case fields."""

from collections.abc import Collection
from datetime import date, time
from typing import Any, ClassVar

from pydantic import field_validator

from goldcase.core.config.base import ConfigTable, OneOrMany, SettingError
from goldcase.core.config.source import SourceConfig
from goldcase.core.names import fold, quote, suggest
from goldcase_schemas.fields import CASE_FIELDS, COMMON_FIELDS, is_field


class FieldMapping(ConfigTable):
    columns: dict[str, OneOrMany] = {}
    defaults: dict[str, Any] = {}
    own_fields: ClassVar[Collection[str]] = ()  # those that it takes besides a case's

    @field_validator("columns", "defaults", mode="before")
    @classmethod
    def _by_field(cls, table: Any) -> Any:
        return _flattened(table, cls.own_fields, depth=0) if isinstance(table, dict) else table

    @field_validator("defaults")
    @classmethod
    def _valid_defaults(cls, defaults: dict[str, Any]) -> dict[str, Any]:
        if "case_id" in defaults:
            raise SettingError(("case_id",), "an id has no default", "Map it under `columns`.")
        for name, value in defaults.items():
            _check_choice(name, value)
        return defaults


class DraftConfig(FieldMapping):
    """How `draft` makes a case. `ref` is the key of a retrieved document that names it."""

    ref: str | None = None


class CaseSourceConfig(FieldMapping, SourceConfig):
    values: dict[str, dict[str, Any]] = {}
    id_prefix: str = ""
    ignore_columns: OneOrMany = []
    expects_only_fields: ClassVar[bool] = False

    @classmethod
    def holds_statements(cls) -> bool:
        """Return whether its rows are judgements or approvals, rather than a case's own fields."""
        return "input_sha256" in cls.own_fields

    @property
    def id_columns(self) -> list[str]:
        return self.columns.get("case_id") or ["case_id", *self.tool.columns.get("case_id", ())]

    @field_validator("values", mode="before")
    @classmethod
    def _maps_by_field(cls, table: Any) -> Any:
        return _flattened(table, cls.own_fields, depth=1) if isinstance(table, dict) else table

    @field_validator("values")
    @classmethod
    def _valid_targets(cls, maps: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        for name, mapping in maps.items():
            for value in mapping.values():
                _check_choice(name, value)
        return maps


def _flattened(
    table: dict[str, Any], own: Collection[str], depth: int, prefix: str = ""
) -> dict[str, Any]:
    """Return the mapping by dotted field, whether TOML had `a.b = 1` or `"a.b" = 1`.

    Each field keeps `depth` levels of tables as its value.
    """
    flat: dict[str, Any] = {}
    for key, value in table.items():
        name = prefix + key
        if not (is_field(name) or name in own):
            fix = suggest(name, [*CASE_FIELDS, *own])
            raise SettingError(tuple(name.split(".")), "not a case field", fix)
        has_fields = name not in CASE_FIELDS or CASE_FIELDS[name].shape in ("object", "any")
        if has_fields and _is_deeper(value, depth) and (depth == 0 or _names_fields(name, value)):
            flat |= _flattened(value, own, depth, f"{name}.")
        else:
            flat[name] = _as_json(value)
    return flat


def _is_deeper(value: Any, depth: int) -> bool:
    if not (isinstance(value, dict) and value):
        return False
    return depth == 0 or all(isinstance(inner, dict) for inner in value.values())


def _names_fields(name: str, table: dict[str, Any]) -> bool:
    return name == "expected" or all(f"{name}.{key}" in CASE_FIELDS for key in table)


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_as_json(inner) for inner in value]
    return value.isoformat() if isinstance(value, date | time) else value


def _check_choice(name: str, value: Any) -> None:
    choices = COMMON_FIELDS[name].choices if name in COMMON_FIELDS else ()
    if choices and value != "" and fold(str(value)) not in choices:
        cause = f"{quote(value)} is not a value of {name}"
        raise SettingError(tuple(name.split(".")), cause, suggest(str(value), choices))
