"""Parse one file of timed records into Parquet parts.

`parse` depends only on the file and its source's settings. It does not know the window, so it keeps
both readings of a repeated hour, and `compile.population` decides which rows are inside.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from goldcase.core.errors import InputError
from goldcase.core.file_hashes import sha256_of
from goldcase.core.pools.pool import on_threads
from goldcase.core.progress import Progress
from goldcase.read import column_paths
from goldcase.read.files import RawFile, reading
from goldcase.read.formats import open_reader
from goldcase.read.json.reader import pages_of
from goldcase.read.missing_columns import no_id_column
from goldcase.read.patches import IS_PATCH, fold_patches
from goldcase.read.reader import ROUNDED_ID, Block, Reader
from goldcase.read.samples import first_columns
from goldcase.read.timed_parts import Parsed, Part, TimedColumns, store_part, value_column
from goldcase.read.times.columns import no_usable_time, other_time_columns
from goldcase.read.times.extents import Extent, extent_of, joined
from goldcase.read.times.parse import Evidence, Times, read_times, settle_order
from goldcase.read.times.spellings import DateOrder

Finish = Callable[[pl.DataFrame], pl.DataFrame]


@dataclass(frozen=True)
class _WrittenPart:
    part: Part
    path: Path
    found: frozenset[str]  # the wanted columns that the block has
    evidence: Evidence
    rounded_ids: list[int]  # the rows whose id a spreadsheet rounded
    other_times: dict[str, Extent | None]


def parse(
    file: RawFile,
    columns: TimedColumns,
    zone: str,
    finish: Finish,
    folder: Path,
    progress: Progress,
) -> Parsed:
    """Parse `file` into parts in the empty cache `folder`, passing each through `finish` first."""
    with reading(file) as sha256:
        reader = open_reader(file, columns.key_columns)
        others = other_time_columns(reader, columns.time_columns)
        has_patches = bool(columns.preset.patch_when)
        writer = _PartWriter(file, columns, others, zone, None if has_patches else finish, folder)
        written = writer.write_all(reader, "day_first", progress)
        if (order := settle_order(file, (result.evidence for result in written))) != "day_first":
            written = writer.write_all(reader, order, progress)
        if has_patches and written:
            values = list(map(value_column, columns.values))
            for path, frame in fold_patches([result.path for result in written], values):
                store_part(finish(frame), path)
        reader.warn_of_rounded_ids([row for result in written for row in result.rounded_ids])
        parsed = _summary(reader, columns, zone, folder, written, sha256.result())
        lack_of_times = _lack_of_times(reader, columns, parsed, folder.parent)
        if parsed.records and columns.task_id and not parsed.has_ids:
            if lack_of_times:
                raise InputError(*lack_of_times)
            lacking = next(name for name in columns.id_columns if name not in parsed.found)
            raise no_id_column(reader, columns, lacking)
    return replace(parsed, lack_of_times=lack_of_times)


@dataclass(frozen=True)
class _PartWriter:
    file: RawFile
    columns: TimedColumns
    other_times: list[str]
    zone: str
    finish: Finish | None
    folder: Path

    def write_all(self, reader: Reader, order: DateOrder, progress: Progress) -> list[_WrittenPart]:
        wanted = self.columns.all_columns
        reader.optional_columns = [name for name in self.other_times if name not in wanted]
        blocks = reader.blocks([*wanted, *reader.optional_columns])
        blocks = chain(blocks, reader.left_out_blocks(wanted))
        written, records = [], 0
        progress(f"reading {self.file.name}")
        for result in on_threads(partial(self._write, order), blocks):
            written.append(result)
            records += result.part.records
            progress(f"reading {self.file.name}: {records:,} rows")
        return written

    def _write(self, order: DateOrder, block: Block) -> _WrittenPart:
        def times_of(texts: pl.DataFrame) -> Times:
            return read_times(texts, self.zone, order, self.file.config.time_format)

        frame, evidence = _part_frame(block, self.columns, times_of)
        path = self.folder / f"{block.rows['row'][0]}.parquet"
        store_part(self.finish(frame) if self.finish else frame, path)
        times = extent_of(frame["created_at"])
        readings = joined([times, extent_of(frame["second_reading"])])
        latest = readings.last if readings else None
        part = Part(f"{self.folder.name}/{path.name}", frame.height, times, latest)
        rounded = frame["row"].filter(frame["task_id"].str.contains(ROUNDED_ID)).to_list()
        others = {
            name: extent_of(times_of(block.rows.select("row", text=cells)).frame["instant"])
            for name, cells in block.cells.items()
            if name in self.other_times
        }
        return _WrittenPart(part, path, frozenset(block.cells), evidence, rounded, others)


def _part_frame(
    block: Block, columns: TimedColumns, times_of: Callable[[pl.DataFrame], Times]
) -> tuple[pl.DataFrame, Evidence]:
    def column(name: str) -> pl.Expr:
        return pl.col(value_column(name)) if name in block.cells else pl.lit(None, pl.String)

    def text(name: str) -> pl.Expr:
        return column_paths.filled(name, column) if column_paths.slots(name) else column(name)

    is_well_formed = pl.col("fault").is_null()
    cells = block.rows.hstack(
        [series.alias(value_column(name)) for name, series in block.cells.items()]
    )
    ids = (column_paths.trimmed(text(name)) for name in columns.ids)
    time = pl.when(is_well_formed).then(_first_present(map(text, columns.created_at)))
    times = times_of(cells.select("row", text=time))
    frame = cells.hstack(times.frame).select(
        "row",
        pl.when(is_well_formed).then(pl.coalesce(ids)).alias("task_id"),
        pl.col("instant").alias("created_at"),
        "second_reading",
        pl.when(is_well_formed).then("reason").otherwise(pl.lit(block.reason)).alias("reason"),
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
    return frame, times.evidence


def _summary(
    reader: Reader,
    columns: TimedColumns,
    zone: str,
    folder: Path,
    written: list[_WrittenPart],
    sha256: str,
) -> Parsed:
    paths = sorted(folder.iterdir())
    names = (f"{folder.name}/{path.name}" for path in paths)
    files = dict(zip(names, on_threads(sha256_of, paths), strict=True))
    found = frozenset(name for result in written for name in result.found)
    others = dict.fromkeys(name for result in written for name in result.other_times)
    extents = {name: joined(result.other_times.get(name) for result in written) for name in others}
    return Parsed(
        sha256,
        reader.file.path.stat().st_size,
        [replace(result.part, sha256=files[result.part.name]) for result in written],
        files,
        found,
        any(found.issuperset(column_paths.columns_in([name])) for name in columns.ids),
        reader.headers,
        [] if all(map(found.intersection, columns.values.values())) else reader.column_names(),
        reader.warnings,
        next((name for name in columns.time_columns if name in found), columns.time_columns[0]),
        {name: extent for name, extent in extents.items() if extent},
        zone,
        pages_of(reader),
        [],
    )


def _lack_of_times(reader: Reader, columns: TimedColumns, parsed: Parsed, cache: Path) -> list[str]:
    """Return the cause and fix if no row has a time, or raise them if the mapping is to blame."""
    if parsed.records <= len(reader.left_out) or parsed.times:
        return []
    times = [name for name in columns.time_columns if name in parsed.found]
    lacks_column = not times and reader.column_names()
    why = "there is no such column" if lacks_column else _commonest_fault(parsed, cache)
    error = no_usable_time(
        reader, times or columns.time_columns, columns.created_at, parsed.zone, why
    )
    samples = first_columns(reader)
    is_unreadable = not samples or any(column_paths.routes(name, samples) for name in times)
    if parsed.other_times or (lacks_column and reader.headers):
        raise error
    if is_unreadable and parsed.records > 1:
        raise error
    return list(error.args)


def _first_present(options: Iterable[pl.Expr]) -> pl.Expr:
    *preferred, last = options
    return pl.coalesce(*(pl.when(text.str.contains(r"\S")).then(text) for text in preferred), last)


def _commonest_fault(parsed: Parsed, cache: Path) -> str:
    faults = pl.concat(part.scan(cache).select("row", "reason", "detail") for part in parsed.parts)
    reason, count, row, detail = (
        faults.group_by("reason")
        .agg(pl.len(), pl.first("row", "detail"))
        .sort("len", "reason", descending=True)
        .collect()
        .row(0)
    )
    return f"{count:,} of {parsed.records:,} rows are {reason}; row {row}: {detail}"
