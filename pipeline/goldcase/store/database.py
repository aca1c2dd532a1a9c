"""Write goldcase.duckdb, and each of its views as Parquet."""

from importlib.resources import files

from goldcase.core import duck
from goldcase.core.pools.pool import WORKERS
from goldcase.store.builds import DATABASE
from goldcase.store.staged_build import StagedBuild

_TABLES = (
    "ledger",
    "ledger_reasons",
    "bundle_counts",
    "cases",
    "candidates",
    "missing_fields",
    "lanes",
    "case_reasons",
    "overlays",
    "judgements",
    "approvals",
    "ratings",
    "privacy_findings",
    "family_ties",
    "rejected_lanes",
    "archives",
    "absent_specs",
    "events",
    "event_kinds",
    "event_settings",
)
# Each may use those before it.
_VIEWS = (
    "readiness",
    "source_readiness",
    "lane_readiness",
    "blockers",
    "maturity",
    "missingness",
    "split_readiness",
    "agreement",
)
_EVENT_VIEWS = (
    "event_counts",
    "attributions",
    "attribution_hits",
    "importance",
    "importance_range",
)
# The oldest format, so that any DuckDB client can open the file. Small blocks keep a small build
# small, and small row groups go to disk as they fill, without a second copy in the log.
_STORAGE = "STORAGE_VERSION 'v1.0.0', BLOCK_SIZE 16384, ROW_GROUP_SIZE 16384"


def view_sql(name: str) -> str:
    return (files("goldcase.store") / "views" / f"{name}.sql").read_text(encoding="utf-8")


def write_database(staged: StagedBuild) -> None:
    with duck.connect(
        threads=str(WORKERS), temp_directory=str(staged.scratch / "duckdb")
    ) as database:
        database.execute(
            f"ATTACH {duck.literal(staged.folder / DATABASE)} AS goldcase ({_STORAGE})"
        )
        database.execute("USE goldcase; BEGIN")
        for table in filter(staged.files, _TABLES):
            database.execute(f"CREATE TABLE {table} AS FROM {duck.parquet(staged.files(table))}")
        # One thread, so that the views' Parquet has the same bytes on every machine.
        database.execute("SET threads = 1")
        for view in (*_VIEWS, *(_EVENT_VIEWS if staged.files("events") else ())):
            database.execute(f"CREATE VIEW {view} AS {view_sql(view)}")
            database.execute(f"COPY {view} TO {duck.literal(staged.path(view))} (FORMAT parquet)")
        # Closing would checkpoint too, but would hide a failure such as a full disk.
        database.execute("COMMIT; CHECKPOINT")
