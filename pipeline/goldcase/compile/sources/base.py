"""What a source is given and what it yields. Later stages never see its kind."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import ClassVar

import polars as pl
from pydantic import field_validator

from goldcase.compile.cases.ratings import RatingsFile
from goldcase.compile.cases.stage import CaseSources
from goldcase.compile.cases.timed import TimedCases
from goldcase.compile.context import Context
from goldcase.compile.population.timed_source import TimedSource
from goldcase.core.config.base import SettingError
from goldcase.core.config.case_source import FieldMapping
from goldcase.core.config.source import SourceConfig
from goldcase.core.config.tables import NightlyConfig
from goldcase.core.globs import with_other_suffixes
from goldcase.core.names import fold, listing, quote
from goldcase.lanes.registry import LANES_OF_SCOPE
from goldcase.read.column_paths import no_such_column, routes
from goldcase.read.files import RawFile, find_files
from goldcase.read.json.pagination import FilePages, refuse_partial
from goldcase.read.times.parse import read_times
from goldcase.read.times.spellings import names_a_day


@dataclass(frozen=True)
class LoadedSources(CaseSources):
    timed: list[TimedSource] = field(default_factory=list)
    timed_cases: list[TimedCases] = field(default_factory=list)
    ratings: list[RatingsFile] = field(default_factory=list)

    @property
    def dates(self) -> Iterator[date]:
        sources = (*self.timed, *(found.source for found in self.timed_cases))
        return filter(None, (file.exported_on for source in sources for file in source.files))

    def __add__(self, other: "LoadedSources") -> "LoadedSources":
        return LoadedSources(
            **{name: own + getattr(other, name) for name, own in vars(self).items()}
        )


class Source(SourceConfig):
    holds_cases: ClassVar[bool] = True  # or what is said of them
    is_timed: ClassVar[bool] = False  # its records go through the window

    def find(self, root: Path, name: str) -> list[RawFile]:
        return find_files(root, name, self)

    def places(self) -> tuple[list[str], list[str]]:
        """Return the patterns and folders in which the source looks for files."""
        return [
            glob for pattern in self.path for glob in (pattern, *with_other_suffixes(pattern))
        ], []

    @abstractmethod
    def load(self, name: str, files: Sequence[RawFile], context: Context) -> LoadedSources: ...

    def usual_lanes(self) -> Sequence[str]:
        """Return the lanes of a case of this source that names none itself."""
        return ()

    def nightly_limits(self, defaults: NightlyConfig) -> NightlyConfig | None:
        """Return the source's limits in the nightly job, or None if it has none."""
        return None

    @field_validator("time_format")
    @classmethod
    def _usable_format(cls, time_format: str) -> str:
        fix = 'Use strftime codes with a year, month and day, as in "%d/%m/%Y %H:%M".'
        problem = SettingError((), f"{quote(time_format)} is not a usable format", fix)
        try:
            sample = pl.datetime(2026, 8, 16, time_zone="UTC").dt.strftime(time_format)
            read_times(pl.select(row=1, text=sample), "UTC", time_format=time_format)
        except pl.exceptions.PolarsError:
            raise problem from None
        if not names_a_day(time_format):
            raise problem
        return time_format


def default_lanes(source: FieldMapping) -> list[str]:
    """Return the lanes that a source's `defaults` give, spelt as they are there."""
    named = source.defaults.get("lanes")
    if isinstance(named, list):
        return list(map(str, named))
    return [] if named else LANES_OF_SCOPE.get(fold(str(source.defaults.get("claim_scope"))), [])


def check_pages(files: Sequence[FilePages], context: Context) -> None:
    """Refuse a partial reply among a source's files, or leave that to whoever has them all."""
    if context.pages is None:
        refuse_partial(files)
    else:
        context.pages.extend(files)


def check_column(
    name: str,
    setting: str,
    lacking: Sequence[tuple[RawFile, list[list[str]]]],
    files: int,
    context: Context,
) -> None:
    """Refuse or warn of a mapped column that the files in `lacking` do not have.

    A column that no header has is a mistake. One that only some files lack may be newer than
    they are, and JSON leaves out a key that has no value, so those get a warning.
    """
    if not lacking:
        return
    file, headers = lacking[-1]
    columns = [column for header in headers for column in header]
    has_its_column = bool(routes(name, columns))  # so it is a path that leads nowhere
    if len(lacking) == files and headers and not has_its_column:
        raise no_such_column(file, columns, name, setting)
    names = listing([file.name for file, _ in lacking], most=3)
    lack = "finds nothing in any row of" if has_its_column else "is not in"
    context.warnings.append(
        f"sources.{file.source}.{setting}: {quote(name)} {lack} {names}, so it is empty there"
    )
