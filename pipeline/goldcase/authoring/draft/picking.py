"""Pick tasks by a SQL condition, in which each export is a table of its own name."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from goldcase.core import duck
from goldcase.core.errors import QueryError
from goldcase.query.sql import run_query
from goldcase.store.builds import Build


def tasks_where(root: Path, build: Build, exports: Collection[str], condition: str) -> pl.DataFrame:
    """Return the `source` and `task_id` of the rows of `population` for which it holds."""
    tables = [
        f"{_identifier(name)} AS (FROM population WHERE source = {duck.literal(name)})"
        for name in exports
        if name.lower() not in build.tables
    ]
    query = "SELECT source, task_id FROM population WHERE (\n" + condition + "\n)"
    try:
        query = f"WITH {', '.join(tables)} {query}" if tables else query
        return run_query(root, query, build.manifest.build_id)
    except QueryError as error:
        fix = "It is a condition on `population`, which has only `strata` and `keep_columns`."
        raise QueryError(
            f"--where: {error.args[0].splitlines()[0]}", error.args[1] or fix
        ) from None


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
