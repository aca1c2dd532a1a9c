"""Read back the id and time of a source's records, whether they were accepted or set aside."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from goldcase.core.errors import BuildError
from goldcase.store.builds import Build
from goldcase.store.manifest import REBUILD
from goldcase_schemas.tables import INSTANT

_COLUMNS = {
    "population": ("task_id", "created_at"),
    "rejected": ("record_id", "created_at"),
    "skipped": ("record_id", "created_at"),
    "cases": ("case_id", "observed_at"),
}
_PART = " part"  # no kept column's name starts with a space
_EMPTY = pl.DataFrame(schema={"id": pl.UInt64, "created_at": INSTANT, "is_child": pl.Boolean})


@dataclass(frozen=True)
class TimedRecords:
    """Reads one source's records from a build, a few raw files at a time to bound memory."""

    build: Build
    source: str

    def of(self, files: Sequence[str]) -> pl.DataFrame:
        """Return `id` (a hash), `created_at` and `is_child` (span) of the records with a time."""
        frames = [_EMPTY.lazy()]
        for table, (key, time) in _COLUMNS.items():
            if parts := {part for file in files for part in self._parts.get((table, file), ())}:
                # In a file without ids, the key is `file:row`, which identifies no task.
                has_id = pl.col(key) != pl.format("{}:{}", "file", "row")
                is_child = pl.col("reason") == "child_span" if table == "skipped" else pl.lit(False)
                rows = self._scan(sorted(parts)).filter(pl.col("file").is_in(files))
                frames.append(
                    rows.select(
                        id=pl.when(has_id).then(pl.col(key).hash()),
                        created_at=time,
                        is_child=is_child,
                    )
                )
        return _collected(pl.concat(frames).drop_nulls("created_at"))

    @cached_property
    def _parts(self) -> dict[tuple[str, str], list[str]]:
        """Map each table and raw file to the Parquet files with its rows, out of hundreds."""
        parts: dict[tuple[str, str], list[str]] = {}
        for table in _COLUMNS:
            if paths := list(map(str, self.build.files(table))):
                pairs = self._scan(paths, _PART).select("file", _PART).unique()
                for file, part in _collected(pairs).iter_rows():
                    parts.setdefault((table, file), []).append(part)
        return parts

    def _scan(self, paths: list[str], path_column: str | None = None) -> pl.LazyFrame:
        return pl.scan_parquet(
            paths, glob=False, hive_partitioning=False, include_file_paths=path_column
        ).filter(source=self.source)


def _collected(frame: pl.LazyFrame) -> pl.DataFrame:
    try:
        return frame.collect(engine="streaming")
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise BuildError("a table of the build is missing or damaged", REBUILD) from None
