"""Turn batches of mapped rows into frames, and keep those frames in the cache.

Each frame has the column `index`, which says which row of the batch it is about. The frame
`private` lists the rows that hold personal data. They are never cached, so they are read again.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any, Protocol

import orjson
import polars as pl

from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.compile.context import Context
from goldcase.core.file_hashes import sha256_of
from goldcase.core.privacy.scanner import Scanner
from goldcase.read.reader import BATCH_RECORDS
from goldcase.store.cache import new_folder
from goldcase_schemas.tables import INSTANT, TEXTS

Frames = dict[str, pl.DataFrame]
LazyFrames = dict[str, pl.LazyFrame]
Schemas = Mapping[str, Mapping[str, Any]]

INDEX: dict[str, Any] = {"index": pl.Int64}
ORIGIN: dict[str, Any] = {"source": pl.String, "file": pl.String, "row": pl.Int64}
# One row for each record. `reason` is null unless it was rejected or skipped.
RECORDS = INDEX | ORIGIN | dict.fromkeys(("record_id", "reason", "detail"), pl.String)
_INDEXES_A_BATCH = 2**32


@dataclass(frozen=True)
class Work:
    """A function from a batch of rows to frames, and all else that its result depends on."""

    function: Callable[[list[CaseRow]], Frames]
    settings: object


class RowSource(Protocol):
    """The rows of one source. They may be many, so the work is sent to where they are read."""

    def read(self, context: Context) -> list[CaseFile]:
        """Return each file with all its rows."""

    def frames(self, work: Work, context: Context) -> tuple[list[CaseFile], list[LazyFrames]]:
        """Return each file without its rows, and the frames of each batch."""


@dataclass(frozen=True)
class MappedRows:
    """Rows that are in memory already, such as those made from an archive."""

    files: Sequence[CaseFile]

    def read(self, context: Context) -> list[CaseFile]:
        return list(self.files)

    def frames(self, work: Work, context: Context) -> tuple[list[CaseFile], list[LazyFrames]]:
        rows = [row for file in self.files for row in file.rows]
        starts = range(0, len(rows), BATCH_RECORDS)
        batches = (rows[start : start + BATCH_RECORDS] for start in starts)
        results = context.pools.python.map(work.function, batches)
        return [replace(file, rows=[]) for file in self.files], [
            {name: frame.lazy() for name, frame in frames.items()} for frames in results
        ]


@dataclass(frozen=True)
class StoredBatch:
    """The frames of one batch in the cache, and the rows that were left out of them."""

    files: dict[str, str]  # the hash of each frame's file, by its name in the cache
    private: list[int]

    def scan(self, cache: Path, private: Frames | None) -> LazyFrames:
        """Return the batch's frames, given those of its private rows."""
        frames = {
            PurePosixPath(name).stem: pl.scan_parquet(
                cache / name, glob=False, hive_partitioning=False
            )
            for name in self.files
        }
        for name, rows in (private or {}).items():
            parts = [rows.lazy(), *([frames[name]] if name in frames else [])]
            frames[name] = pl.concat(parts).sort("index", maintain_order=True)
        return frames


def store_batch(work: Work, cache: Path, rows: list[CaseRow]) -> StoredBatch:
    """Write a batch's frames to a new folder of the cache, without its private rows."""
    frames, folder, files = work.function(rows), new_folder(cache), {}
    private = frames.pop("private")["index"].to_list()
    for name, frame in frames.items():
        public = frame.filter(~pl.col("index").is_in(private)) if private else frame
        if public.height:
            path = folder / f"{name}.parquet"
            public.write_parquet(path, compression="lz4", statistics=False)
            files[f"{folder.name}/{path.name}"] = sha256_of(path)
    return StoredBatch(files, private)


def private_frames(work: Work, indexes: Sequence[int], rows: list[CaseRow]) -> Frames:
    """Return the frames of the rows that `store_batch` left out of this batch."""
    frames = work.function([rows[index] for index in indexes])
    index = pl.lit(pl.Series(indexes, dtype=pl.Int64)).gather("index")
    return {name: frame.with_columns(index=index) for name, frame in frames.items()}


def read_frames(
    sources: Iterable[RowSource], work: Work, schemas: Schemas, context: Context
) -> tuple[list[CaseFile], LazyFrames]:
    """Return the files of some sources, and their frames as if there had been one batch."""
    results = [source.frames(work, context) for source in sources]
    parts = {name: [pl.LazyFrame(schema=schema)] for name, schema in schemas.items()}
    for number, batch in enumerate(batch for _, batches in results for batch in batches):
        index = pl.col("index") + number * _INDEXES_A_BATCH
        for name in parts.keys() & batch.keys():
            parts[name].append(batch[name].with_columns(index))
    files = [file for files, _ in results for file in files]
    return files, {name: pl.concat(frames) for name, frames in parts.items()}


def as_frames(schemas: Schemas, rows: Mapping[str, Iterable[tuple[Any, ...]]]) -> Frames:
    """Return tuples as frames. Building by column is several times as fast as by row."""
    frames = {}
    for name, tuples in rows.items():
        columns = map(_column, schemas[name].values(), zip(*tuples, strict=True))
        frames[name] = pl.DataFrame(
            dict(zip(schemas[name], columns, strict=False)) or None, schemas[name]
        )
    return frames


def _column(dtype: Any, values: Sequence[Any]) -> pl.Series:
    """Return values as a column. polars is slow to convert Python's lists and times one by one."""
    if dtype == TEXTS:
        return (
            pl.Series([orjson.dumps(texts) for texts in values])
            .cast(pl.String)
            .str.json_decode(dtype)
        )
    if dtype == INSTANT:
        places = {time: place for place, time in enumerate(set(values))}
        return pl.Series(list(places), dtype=dtype).gather([places[time] for time in values])
    return pl.Series(values, dtype=dtype)


def origin(row: CaseRow) -> tuple[str, str, int]:
    return row.file.source, row.file.name, row.row


def record_of(index: int, row: CaseRow, scanner: Scanner) -> tuple[Any, ...]:
    """Return a row of `RECORDS`. The id of a row that is not rejected must be fit to show."""
    if not row.rejection:
        return index, *origin(row), row.case_id, None, None
    reason, detail = row.rejection
    shown = scanner.pseudonym(row.case_id) or None
    return index, *origin(row), shown, reason, scanner.masked(detail)
