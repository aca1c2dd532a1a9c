"""Read and write the finished runs in runs/<run_id>/. Nothing changes or removes one."""

import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from goldcase.core.disk import sync, sync_tree
from goldcase.core.errors import BuildError, RunError
from goldcase.core.names import listing, quote, storable
from goldcase.core.results import Rows
from goldcase.store.builds import read_files
from goldcase.store.migrations import (
    LATER_RUN_COLUMNS,
    run_lacks_table,
    upgraded_run,
    upgraded_score,
)
from goldcase_schemas.runs import RUN_TABLES

FORMAT_VERSION = 4
LOG = "scorer.log"
_RECORD = "runs.parquet"  # written last: a run is finished when it has this


@dataclass(frozen=True)
class StoredRun:
    folder: Path

    @cached_property
    def record(self) -> dict[str, Any]:
        record = next(self.read("runs").iter_rows(named=True), None)
        if record is None:
            raise self._damaged("runs")
        if record["format_version"] > FORMAT_VERSION:
            raise RunError(f"run {self.folder.name} is of a later goldcase", "Upgrade goldcase.")
        return upgraded_run(record)

    def file(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    def has(self, table: str) -> bool:
        return table == "runs" or not run_lacks_table(self.record["format_version"], table)

    def read(self, table: str) -> pl.DataFrame:
        if not self.has(table):
            return pl.DataFrame(schema=RUN_TABLES[table])
        try:
            stored, schema = read_files([self.file(table)]), RUN_TABLES[table]
            later = [name for name in schema if name in LATER_RUN_COLUMNS and name not in stored]
            nulls = (pl.lit(None, schema[name]).alias(name) for name in later)
            return stored.with_columns(nulls).select(schema.names())
        except (BuildError, pl.exceptions.ColumnNotFoundError):
            raise self._damaged(table) from None

    def _damaged(self, table: str) -> RunError:
        return RunError(
            f"runs/{self.folder.name}/{table}.parquet is missing or damaged",
            "Restore it, or move the run's folder out of runs/.",
        )

    def scores(self) -> Rows:
        rows = self.read("scores").to_dicts()
        return [
            upgraded_score(row, self.record["repeats"]) | {"metrics": json.loads(row["metrics"])}
            for row in rows
        ]


def stored_runs(root: Path) -> list[StoredRun]:
    """Return the finished runs, oldest first."""
    return [StoredRun(record.parent) for record in sorted(root.glob(f"runs/*/{_RECORD}"))]


def find_run(root: Path, name: str) -> StoredRun | None:
    """Return a run by its id, the start of its id or its folder, or None for any other name."""
    if "/" in name and (Path(name) / _RECORD).is_file():
        return StoredRun(Path(name).resolve())
    wanted = name.removeprefix("runs/").rstrip("/")
    if not re.match(r"\d{4}", wanted):
        return None
    found = [run for run in stored_runs(root) if run.folder.name.startswith(wanted)]
    if len(found) == 1:
        return found[0]
    cause = f"{quote(name)} is the start of {listing((run.folder.name for run in found), most=3)}"
    raise RunError(
        cause if found else f"there is no finished run {quote(name)}",
        'See the ids with  goldcase sql "SELECT run_id, scorer FROM runs"',
    )


def holdout_uses(root: Path, warnings: list[str]) -> int:
    """Count the runs that scored the holdout. One that cannot be read gets a warning."""
    uses = 0
    for run in stored_runs(root):
        try:
            uses += bool(run.record["holdout_cases"])
        except RunError as error:
            warnings.append(f"{error.args[0]}, so holdout_use does not count it")
    return uses


def store_run(
    folder: Path,
    record: dict[str, Any],
    scores: Rows,
    metrics: Rows,
    grades: Rows,
    files: Mapping[str, str],
) -> None:
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", errors="backslashreplace")
    run = {key: record[key] for key in ("run_id", "scorer")}
    stored = [run | row | {"metrics": json.dumps(row["metrics"])} for row in scores]
    _write(folder / "scores.parquet", "scores", stored)
    _write(folder / "run_metrics.parquet", "run_metrics", [run | row for row in metrics])
    _write(folder / "grades.parquet", "grades", [run | row for row in grades])
    times = {key: datetime.fromisoformat(record[key]) for key in ("started_at", "finished_at")}
    _write(draft := folder / f".{_RECORD}", "runs", [record | times])
    sync_tree(folder)
    draft.replace(folder / _RECORD)
    sync(folder)


def _write(path: Path, table: str, rows: Rows) -> None:
    columns = {
        name: _column([row[name] for row in rows], dtype)
        for name, dtype in RUN_TABLES[table].items()
    }
    # Through memory, so that a full disk is an OSError and not one of polars' own.
    pl.DataFrame(columns).write_parquet(content := io.BytesIO())
    path.write_bytes(content.getbuffer())


def _column(values: list[Any], dtype: Any) -> pl.Series:
    if isinstance(dtype, pl.List):  # polars makes a Series of each Python list, which is slow
        texts = ["[]" if value == [] else json.dumps(_storable(value)) for value in values]
        return pl.Series(texts, dtype=pl.String).str.json_decode(dtype)
    is_plain = all(value.isascii() for value in values if isinstance(value, str))
    return pl.Series(values if is_plain else _storable(values), dtype=dtype)


def _storable(value: Any) -> Any:
    """Return the value with half characters escaped, which JSON can spell but Parquet cannot."""
    if isinstance(value, list):
        return [_storable(item) for item in value]
    if isinstance(value, dict):
        return {key: _storable(inner) for key, inner in value.items()}
    return storable(value) if isinstance(value, str) else value
