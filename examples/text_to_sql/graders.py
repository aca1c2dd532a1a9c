"""Grade a query by the rows that it returns from the invented shop."""

import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any


def rows_of(query: str) -> Counter[Any]:
    # Each query gets a new database in memory, so that none can change what the next one sees.
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(Path("shop.sql").read_text(encoding="utf-8"))
        database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # and none can reach a file
        return Counter(database.execute(query))


def same_rows(case: dict[str, Any]) -> bool | dict[str, Any]:
    wanted = rows_of(case["expected"]["sql"])
    try:
        found = rows_of(case["prediction"]["sql"])
    except sqlite3.Error as error:
        return {"value": False, "reason": str(error)}
    return found == wanted or {"value": False, "reason": f"it returns {list(found.elements())}"}
