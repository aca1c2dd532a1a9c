"""Define the columns that `timed.parse` reads, and the parts that it leaves in the cache."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import polars as pl

from goldcase.core.config.presets import Preset
from goldcase.read import column_paths
from goldcase.read.json.pagination import Page
from goldcase.read.times.extents import Extent, joined

ID_HASH = pl.col("task_id").hash()
_IDS_SUFFIX = ".ids"  # a file of its own, since every compile checks all ids for repeats


@dataclass(frozen=True)
class TimedColumns:
    """Lists the columns or dotted paths to read for each field. The first present one wins."""

    task_id: list[str] | None  # None: task_id, or the preset's, in a file that has it
    created_at: list[str]
    values: dict[str, list[str]]
    preset: Preset

    @property
    def ids(self) -> list[str]:
        return self.task_id or ["task_id", *self.preset.task_id]

    @property
    def id_columns(self) -> list[str]:
        return column_paths.columns_in(self.ids)

    @property
    def time_columns(self) -> list[str]:
        return column_paths.columns_in(self.created_at)

    @property
    def key_columns(self) -> list[str]:
        return [*self.id_columns, *self.time_columns]

    @property
    def all_columns(self) -> list[str]:
        values = (name for options in self.values.values() for name in options)
        return list(dict.fromkeys([*self.key_columns, *values, *self.preset.patch_when]))


@dataclass(frozen=True)
class Part:
    """Describes one block of records that is stored as Parquet.

    Its columns are row, task_id, created_at, second_reading, reason, detail and the values.
    """

    name: str  # within the cache
    records: int
    times: Extent | None  # of its usable times
    latest: datetime | None  # of either reading
    sha256: str = ""

    def scan(self, cache: Path) -> pl.LazyFrame:
        return pl.scan_parquet(cache / self.name, glob=False, hive_partitioning=False)

    def id_hashes(self, cache: Path) -> pl.Series:
        return pl.scan_ipc(cache / f"{self.name}{_IDS_SUFFIX}", glob=False).collect().to_series()


@dataclass(frozen=True)
class Parsed:
    sha256: str
    size: int
    parts: list[Part]
    files: dict[str, str]  # the hash of each file that was written
    found: frozenset[str]  # the wanted columns that the file has
    has_ids: bool
    headers: list[list[str]]
    column_names: list[str]  # to suggest if a wanted column is missing
    warnings: list[str]
    time_column: str
    other_times: dict[str, Extent]
    zone: str
    pages: list[Page]  # the API replies that its records are in
    # The cause and fix of the error that it is, if no other file of its source has a time either.
    lack_of_times: list[str]

    @property
    def records(self) -> int:
        return sum(part.records for part in self.parts)

    @property
    def times(self) -> Extent | None:
        return joined(part.times for part in self.parts)


def value_column(name: str) -> str:
    """Return the name of a user's column in a part, which cannot clash or be read as a pattern."""
    return f"value:{name}"


def store_part(frame: pl.DataFrame, path: Path) -> None:
    frame.write_parquet(path, compression="lz4", statistics=False)
    frame.select(ID_HASH).write_ipc(f"{path}{_IDS_SUFFIX}")
