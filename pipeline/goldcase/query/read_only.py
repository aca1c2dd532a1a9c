"""Tell a query from a statement that would write. A read-only DuckDB still runs `COPY TO`."""

import re

import duckdb

from goldcase import duck
from goldcase.errors import QueryError

_KIND = duckdb.StatementType
# These are called like tables, but change settings and write files.
_WRITING_FUNCTIONS = {"enable_logging", "enable_profiling"}


def refuse_writes(session: duck.Connection, query: str) -> None:
    statements = session.extract_statements(query)
    if len(statements) != 1:
        cause = f"there are {len(statements)} statements, and `sql` runs one query"
        raise QueryError(cause, "Give one; steps can be joined with WITH.")
    tokens = _tokens(query)
    # EXPLAIN ANALYZE runs its statement, so it is that statement which counts.
    start = next(at for at, word in tokens if word not in ("explain", "analyze", "analyse"))
    end = next((at for at, word in tokens if word == ";"), None)
    statement = query.encode()[start:end].decode()
    if not _reads(session, statement) or _WRITING_FUNCTIONS & {word for _, word in tokens}:
        raise QueryError(
            "`sql` is read-only, and this is not a plain query",
            "To save a result, use  goldcase sql --format csv QUERY > FILE",
        )


def _reads(session: duck.Connection, statement: str) -> bool:
    try:
        (parsed,) = session.extract_statements(statement)
        if parsed.type == _KIND.MULTI:  # has a PIVOT, and is a query if it can be a subquery
            return len(session.extract_statements(f"FROM ({statement}\n)")) == 1
    except (duckdb.ParserException, ValueError):
        return False
    return bool(parsed.type == _KIND.SELECT)


def _tokens(query: str) -> list[tuple[int, str]]:
    """Each token's place in bytes, and its first word. Comments are not tokens."""
    data, word = query.encode(), re.compile(rb'"?(\w+|;|)')
    found = ((at, word.match(data, at)) for at, _ in duckdb.tokenize(query))
    return [(at, match[1].decode().lower()) for at, match in found if match]
