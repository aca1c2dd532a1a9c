"""Views over all the finished runs of a workspace."""

import re
from pathlib import Path

import duckdb
import polars as pl

from goldcase import duck
from goldcase.store.runs import stored_runs
from goldcase_schemas.runs import RUN_TABLES


def add_run_views(session: duck.Connection, root: Path, query: str) -> None:
    """Only a query that names a table opens its files, so a damaged run breaks no other query."""
    for table, schema in RUN_TABLES.items():
        runs = stored_runs(root) if re.search(rf"\b{table}\b", query, re.IGNORECASE) else []
        empty = pl.DataFrame(schema=schema).to_arrow()
        if not runs:
            session.register(table, empty)
            continue
        files = duck.parquet([run.file(table) for run in runs], by_name=True)
        # These give older runs the columns that they lack.
        kinds = zip(schema, session.from_arrow(empty).types, strict=True)
        nulls = ", ".join(f'NULL::{kind} AS "{name}"' for name, kind in kinds)
        try:
            session.execute(
                f"CREATE VIEW {table} AS (SELECT {nulls} LIMIT 0) UNION ALL BY NAME FROM {files}"
            )
        except duckdb.Error:
            for run in runs:
                run.read(table)  # says which one is damaged
            raise
