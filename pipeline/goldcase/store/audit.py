"""Check a build as it lies on disk. `compile` runs this before publishing, `verify` after."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from goldcase.errors import BuildError
from goldcase.parallel import map_in_order
from goldcase.store.builds import IN_PARTS, Build, read_file
from goldcase_schemas.enforce import DataFrameSchema, violation
from goldcase_schemas.tables import TABLES, population

_DISPOSITIONS = {
    "population": "accepted",
    "cases": "accepted",
    "rejected": "rejected",
    "skipped": "skipped",
}

Rows = Counter[tuple[str, str, str]]  # source, file, disposition


def audit(build: Build) -> Iterator[str]:
    """Each way in which the build breaks its schemas, its window or its ledger."""
    manifest = build.manifest
    schemas = TABLES | {"population": population(manifest.edge("start"), manifest.edge("end"))}
    yield from (f"the table {table} is missing" for table in schemas if not build.files(table))
    files = [(table, file) for table in schemas for file in build.files(table)]
    rows: Rows = Counter()
    loaded = map_in_order(lambda job: _load(*job, schemas[job[0]]), files)
    for (table, file), frame in zip(files, loaded, strict=True):
        problem = frame if isinstance(frame, str) else violation(schemas[table], frame)
        if problem:
            yield f"{file.relative_to(build.folder).as_posix()}: {problem}"
        if isinstance(frame, pl.DataFrame) and table in _DISPOSITIONS:
            for source, name, count in frame.group_by("source", "file").len().iter_rows():
                rows[source, name, _DISPOSITIONS[table]] += count
    yield from _unbalanced(build, rows)


def _load(table: str, file: Path, schema: DataFrameSchema) -> pl.DataFrame | str:
    try:
        # The kept columns are users' text, which no rule is about.
        return read_file(file, list(schema.columns) if table in IN_PARTS else None)
    except BuildError:
        return "it cannot be read as this table"


def _unbalanced(build: Build, rows: Rows) -> Iterator[str]:
    for entry in build.read("ledger").iter_rows(named=True):
        for disposition in ("accepted", "rejected", "skipped"):
            found = rows.pop((entry["source"], entry["file"], disposition), 0)
            # An overlay's accepted rows are merged into cases; they have no rows of their own.
            is_merged = (entry["kind"], disposition) == ("overlay", "accepted")
            if found != entry[disposition] and not is_merged:
                yield (
                    f"the ledger has {entry[disposition]:,} {disposition} rows of {entry['file']}, "
                    f"but the tables have {found:,}"
                )
    yield from (f"the tables have rows of {file}, which the ledger lacks" for _, file, _ in rows)
