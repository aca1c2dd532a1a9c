"""Check a build as it lies on disk. `compile` runs this before publishing, `verify` after."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from goldcase.core.errors import BuildError
from goldcase.core.pools.pool import on_threads
from goldcase.store.builds import IN_PARTS, Build, read_files
from goldcase.store.cache import Cache
from goldcase.store.migrations import columns_that_build_lacks
from goldcase.store.summaries import SUMMARISED, Summary, summarise, summary_key
from goldcase_schemas.enforce import DataFrameSchema, violation
from goldcase_schemas.tables import TABLES, population

_DISPOSITIONS = {
    "population": "accepted",
    "cases": "accepted",
    "overlays": "accepted",
    "judgements": "accepted",
    "approvals": "accepted",
    "ratings": "accepted",
    "rejected": "rejected",
    "skipped": "skipped",
}

# pandera has a fixed cost a call, and a whole table may not fit in memory.
_PARTS_AT_ONCE = 6

Rows = Counter[tuple[str, str, str]]  # source, file, disposition


def audit(build: Build, cache: Cache | None = None) -> Iterator[str]:
    """Yield each way in which the build breaks its schemas, its window or its ledger.

    With `cache`, a part that an earlier compile passed is held only to the window and the ledger.
    """
    manifest = build.manifest
    schemas = TABLES | {"population": population(manifest.edge("start"), manifest.edge("end"))}
    schemas = {table: schemas[table] for table in schemas if not build.may_lack(table)}
    for table in schemas:
        if lacking := columns_that_build_lacks(manifest.format_version, table):
            schemas[table] = schemas[table].remove_columns(lacking)
    yield from (f"the table {table} is missing" for table in schemas if not build.files(table))
    rows: Rows = Counter()
    passed = _passed(build, cache) if cache else {}
    for (table, _), summary in passed.items():
        rows.update(
            {(source, name, _DISPOSITIONS[table]): count for source, name, count in summary.rows}
        )
    batches = [
        (table, batch)
        for table in schemas
        for batch in _batches([file for file in build.files(table) if (table, file) not in passed])
    ]
    zone = str(manifest.window["timezone"]) if cache else None
    loaded = on_threads(lambda batch: _load(*batch, schemas[batch[0]], zone), batches)
    for (table, files), (frame, summaries) in zip(batches, loaded, strict=True):
        if frame is None:
            yield f"{table}.parquet cannot be read as that table"
            continue
        if problem := violation(schemas[table], frame):
            yield f"{table}.parquet: {problem}"
        elif cache:
            for file, summary in zip(files, summaries, strict=False):
                cache.put(summary_key(build, file), summary)
        if table in _DISPOSITIONS:
            counts = [row for summary in summaries for row in summary.rows]
            for source, name, count in counts or frame.group_by("source", "file").len().rows():
                rows[source, name, _DISPOSITIONS[table]] += count
    yield from _unbalanced(build, rows)
    yield from _straddling(build)


def _passed(build: Build, cache: Cache) -> dict[tuple[str, Path], Summary]:
    start, end = map(build.manifest.edge, ("start", "end"))
    passed = {}
    parts = [(table, part) for table in SUMMARISED for part in build.files(table)]
    for table, part in parts:
        if summary := cache.get(summary_key(build, part), Summary):
            times = summary.times if table == "population" else None
            if not times or (start and end and start <= times.first and times.last < end):
                passed[table, part] = summary
    return passed


def _straddling(build: Build) -> Iterator[str]:
    cases = build.read("cases", ["family_id", "split"])
    sides = cases.select("family_id", held=pl.col("split") == "holdout").unique()
    for family in sides.filter(pl.col("family_id").is_duplicated())["family_id"].unique().sort():
        yield f"the family of {family} has holdout cases beside others"


def _batches(files: list[Path]) -> Iterator[list[Path]]:
    return (files[start : start + _PARTS_AT_ONCE] for start in range(0, len(files), _PARTS_AT_ONCE))


def _load(
    table: str, files: list[Path], schema: DataFrameSchema, zone: str | None
) -> tuple[pl.DataFrame | None, list[Summary]]:
    # The kept columns are users' text, which no rule is about.
    columns = list(schema.columns) if table in IN_PARTS else None
    try:
        if not (zone and table in SUMMARISED):
            return read_files(files, columns), []
        parts = [read_files([file], columns) for file in files]
    except BuildError:
        return None, []
    return pl.concat(parts), [summarise(part, zone) for part in parts]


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
