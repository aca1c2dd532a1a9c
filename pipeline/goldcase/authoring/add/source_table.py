"""Draft a new source's table, and mend it by what reading the whole file shows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from goldcase.authoring.add.catalog_guess import CatalogGuess
from goldcase.authoring.add.dry_run import DryRun, try_source
from goldcase.authoring.add.export_guess import export_settings
from goldcase.authoring.add.file_survey import FileSurvey
from goldcase.authoring.add.options import AddOptions, blaming_the_options
from goldcase.authoring.add.preset_guess import beyond_the_preset
from goldcase.compile.cases.rows import merged
from goldcase.compile.config import parse_source
from goldcase.core.config.tables import WindowConfig
from goldcase.core.errors import InputError
from goldcase.core.names import counted, quote
from goldcase.core.progress import Progress
from goldcase.read.times.formats import fitting_formats

_PARTS = {"d": "day", "m": "month", "b": "month", "y": "year", "Y": "year"}


@dataclass
class SourceTable:
    survey: FileSurvey
    request: AddOptions
    name: str
    table: dict[str, Any]
    warnings: list[str]

    @classmethod
    def of(
        cls, survey: FileSurvey, request: AddOptions, name: str, kind: str, place: str
    ) -> "SourceTable":
        warnings: list[str] = []
        if kind == "export":
            guessed = export_settings(survey, request)
        elif survey.file.config.tool.columns:
            guessed, warnings = beyond_the_preset(survey, request)
        else:
            guess = CatalogGuess(survey, request)
            guessed, warnings = guess.settings(kind), guess.warnings
        table = {"kind": kind, "path": place} | survey.settings | guessed
        if (
            kind == "catalog"
            and "split" not in request.settings
            and not request.may_hold_out(survey)
        ):
            table["split"] = "dev"
        if encoding := survey.file.config.encoding:
            table["encoding"] = encoding
        return cls(survey, request, name, merged(table, dict(request.settings)), warnings)

    def settle(
        self, window: WindowConfig, known_ids: Callable[[], set[str]], progress: Progress
    ) -> DryRun:
        def attempt() -> DryRun:
            with blaming_the_options():
                source = parse_source(self.name, self.table)
            return try_source(self.survey.file, self.name, source, window, progress)

        notes = []
        try:
            dry_run = attempt()
        except InputError as error:
            if "time_format" in self.table or "time_format=" not in str(error):
                raise
            self.table["time_format"] = self._time_format(error)
            notes.append(f"Its dates are read as {_in_words(self.table['time_format'])}")
            dry_run = attempt()
        today = datetime.now(ZoneInfo(window.timezone))
        is_fresh = dry_run.span and dry_run.span[1].astimezone(today.tzinfo).date() == today.date()
        # Without a date, today's rows would be called leaks from a window that ended last night.
        if is_fresh and window.end == "today" and "exported_on" not in self.table:
            self.table["exported_on"] = today.date()
            dry_run = attempt()
        is_open = self.table["kind"] == "catalog" and "id_prefix" not in self.table
        if is_open and (clash := dry_run.case_ids & known_ids()):
            self.table["id_prefix"] = prefix = f"{self.name}-"
            notes.append(
                f"Other catalogs have {counted(len(clash), 'id')} that this one has, such as "
                f"{quote(min(clash))}, so its ids now begin with {quote(prefix)}"
            )
            dry_run = attempt()
        if self.table["kind"] == "catalog" and (advice := self.survey.file.config.tool.advice):
            notes.append(advice)
        dry_run.notes += notes
        dry_run.warnings += self.warnings
        return dry_run

    def _time_format(self, error: InputError) -> str:
        columns = self.table.get("columns", {})
        column = columns.get("created_at") or columns.get("observed_at") or "observed_at"
        values = self.survey.values(column) if isinstance(column, str) else []
        formats = fitting_formats(values)
        if len(formats) == 1:
            return formats[0]
        if not (formats and self.request.ask):
            raise error
        question = f"How is {quote(values[0])} in {self.survey.file.name} to be read?"
        return formats[self.request.ask(question, list(map(_in_words, formats)))]


def _in_words(time_format: str) -> str:
    return ", ".join(_PARTS[code] for code in re.findall("%([dmbyY])", time_format))
