"""An export: timed rows from a dashboard, which become the population."""

import tempfile
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, ClassVar, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import field_validator, model_validator

from goldcase.config.base import OneOrMany, SettingError
from goldcase.config.bundles import BundlesConfig
from goldcase.config.case_source import FieldMapping
from goldcase.config.tables import NightlyConfig, parse_moment
from goldcase.names import fold, suggest
from goldcase.population.file_dates import date_in_name
from goldcase.population.timed_source import TimedFile, TimedSource
from goldcase.read import templates
from goldcase.read.files import RawFile
from goldcase.read.paths import no_such_column
from goldcase.read.timed import Parsed, TimedColumns, parse
from goldcase.sources.base import Context, Source, Yield, check_column

_CANONICAL = ("task_id", "created_at")


class Export(Source):
    kind: Literal["export"]
    exported_on: date | Literal["filename"] | None = None
    claims_window: bool = True
    columns: dict[str, OneOrMany] = {}
    strata: OneOrMany = []
    keep_columns: OneOrMany = []
    bundles: BundlesConfig | None = None
    nightly: NightlyConfig | None = None
    draft: FieldMapping | None = None
    holds_cases: ClassVar[bool] = False

    @field_validator("exported_on", mode="before")
    @classmethod
    def _a_day(cls, given: Any) -> Any:
        day = parse_moment(given, "filename")
        if isinstance(day, datetime):
            raise SettingError((), "this is a day, without a time", f"Write {day.date()}.")
        return day

    @model_validator(mode="after")
    def _columns_are_used(self) -> Self:
        used = [*_CANONICAL, *self._settings_by_column()]
        for name in self.columns:
            if name not in used:
                fix = f"{suggest(name, used)} Other names must be in strata or keep_columns."
                raise SettingError(("columns", name), "unknown key", fix)
        return self

    def nightly_limits(self, defaults: NightlyConfig) -> NightlyConfig:
        return defaults.overridden_by(self.nightly) if self.nightly else defaults

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> Yield:
        dates = [self._date_of(file, context) for file in files]
        settings = self._settings_by_column()
        columns = TimedColumns(
            task_id=self.columns.get("task_id"),
            created_at=self.columns.get("created_at", self.tool.created_at or ["created_at"]),
            values={column: self.columns.get(column, [column]) for column in settings},
            preset=self.tool,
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
        strata, kept = _distinct(self.strata), _distinct([*self.strata, *self.keep_columns])
        source = TimedSource(name, self.kind, timed, self.claims_window, strata, kept, self.bundles)
        return Yield(timed=[source])

    def _date_of(self, file: RawFile, context: Context) -> date | None:
        if isinstance(self.exported_on, str):
            return date_in_name(file, ZoneInfo(context.timezone))
        return self.exported_on

    def _settings_by_column(self) -> dict[str, str]:
        """Each column that is read besides the id and the time, and the setting that names it."""
        named = dict.fromkeys(self.keep_columns, "keep_columns") | dict.fromkeys(
            self.strata, "strata"
        )
        if bundles := self.bundles:
            for setting, names in {
                "bundles.path": templates.slots(bundles.path or ""),
                "bundles.where": list(bundles.where),
                "bundles.declared": [bundles.declared.column] if bundles.declared else [],
            }.items():
                named |= {name: setting for name in names if name != "task_id"}
        return named

    def _check_columns(self, files: list[Parsed], columns: TimedColumns, context: Context) -> None:
        for name, setting in self._settings_by_column().items():
            options = columns.values[name]
            lacking = [
                (file.file, file.headers) for file in files if file.found.isdisjoint(options)
            ]
            # Without this column no row would expect a bundle, and nothing would look missing.
            if setting == "bundles.where" and lacking and len(lacking) == len(files):
                file, headers = lacking[-1]
                raise no_such_column(file, headers[0] if headers else [], options[0], setting)
            check_column(options[0], setting, lacking, len(files), context)


def _distinct(names: Sequence[str]) -> list[str]:
    first: dict[str, str] = {}
    return [name for name in dict.fromkeys(names) if first.setdefault(fold(name), name) == name]
