"""What the sources of timed records share: exports, traces and events."""

import tempfile
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, ClassVar, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import field_validator, model_validator

from goldcase.config.base import OneOrMany, SettingError
from goldcase.config.tables import NightlyConfig, parse_moment
from goldcase.names import suggest
from goldcase.population.file_dates import date_in_name
from goldcase.population.timed_source import TimedFile, TimedSource
from goldcase.read.files import RawFile
from goldcase.read.paths import no_such_column
from goldcase.read.timed import Parsed, TimedColumns, parse
from goldcase.sources.base import Context, Source, check_column

_CANONICAL = ("task_id", "created_at")


class Timed(Source):
    exported_on: date | Literal["filename"] | None = None
    claims_window: bool = True
    columns: dict[str, OneOrMany] = {}
    nightly: NightlyConfig | None = None
    holds_cases: ClassVar[bool] = False
    is_timed: ClassVar[bool] = True
    usual_ids: ClassVar[Sequence[str]] = ()  # columns that are the id unless another is mapped
    required: ClassVar[Sequence[str]] = ()  # settings whose column some file must have
    optional_columns: ClassVar[Sequence[str]] = ()  # unless they are mapped, no file need have them

    @field_validator("exported_on", mode="before")
    @classmethod
    def _a_day(cls, given: Any) -> Any:
        day = parse_moment(given, "filename")
        if isinstance(day, datetime):
            raise SettingError((), "this is a day, without a time", f"Write {day.date()}.")
        return day

    @model_validator(mode="after")
    def _columns_are_used(self) -> Self:
        used = [*_CANONICAL, *self.settings_by_column()]
        lists = [key for key in ("strata", "keep_columns") if key in type(self).model_fields]
        for name in self.columns:
            if name not in used:
                others = f" Other names must be in {' or '.join(lists)}." if lists else ""
                raise SettingError(("columns", name), "unknown key", suggest(name, used) + others)
        return self

    @abstractmethod
    def settings_by_column(self) -> dict[str, str]:
        """Each column that is read besides the id and the time, and the setting that names it."""

    def nightly_limits(self, defaults: NightlyConfig) -> NightlyConfig:
        return defaults.overridden_by(self.nightly) if self.nightly else defaults

    def read(self, name: str, files: Sequence[RawFile], context: Context) -> TimedSource:
        dates = [self._date_of(file, context) for file in files]
        columns = TimedColumns(
            task_id=self.columns.get("task_id"),
            created_at=self.columns.get("created_at", self.tool.created_at or ["created_at"]),
            values={at: self.columns.get(at, [at]) for at in self.settings_by_column()},
            preset=replace(self.tool, task_id=[*self.tool.task_id, *self.usual_ids]),
        )
        zone = self.zone(context.timezone)
        parsed = [
            parse(
                file, columns, zone, Path(tempfile.mkdtemp(dir=context.scratch)), context.progress
            )
            for file in files
        ]
        self._check_columns([file for file in parsed if file.records], columns, context)
        context.warnings.extend(warning for file in parsed for warning in file.warnings)
        timed = sorted(map(TimedFile, parsed, dates), key=lambda file: file.exported_on or date.min)
        return TimedSource(name, self.kind, timed, self.claims_window)

    def _date_of(self, file: RawFile, context: Context) -> date | None:
        if isinstance(self.exported_on, str):
            return date_in_name(file, ZoneInfo(context.timezone))
        return self.exported_on

    def _check_columns(self, files: list[Parsed], columns: TimedColumns, context: Context) -> None:
        for name, setting in self.settings_by_column().items():
            options = columns.values[name]
            lacking = [
                (file.file, file.headers) for file in files if file.found.isdisjoint(options)
            ]
            if setting in self.required and lacking and len(lacking) == len(files):
                raise no_such_column(files[-1].file, files[-1].column_names, options[0], setting)
            if name in self.columns or name not in self.optional_columns:
                check_column(options[0], setting, lacking, len(files), context)
