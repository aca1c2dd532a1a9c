"""Run a read-only query over one build and the history of all that are kept."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import polars as pl

from goldcase import duck
from goldcase.errors import BuildError, QueryError
from goldcase.names import listing
from goldcase.store.builds import Build, kept_builds
from goldcase.store.manifest import REBUILD

HISTORY_VIEWS = ("builds", "readiness_history")

_KIND = duckdb.StatementType
# These look like queries, but change settings or write files.
_WRITING_FUNCTIONS = re.compile(r"\b(enable_logging|enable_profiling)\W*\(", re.IGNORECASE)
# Types that polars cannot hold, or would show as bytes.
_SHOWN_AS_TEXT = re.compile(r"\b(INTERVAL|UNION|BIT|BIGNUM|TIME WITH TIME ZONE|VARIANT|BLOB)\b")


def run_query(
    root: Path, build: Build, query: str, parameters: Sequence[object] = ()
) -> pl.DataFrame:
    with _session(root, build) as session:
        try:
            _refuse_writes(session, query)
            return _frame(session.sql(query, params=list(parameters) or None))
        except duckdb.Error as error:
            cause = re.sub(r"^\w[\w ]* Error: ", "", str(error)).strip()
            if cause.startswith("Table with name"):
                names = listing([*build.tables, *HISTORY_VIEWS], most=40)
                raise QueryError(cause.splitlines()[0], f"The tables are {names}.") from None
            raise QueryError(cause) from None


@contextmanager
def _session(root: Path, build: Build) -> Iterator[duck.Connection]:
    with tempfile.TemporaryDirectory() as spill, duck.connect(temp_directory=spill) as session:
        for table in build.tables:
            try:
                session.execute(f"CREATE VIEW {table} AS FROM {duck.parquet(build.files(table))}")
            except duckdb.Error:
                raise BuildError(
                    f"the build's {table}.parquet is missing or damaged", REBUILD
                ) from None
        _add_history(session, root, build)
        folders = ", ".join(map(duck.literal, (root, root / "compiled", build.folder)))
        session.execute(
            f"SET allowed_directories = [{folders}]; SET enable_external_access = false;"
            "SET lock_configuration = true"
        )
        yield session


def _add_history(session: duck.Connection, root: Path, current: Build) -> None:
    builds, history = [], []
    kept = {build.manifest.build_id: build for build in [*kept_builds(root), current]}
    for build_id, build in kept.items():
        try:
            lanes = build.read("lane_readiness")
        except BuildError:
            continue
        manifest = build.manifest
        instant = pl.Datetime("us", "UTC")
        row = pl.select(
            build_id=pl.lit(build_id),
            built_at=pl.lit(build.built_at, instant),
            is_current=build is current,
            window_start=pl.lit(manifest.edge("start")).cast(instant),
            window_end=pl.lit(manifest.edge("end")).cast(instant),
            goldcase_version=pl.lit(manifest.goldcase_version),
        )
        builds.append(row)
        history.append(row.select("build_id", "built_at", "window_end").join(lanes, how="cross"))
    for name, frames in zip(HISTORY_VIEWS, (builds, history), strict=True):
        session.register(name, pl.concat(frames, how="diagonal").to_arrow())


def _refuse_writes(session: duck.Connection, query: str) -> None:
    statements = session.extract_statements(query)
    if len(statements) != 1:
        cause = f"there are {len(statements)} statements, and `sql` runs one query"
        raise QueryError(cause, "Join the steps with WITH, or run them one at a time.")
    kind = statements[0].type
    if kind == _KIND.EXPLAIN:  # EXPLAIN ANALYZE runs its statement
        inner = re.sub(r"(?is)^.*?\bexplain\s+(analy[sz]e\s+)?", "", query, count=1)
        if inner != query:
            return _refuse_writes(session, inner)
    if kind == _KIND.MULTI and _is_subquery(session, statements[0].query):
        kind = _KIND.SELECT  # a PIVOT, which DuckDB runs in two steps
    if kind != _KIND.SELECT or _WRITING_FUNCTIONS.search(query):
        raise QueryError(
            "`sql` is read-only, and this is not a plain query",
            "To save a result, use  goldcase sql --format csv QUERY > FILE",
        )
    return None


def _is_subquery(session: duck.Connection, query: str) -> bool:
    try:
        return len(session.extract_statements(f"FROM ({query.rstrip().rstrip(';')}\n)")) == 1
    except duckdb.ParserException:
        return False


def _frame(result: duckdb.DuckDBPyRelation) -> pl.DataFrame:
    types = [str(column_type) for column_type in result.types]
    if any(map(_SHOWN_AS_TEXT.search, types)):
        columns = (
            f"#{place}{'::TEXT' if _SHOWN_AS_TEXT.search(column_type) else ''} AS {duck.name(name)}"
            for place, (name, column_type) in enumerate(zip(result.columns, types, strict=True), 1)
        )
        result = result.project(", ".join(columns))
    return pl.DataFrame(result.to_arrow_table())
