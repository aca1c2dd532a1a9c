"""Parse and cache the files of timed sources: exports, traces and events."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, ClassVar, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import field_validator, model_validator

from goldcase.compile.context import Context
from goldcase.compile.population.masking import Masker
from goldcase.compile.population.timed_source import TimedFile, TimedSource, Uses
from goldcase.compile.population.traces import columns_to_read
from goldcase.compile.population.window import date_in_name
from goldcase.compile.sources.base import Source, check_column, check_pages
from goldcase.core.config.base import OneOrMany, SettingError
from goldcase.core.config.pull import PullConfig
from goldcase.core.config.tables import NightlyConfig, parse_moment
from goldcase.core.errors import InputError
from goldcase.core.globs import matches
from goldcase.core.names import suggest
from goldcase.core.pools.pool import on_threads
from goldcase.core.progress import Progress, silent
from goldcase.read.column_paths import no_such_column
from goldcase.read.files import RawFile, check_readable
from goldcase.read.text import CHUNK_BYTES
from goldcase.read.timed import parse
from goldcase.read.timed_parts import Parsed, TimedColumns
from goldcase.store.cache import Cache, key_of, new_folder

_NOT_FOR_PARSING = {"path", "optional", "exported_on", "claims_window", "nightly", "draft", "pull"}
_MANY_FILES = 100
_KEY_COLUMNS = ("task_id", "created_at")


@dataclass(frozen=True)
class Parser:
    columns: TimedColumns
    zone: str
    masker: Masker
    cache: Path
    progress: Progress

    def __call__(self, file: RawFile) -> Parsed:
        folder = new_folder(self.cache)
        parsed = parse(
            file, self.columns, self.zone, self.masker.pseudonymised, folder, self.progress
        )
        masked = self.masker.scanner.masked
        return replace(
            parsed,
            found=parsed.found.intersection(self.columns.all_columns),
            headers=masked(parsed.headers),
            column_names=masked(parsed.column_names),
            warnings=masked(parsed.warnings),
            other_times=masked(parsed.other_times),
            lack_of_times=masked(parsed.lack_of_times),
        )

    def key(self, file: RawFile) -> str:
        settings = file.config.model_dump(exclude=_NOT_FOR_PARSING)
        return key_of(
            "parse", file.name, file.source, settings, self.zone, self.masker.scanner.settings
        )


def parse_all(
    parser: Parser, files: Sequence[RawFile], cache: Cache, context: Context
) -> list[Parsed]:
    statuses = {file.name: check_readable(file) for file in files}

    def cached(file: RawFile) -> Parsed | None:
        parsed = cache.get(parser.key(file), Parsed)
        fits = parsed and parsed.size == statuses[file.name].st_size
        return parsed if parsed and fits and cache.holds(file.path, parsed.sha256) else None

    by_name = dict(zip(statuses, on_threads(cached, files), strict=True))
    new = [file for file in files if not by_name[file.name]]
    context.cached.update((file.source, file.name) for file in files if by_name[file.name])
    pool = context.pools.files
    # A large file's blocks keep every core busy, but a small file is mostly Python's work.
    if len(new) >= _MANY_FILES and max(statuses[file.name].st_size for file in new) < CHUNK_BYTES:
        pool, parser = context.pools.python, replace(parser, progress=silent)
    for file, parsed in zip(new, pool.map(parser, new), strict=True):
        context.progress(f"reading {file.name}: {parsed.records:,} rows")
        cache.put(parser.key(file), parsed, parsed.files)
        cache.note_hash(file.path, statuses[file.name], parsed.sha256)
        by_name[file.name] = parsed
    read = {name: parsed for name, parsed in by_name.items() if parsed}
    lacks = [parsed.lack_of_times for parsed in read.values() if parsed.lack_of_times]
    if lacks and not any(parsed.times for parsed in read.values()):
        raise InputError(*lacks[0])
    context.warnings.extend(f"{cause}, so its rows are rejected" for cause, _ in lacks)
    check_pages([(name, parsed.sha256, parsed.pages) for name, parsed in read.items()], context)
    return list(read.values())


class Timed(Source):
    exported_on: date | Literal["filename"] | None = None
    claims_window: bool = True
    columns: dict[str, OneOrMany] = {}
    nightly: NightlyConfig | None = None
    pull: PullConfig | None = None
    holds_cases: ClassVar[bool] = False
    is_timed: ClassVar[bool] = True
    usual_ids: ClassVar[Sequence[str]] = ()  # columns that are the id unless another is mapped
    required: ClassVar[Sequence[str]] = ()  # settings whose column some file must have
    optional_columns: ClassVar[Sequence[str]] = ()  # files may lack these, unless they are mapped

    @field_validator("exported_on", mode="before")
    @classmethod
    def _check_exported_on(cls, given: Any) -> Any:
        day = parse_moment(given, "filename")
        if isinstance(day, datetime):
            raise SettingError((), "this is a day, without a time", f"Write {day.date()}.")
        return day

    @model_validator(mode="after")
    def _check_columns_are_used(self) -> Self:
        used = [*_KEY_COLUMNS, *self.settings_by_column(), *self.other_columns()]
        lists = [key for key in ("strata", "keep_columns") if key in type(self).model_fields]
        for name in self.columns:
            if name not in used:
                others = f" Other names must be in {' or '.join(lists)}." if lists else ""
                raise SettingError(("columns", name), "unknown key", suggest(name, used) + others)
        return self

    def find(self, root: Path, name: str) -> list[RawFile]:
        if self.pull and not (self.optional or any(matches(root, path) for path in self.path)):
            raise InputError(
                f"sources.{name} has no files yet",
                "Run `goldcase pull`, or `goldcase compile --gold-only` for the cases alone.",
            )
        return super().find(root, name)

    @abstractmethod
    def settings_by_column(self) -> dict[str, str]:
        """Map each column that is read, besides the id and time, to the setting that names it."""

    def other_columns(self) -> Sequence[str]:
        """Return the keys of `columns` that are optional in every file and reach no table."""
        return ()

    def nightly_limits(self, defaults: NightlyConfig) -> NightlyConfig:
        return defaults.overridden_by(self.nightly) if self.nightly else defaults

    def timed_columns(self, values: dict[str, list[str]]) -> TimedColumns:
        return TimedColumns(
            task_id=self.columns.get("task_id"),
            created_at=self.columns.get("created_at", self.tool.created_at or ["created_at"]),
            values=values,
            preset=replace(self.tool, task_id=[*self.tool.task_id, *self.usual_ids]),
        )

    def read(
        self, name: str, files: Sequence[RawFile], context: Context, uses: Uses
    ) -> TimedSource:
        dates = [self._date_of(file, context) for file in files]
        values = {
            column: self.columns.get(column, [column]) for column in self.settings_by_column()
        }
        columns = self.timed_columns(values | (columns_to_read(uses.spans) if uses.spans else {}))
        # Cases are screened unmasked, so their parts must stay out of the lasting cache.
        cache = Cache(new_folder(context.scratch)) if self.holds_cases else context.cache
        masker = Masker(context.scanner, name, uses, [] if self.holds_cases else [*values])
        progress = context.progress if context.pools.is_local else silent
        parser = Parser(columns, self.zone(context.timezone), masker, cache.folder, progress)
        parsed = parse_all(parser, files, cache, context)
        timed = list(map(TimedFile, files, parsed, dates))
        self._check_columns([file for file in timed if file.parsed.records], columns, context)
        context.warnings.extend(warning for file in parsed for warning in file.warnings)
        timed.sort(key=lambda file: file.exported_on or date.min)
        return TimedSource(name, self.kind, timed, cache.folder, self.claims_window, uses)

    def _date_of(self, file: RawFile, context: Context) -> date | None:
        if isinstance(self.exported_on, str):
            return date_in_name(file, ZoneInfo(context.timezone))
        return self.exported_on

    def _check_columns(
        self, files: list[TimedFile], columns: TimedColumns, context: Context
    ) -> None:
        for name, setting in self.settings_by_column().items():
            options = columns.values[name]
            lacking = [
                (file.raw, file.parsed.headers)
                for file in files
                if file.parsed.found.isdisjoint(options)
            ]
            if setting in self.required and lacking and len(lacking) == len(files):
                last = files[-1]
                raise no_such_column(last.raw, last.parsed.column_names, options[0], setting)
            if name in self.columns or name not in self.optional_columns:
                check_column(options[0], setting, lacking, len(files), context)
