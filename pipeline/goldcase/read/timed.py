"""Parse one file of timed records into Parquet parts.

`parse` depends only on the file and its source's settings. It knows nothing of the window, so
it keeps both readings of a repeated hour and leaves every verdict on time to `population`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path

import polars as pl

from goldcase.config.presets import Preset
from goldcase.names import fold
from goldcase.parallel.pool import on_threads
from goldcase.progress import Progress
from goldcase.read import templates
from goldcase.read.files import RawFile, reading
from goldcase.read.formats import open_reader
from goldcase.read.no_time import no_usable_time
from goldcase.read.patches import IS_PATCH, fold_patches
from goldcase.read.paths import no_such_column, routes
from goldcase.read.reader import ROUNDED_ID, Block, Reader
from goldcase.read.samples import columns_of, possible_times
from goldcase.read.time_spellings import Order
from goldcase.read.times import Evidence, read_times, settle_order

_SAMPLE_RECORDS = 20
_OTHER_TIMES = 12


@dataclass(frozen=True)
class TimedColumns:
    """Each value is a list of columns or dotted paths, of which the first present wins."""

    task_id: list[str] | None  # None: task_id, or the preset's, in a file that has it
    created_at: list[str]
    values: dict[str, list[str]]
    preset: Preset

    @property
    def ids(self) -> list[str]:
        return self.task_id or ["task_id", *self.preset.task_id]

    @property
    def id_columns(self) -> list[str]:
        return templates.columns_in(self.ids)

    @property
    def time_columns(self) -> list[str]:
        return templates.columns_in(self.created_at)

    @property
    def key_columns(self) -> list[str]:
        return [*self.id_columns, *self.time_columns]

    @property
    def all_columns(self) -> list[str]:
        values = (name for options in self.values.values() for name in options)
        return list(dict.fromkeys([*self.key_columns, *values, *self.preset.patch_when]))


@dataclass(frozen=True)
class Part:
    """A block on disk: row, task_id, created_at, second_reading, reason, detail, and values."""

    path: Path
    records: int
    timed: int  # those with a usable time
    span: tuple[datetime, datetime] | None  # of its usable times
    found: frozenset[str]
    evidence: Evidence
    rounded_ids: list[int]  # their rows

    def scan(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.path, glob=False, hive_partitioning=False)


@dataclass(frozen=True)
class Parsed:
    file: RawFile
    sha256: str
    parts: list[Part]
    found: frozenset[str]
    has_ids: bool
    headers: list[list[str]]
    column_names: list[str]  # to offer, if one that is wanted is not there
    warnings: list[str]
    # What it takes to read the file again, for the other columns that may be times.
    key_columns: list[str]
    time_column: str
    other_times: list[str]
    zone: str
    order: Order

    @property
    def records(self) -> int:
        return sum(part.records for part in self.parts)

    @property
    def timed(self) -> int:
        return sum(part.timed for part in self.parts)

    @property
    def span(self) -> tuple[datetime, datetime] | None:
        edges = [edge for part in self.parts for edge in part.span or ()]
        return (min(edges), max(edges)) if edges else None


def value_column(name: str) -> str:
    """A user's column inside a part, where it cannot clash with ours or be read as a pattern."""
    return f"value:{name}"


def parse(
    file: RawFile, columns: TimedColumns, zone: str, folder: Path, progress: Progress
) -> Parsed:
    with reading(file) as sha256:
        reader = open_reader(file, columns.key_columns)
        write = partial(_write_parts, reader, columns, zone, folder, progress)
        parts = write("day_first")
        if (order := settle_order(file, (part.evidence for part in parts))) != "day_first":
            parts = write(order)
        if columns.preset.patch_when and parts:
            fold_patches([part.path for part in parts], list(map(value_column, columns.values)))
        found = frozenset(name for part in parts for name in part.found)
        has_ids = any(found.issuperset(templates.columns_in([name])) for name in columns.ids)
        reader.warn_of_rounded_ids([row for part in parts for row in part.rounded_ids])
        times = [name for name in columns.time_columns if name in found] or columns.time_columns
        parsed = Parsed(
            file,
            sha256.result(),
            parts,
            found,
            has_ids,
            reader.headers,
            [] if all(map(found.intersection, columns.values.values())) else reader.column_names(),
            reader.warnings,
            columns.key_columns,
            times[0],
            _other_times(reader, times),
            zone,
            order,
        )
        if parsed.records and not parsed.span:
            lacks_column = found.isdisjoint(times) and reader.column_names()
            why = "there is no such column" if lacks_column else _commonest_fault(parts)
            raise no_usable_time(reader, times, zone, why)
        if parsed.records and columns.task_id and not has_ids:
            lacking = next(name for name in columns.id_columns if name not in found)
            raise no_such_column(file, reader.column_names(), lacking, "columns.task_id")
    return parsed


def _other_times(reader: Reader, own: list[str]) -> list[str]:
    samples = columns_of(islice(reader.records(), _SAMPLE_RECORDS))
    taken = {key for name in own for key, _ in routes(name, samples)}
    header = [fold(name) for names in reader.headers[:1] for name in names]
    # A name that the header repeats cannot be read.
    others = [name for name in possible_times(samples) if header.count(fold(name)) < 2]
    return [name for name in others if name not in taken][:_OTHER_TIMES]


def _write_parts(
    reader: Reader, columns: TimedColumns, zone: str, folder: Path, progress: Progress, order: Order
) -> list[Part]:
    def write(block: Block) -> Part:
        path = folder / f"{block.rows['row'][0]}.parquet"
        return _write_part(block, reader.file, columns, zone, order, path)

    parts: list[Part] = []
    progress(f"reading {reader.file.name}")
    for part in on_threads(write, reader.blocks(columns.all_columns)):
        parts.append(part)
        progress(f"reading {reader.file.name}: {sum(part.records for part in parts):,} rows")
    return parts


def _write_part(
    block: Block, file: RawFile, columns: TimedColumns, zone: str, order: Order, path: Path
) -> Part:
    def column(name: str) -> pl.Expr:
        return pl.col(value_column(name)) if name in block.cells else pl.lit(None, pl.String)

    def text(name: str) -> pl.Expr:
        return templates.filled(name, column) if templates.slots(name) else column(name)

    is_sound = pl.col("fault").is_null()
    cells = block.rows.with_columns(
        cells.alias(value_column(name)) for name, cells in block.cells.items()
    )
    ids = (templates.trimmed(text(name)) for name in columns.ids)
    time = pl.when(is_sound).then(_first_present(map(text, columns.created_at)))
    times = read_times(cells.select("row", text=time), zone, order, file.config.time_format)
    frame = cells.hstack(times.frame).select(
        "row",
        pl.when(is_sound).then(pl.coalesce(ids)).alias("task_id"),
        pl.col("instant").alias("created_at"),
        "second_reading",
        pl.when(is_sound).then("reason").otherwise(pl.lit("malformed_row")).alias("reason"),
        pl.coalesce("fault", "detail").alias("detail"),
        *(
            _first_present(map(column, options)).alias(value_column(name))
            for name, options in columns.values.items()
        ),
        *(
            column(name).eq_missing(word).alias(IS_PATCH)
            for name, word in columns.preset.patch_when.items()
        ),
    )
    frame.write_parquet(path, compression="lz4", statistics=False)
    first, last = frame.select(first=pl.min("created_at"), last=pl.max("created_at")).row(0)
    span = (first, last) if first else None
    rounded = frame["row"].filter(frame["task_id"].str.contains(ROUNDED_ID)).to_list()
    timed = frame["created_at"].count()
    return Part(path, frame.height, timed, span, frozenset(block.cells), times.evidence, rounded)


def _first_present(options: Iterable[pl.Expr]) -> pl.Expr:
    *preferred, last = options
    return pl.coalesce(*(pl.when(text.str.contains(r"\S")).then(text) for text in preferred), last)


def _commonest_fault(parts: list[Part]) -> str:
    faults = pl.concat(part.scan().select("row", "reason", "detail") for part in parts)
    reason, count, row, detail = (
        faults.group_by("reason")
        .agg(pl.len(), pl.first("row", "detail"))
        .sort("len", "reason", descending=True)
        .collect()
        .row(0)
    )
    total = sum(part.records for part in parts)
    return f"{count:,} of {total:,} rows are {reason}; row {row}: {detail}"
