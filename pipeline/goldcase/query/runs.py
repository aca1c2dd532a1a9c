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
        if not runs:
            session.register(table, pl.DataFrame(schema=schema).to_arrow())
            continue
        files = duck.parquet([run.file(table) for run in runs], by_name=True)
        try:
            session.execute(f"CREATE VIEW {table} AS FROM {files}")
        except duckdb.Error:
            for run in runs:
                run.read(table)  # says which one is damaged
            raise
