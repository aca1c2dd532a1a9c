"""The tables of goldcase.toml, apart from the sources."""

from contextlib import suppress
from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from goldcase.core.config.base import ConfigTable, OneOrMany, SettingError, Zone
from goldcase.core.names import quote
from goldcase.core.person_names import is_same_person

Moment = datetime | date
End = Moment | Literal["today", "latest"]


def parse_moment(given: Any, *words: str) -> Any:
    """Return a date or date-time, given as TOML's own or as text, or else one of `words`."""
    if given in words:
        return given
    moment = given
    for parse in (date.fromisoformat, datetime.fromisoformat):
        if isinstance(moment, str):
            with suppress(ValueError):
                moment = parse(moment)
    if isinstance(moment, date) and 1900 <= moment.year < 9000:
        return moment
    forms = " or ".join(["2026-08-16", "2026-08-16T09:30:00+08:00", *map(quote, words)])
    raise SettingError((), f"{quote(given)} is not a date or a date-time", f"Write {forms}.")


def parse_end(given: Any) -> End:
    end: End = parse_moment(given, "today", "latest")
    return end


def end_text(end: End | None) -> str | None:
    """Return the text that `parse_end` reads as this end."""
    return None if end is None else str(end)


class WindowConfig(ConfigTable):
    timezone: Zone
    days: int | None = Field(None, ge=1, le=36_600)
    start: Annotated[Moment, BeforeValidator(lambda given: parse_moment(given))] | None = None
    end: Annotated[End, BeforeValidator(parse_end)] | None = None

    @model_validator(mode="after")
    def _one_start(self) -> Self:
        if self.days and self.start:
            raise SettingError(("start",), "days already sets the start", "Keep one of the two.")
        return self


class NightlyConfig(ConfigTable):
    max_leaked_rows: int | None = Field(None, ge=0)
    max_leaked_rate: float | None = Field(None, ge=0, le=1)
    max_rejected_rate: float = Field(0.05, ge=0, le=1)
    min_accepted: int = Field(1, ge=0)
    max_age_days: int | None = Field(None, ge=0)
    max_silent_kinds: int = Field(0, ge=0)
    max_unreadable_rate: float = Field(0.25, ge=0, le=1)
    min_volume_ratio: float = Field(0.2, ge=0, le=1)
    max_retimed_rate: float = Field(0.01, ge=0, le=1)
    max_missing_columns: int = Field(0, ge=0)
    max_unread_files: int = Field(0, ge=0)

    def overridden_by(self, other: "NightlyConfig") -> "NightlyConfig":
        changes = other.model_dump(exclude_unset=True)
        # The two leak limits are one setting spelt two ways, so either replaces both.
        leak_limits = {"max_leaked_rows": None, "max_leaked_rate": None}
        if changes.keys() & leak_limits.keys():
            changes = leak_limits | changes
        return self.model_copy(update=changes)


class GoldConfig(ConfigTable):
    not_owners: OneOrMany = []
    min_labellers: int = Field(2, ge=1)
    allow_model_labels: bool = False

    def is_independent(self, person: str) -> bool:
        return not any(is_same_person(person, name) for name in self.not_owners)


class SplitConfig(ConfigTable):
    holdout: float = Field(0.2, ge=0, le=1)


class HistoryConfig(ConfigTable):
    keep_builds: int | None = Field(None, ge=1)
