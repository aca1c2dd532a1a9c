"""What every table of goldcase.toml shares."""

import zoneinfo
from typing import Annotated, Any, get_args, get_origin

import polars as pl
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from goldcase.core.names import nearest, quote, suggest


class SettingError(ValueError):
    """A bad setting at `key`, which is relative to the table being validated."""

    def __init__(self, key: tuple[str, ...], cause: str, fix: str = "") -> None:
        super().__init__(cause)
        self.key, self.cause, self.fix = key, cause, fix


class ConfigTable(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            known = {field.alias or name for name, field in cls.model_fields.items()}
            for key in given:
                if key not in known:
                    raise SettingError((key,), "unknown key", cls._advice_on(key))
        return given

    @classmethod
    def _advice_on(cls, key: str) -> str:
        for name, field in cls.model_fields.items():
            is_by_name = get_origin(field.annotation) is dict
            tables = () if is_by_name else (field.annotation, *get_args(field.annotation))
            if any(key in getattr(table, "model_fields", ()) for table in tables):
                return f"It belongs in the table {quote(name)}."
        return suggest(key, (field.alias or name for name, field in cls.model_fields.items()))


def as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | int | float) else given


def _known_zone(name: str) -> str:
    try:
        zoneinfo.ZoneInfo(name)
        # polars has its own zone database, which lacks the machine-bound "localtime".
        pl.Series(dtype=pl.Datetime).dt.replace_time_zone(name)
    except (KeyError, ValueError, OSError, pl.exceptions.PolarsError):
        guess = (
            nearest(name, zoneinfo.available_timezones() - {name}, cutoff=0.8) or "Asia/Shanghai"
        )
        fix = f"Use an IANA name, such as {quote(guess)}."
        raise SettingError((), f"{quote(name)} is not a time zone", fix) from None
    return name


Zone = Annotated[str, AfterValidator(_known_zone)]
OneOrMany = Annotated[list[str], BeforeValidator(as_list, json_schema_input_type=str | list[str])]
_Scalar = str | bool | int
Scalars = Annotated[
    list[_Scalar], BeforeValidator(as_list, json_schema_input_type=_Scalar | list[_Scalar])
]
