"""Open DuckDB the same way everywhere: offline, and in UTC."""

import re
from pathlib import Path

import duckdb

Connection = duckdb.DuckDBPyConnection


def connect(**settings: str) -> Connection:
    """Open an in-memory database."""
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",  # it would spill into the working directory
            **settings,
        }
    )
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'")
    connection.execute("SET enable_progress_bar = false")
    return connection


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def unglobbed(path: Path) -> str:
    """Return a SQL literal that matches exactly this path, with its glob characters escaped."""
    return literal(re.sub(r"[*?[]", r"[\g<0>]", str(path)))


def parquet(files: list[Path], *, by_name: bool = False) -> str:
    """Return the SQL that reads these Parquet files as one table.

    With `by_name`, a column that only some of the files have is null in the others.
    """
    options = f"hive_partitioning = false, union_by_name = {by_name}"
    return f"read_parquet([{', '.join(map(unglobbed, files))}], {options})"
