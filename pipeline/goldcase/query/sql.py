"""Run a read-only query over one build, the history of all that are kept, and the runs."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import polars as pl

from goldcase.core import duck
from goldcase.core.errors import BuildError, QueryError
from goldcase.core.names import listing
from goldcase.read.column_paths import distinct_names
from goldcase.store.builds import Build, kept_builds
from goldcase.store.history import read_history
from goldcase.store.manifest import REBUILD
from goldcase.store.migrations import columns_that_build_lacks
from goldcase.store.runs import stored_runs
from goldcase.store.tags import find_build, read_tags
from goldcase_schemas.runs import RUN_TABLES
from goldcase_schemas.tables import TABLES, dtypes, frame_of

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
    start = next(offset for offset, word in tokens if word not in ("explain", "analyze", "analyse"))
    end = next((offset for offset, word in tokens if word == ";"), None)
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
    """Return each token's place in bytes, and its first word. Comments are not tokens."""
    data, word = query.encode(), re.compile(rb'"?(\w+|;|)')
    found = ((offset, word.match(data, offset)) for offset, _ in duckdb.tokenize(query))
    return [(offset, match[1].decode().lower()) for offset, match in found if match]


def add_run_views(session: duck.Connection, root: Path, query: str) -> None:
    """Add the runs' tables that a query names, so that a damaged run breaks no other query."""
    for table, schema in RUN_TABLES.items():
        runs = stored_runs(root) if re.search(rf"\b{table}\b", query, re.IGNORECASE) else []
        runs = [run for run in runs if run.file(table).exists() or run.has(table)]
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


HISTORY_VIEWS = ("builds", "readiness_history")

# Types that polars cannot hold, or would show as bytes.
_SHOWN_AS_TEXT = re.compile(r"\b(INTERVAL|UNION|BIT|BIGNUM|TIME WITH TIME ZONE|VARIANT|BLOB)\b")


def run_query(root: Path, query: str, name: str | None) -> pl.DataFrame:
    current = find_build(root, None)
    build = find_build(root, name) if name else current
    with _session(root, build, current, query) as session:
        try:
            refuse_writes(session, query)
            return _frame(session.sql(query))
        except duckdb.Error as error:
            cause = re.sub(r"^\w[\w ]* Error: ", "", str(error)).strip()
            if cause.startswith("Table with name"):
                names = listing([*build.tables, *HISTORY_VIEWS, *RUN_TABLES], most=50)
                raise QueryError(cause.splitlines()[0], f"The tables are {names}.") from None
            raise QueryError(cause) from None


@contextmanager
def _session(root: Path, build: Build, current: Build, query: str) -> Iterator[duck.Connection]:
    with tempfile.TemporaryDirectory() as spill, duck.connect(temp_directory=spill) as session:
        for table in build.tables:
            try:
                lacking = columns_that_build_lacks(build.manifest.format_version, table)
                texts = (name for name in lacking if dtypes(table)[name] == pl.String)
                nulls = "".join(f", NULL::TEXT AS {name}" for name in texts)
                files = duck.parquet(build.files(table))
                session.execute(f"CREATE VIEW {table} AS SELECT *{nulls} FROM {files}")
            except duckdb.Error:
                raise BuildError(
                    f"the build's {table}.parquet is missing or damaged", REBUILD
                ) from None
        for table in filter(build.may_lack, TABLES):
            if table in query.lower():
                session.register(table, frame_of(table).to_arrow())
        _add_history(session, root, current)
        add_run_views(session, root, query)
        readable = (root, build.folder, root / "runs", (root / "runs").resolve())
        folders = ", ".join(
            spell(path) for path in readable for spell in (duck.literal, duck.unglobbed)
        )
        session.execute(
            f"SET allowed_directories = [{folders}]; SET enable_external_access = false;"
            "SET lock_configuration = true"
        )
        yield session


def _add_history(session: duck.Connection, root: Path, current: Build) -> None:
    builds, history, tags = [], [], {}
    with suppress(BuildError):  # no query should fail for that
        tags = read_tags(root)
    kept = {build.manifest.build_id: build for build in [*kept_builds(root), current]}
    times = {build_id: entry.built_at for build_id, entry in read_history(root).items()}
    for build_id, build in kept.items():
        try:
            lanes = build.read("lane_readiness")
        except BuildError:
            continue
        manifest = build.manifest
        instant = pl.Datetime("us", "UTC")
        row = pl.select(
            build_id=pl.lit(build_id),
            built_at=pl.lit(times.get(build_id), instant),
            is_current=build is current,
            window_start=pl.lit(manifest.edge("start")).cast(instant),
            window_end=pl.lit(manifest.edge("end")).cast(instant),
            goldcase_version=pl.lit(manifest.goldcase_version),
            tags=pl.lit([tag for tag in tags if tags[tag] == build_id], pl.List(pl.String)),
        )
        builds.append(row)
        history.append(row.select("build_id", "built_at", "window_end").join(lanes, how="cross"))
    for name, frames in zip(HISTORY_VIEWS, (builds, history), strict=True):
        session.register(name, pl.concat(frames, how="diagonal").to_arrow())


def _frame(result: duckdb.DuckDBPyRelation) -> pl.DataFrame:
    names = distinct_names(result.columns)  # a join can repeat a name, and a frame cannot
    casts = ["::TEXT" if _SHOWN_AS_TEXT.search(str(kind)) else "" for kind in result.types]
    if any(casts):
        result = result.project(", ".join(f"#{index}{cast}" for index, cast in enumerate(casts, 1)))
    return pl.DataFrame(result.to_arrow_table().rename_columns(names))
