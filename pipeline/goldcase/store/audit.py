"""Check a build as it lies on disk. `compile` runs this before publishing, `verify` after."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from goldcase.errors import BuildError
from goldcase.parallel.pool import on_threads
from goldcase.store.builds import IN_PARTS, Build, read_files
from goldcase_schemas.enforce import DataFrameSchema, violation
from goldcase_schemas.tables import TABLES, population

_DISPOSITIONS = {
    "population": "accepted",
    "cases": "accepted",
    "overlays": "accepted",
    "judgements": "accepted",
    "approvals": "accepted",
    "rejected": "rejected",
    "skipped": "skipped",
}

# pandera has a fixed cost a call, and a whole table may not fit in memory.
_PARTS_AT_ONCE = 6

Rows = Counter[tuple[str, str, str]]  # source, file, disposition


def audit(build: Build) -> Iterator[str]:
    """Each way in which the build breaks its schemas, its window or its ledger."""
    manifest = build.manifest
    schemas = TABLES | {"population": population(manifest.edge("start"), manifest.edge("end"))}
    schemas = {table: schemas[table] for table in schemas if not build.may_lack(table)}
    yield from (f"the table {table} is missing" for table in schemas if not build.files(table))
    rows: Rows = Counter()
    batches = [(table, files) for table in schemas for files in _batches(build.files(table))]
    loaded = on_threads(lambda batch: _load(*batch, schemas[batch[0]]), batches)
    for (table, _), frame in zip(batches, loaded, strict=True):
        if frame is None:
            yield f"{table}.parquet cannot be read as that table"
        elif problem := violation(schemas[table], frame):
            yield f"{table}.parquet: {problem}"
        if frame is not None and table in _DISPOSITIONS:
            for source, name, count in frame.group_by("source", "file").len().iter_rows():
                rows[source, name, _DISPOSITIONS[table]] += count
    yield from _unbalanced(build, rows)
    yield from _straddling(build)


def _straddling(build: Build) -> Iterator[str]:
    sides = build.read("cases").select("family_id", held=pl.col("split") == "holdout").unique()
    for family in sides.filter(pl.col("family_id").is_duplicated())["family_id"].unique().sort():
        yield f"the family of {family} has holdout cases beside others"


def _batches(files: list[Path]) -> Iterator[list[Path]]:
    return (files[at : at + _PARTS_AT_ONCE] for at in range(0, len(files), _PARTS_AT_ONCE))


def _load(table: str, files: list[Path], schema: DataFrameSchema) -> pl.DataFrame | None:
    try:
        # The kept columns are users' text, which no rule is about.
        return read_files(files, list(schema.columns) if table in IN_PARTS else None)
    except BuildError:
        return None


def _unbalanced(build: Build, rows: Rows) -> Iterator[str]:
    for entry in build.read("ledger").iter_rows(named=True):
        for disposition in ("accepted", "rejected", "skipped"):
            found = rows.pop((entry["source"], entry["file"], disposition), 0)
            is_overlay = (entry["kind"], disposition) == ("overlay", "accepted")
            if found != entry[disposition] and not (is_overlay and not build.files("overlays")):
                yield (
                    f"the ledger has {entry[disposition]:,} {disposition} rows of {entry['file']}, "
                    f"but the tables have {found:,}"
                )
    yield from (f"the tables have rows of {file}, which the ledger lacks" for _, file, _ in rows)
