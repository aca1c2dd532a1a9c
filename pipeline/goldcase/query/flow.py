"""Where a build's rows went: by day, and step by step from read to gate."""

from collections import defaultdict
from datetime import date
from pathlib import Path

import polars as pl

from goldcase.core.pools.pool import on_threads
from goldcase.core.results import Rows
from goldcase.store.builds import Build, read_files
from goldcase.store.cache import Cache
from goldcase.store.summaries import SUMMARISED, Days, Summary, by_day, summarise, summary_key

_FATES = ("accepted", "leaked", "set_aside")
_TIMED_KINDS = ("export", "events")
_CASE_KINDS = ("catalog", "archive", "traces")
_IS_READY = pl.col("status") != "blocked"


def daily_rows(build: Build, cache: Cache | None = None) -> Rows:
    """Return the counts of records for each source and each day of the window's zone."""
    zone = str(build.manifest.window["timezone"])

    def days_of(part: tuple[str, Path]) -> Days:
        table, file = part
        if summary := cache and cache.get(summary_key(build, file), Summary):
            return summary.days
        columns = ["source", "file", "created_at", *["reason"] * (table != "population")]
        return summarise(read_files([file], columns), zone).days

    parts = [(table, file) for table in SUMMARISED for file in build.files(table)]
    days = [row for found in on_threads(days_of, parts) for row in found]
    for source in build.read("ledger").filter(kind="traces")["source"].unique():
        turns = build.read("cases", ["observed_at"], where=pl.col("source") == source)
        days += ((source, day, "accepted", n) for day, n in by_day(turns.to_series(), zone))
    sums: dict[tuple[str, date], dict[str, int]] = defaultdict(lambda: dict.fromkeys(_FATES, 0))
    for source, day, fate, records in days:
        sums[source, day][fate] += records
    return [
        {"source": source, "day": day.isoformat()} | sums[source, day]
        for source, day in sorted(sums)
    ]


def funnel_rows(build: Build) -> Rows:
    """Return how many records of each source reached each step, from read to gate."""
    readiness = build.read("readiness", ["case_id", "status"])
    best = readiness.group_by("case_id").agg(
        ready=_IS_READY.any(), gate=(pl.col("status") == "gate").any()
    )
    cases = build.read("cases", ["case_id", "source", "task_id"]).join(best, "case_id")
    ledger = build.read("ledger").filter(pl.col("kind").is_in([*_TIMED_KINDS, *_CASE_KINDS]))
    sources = ledger.group_by("source", "kind", maintain_order=True).agg(pl.sum("read", "accepted"))
    rows: Rows = []
    for source, kind, read, accepted in sources.iter_rows():
        steps = {"read": read, "accepted": accepted}
        if kind == "export":
            steps |= _of_tasks(build, source, cases.drop_nulls("task_id"))
        elif kind in _CASE_KINDS:
            steps |= cases.filter(source=source).select(pl.sum("ready", "gate")).row(0, named=True)
        rows += (
            {"source": source, "kind": kind, "step": step, "records": records}
            for step, records in steps.items()
        )
    return rows


def _of_tasks(build: Build, source: str, cases: pl.DataFrame) -> dict[str, int]:
    """Return how many of an export's tasks have a case, a ready case and a gating case."""
    steps, is_usable = {}, pl.col("source") == source
    totals = build.read("missingness").filter(source=source, dimension="all")
    for expected, unreadable in totals["expected", "unreadable"].iter_rows():
        steps = {"bundle_expected": expected, "readable": expected - unreadable}
        is_usable &= pl.col("bundle_status") == "readable"
    tasks = cases.group_by("task_id").agg(pl.col("ready", "gate").any())
    if not tasks.is_empty():
        has_case = pl.col("task_id").is_in(tasks["task_id"].implode())
        found = build.read("population", ["task_id"], where=is_usable & has_case)
        tasks = tasks.join(found, "task_id", how="semi")
    return steps | tasks.select(pl.len().alias("has_case"), pl.sum("ready", "gate")).row(
        0, named=True
    )
