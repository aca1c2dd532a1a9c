"""Where a build's rows went: by day, and step by step from read to gate."""

from collections.abc import Iterator

import polars as pl

from goldcase.results import Rows
from goldcase.store.builds import Build, read_files
from goldcase_schemas.vocabulary import LEAKS

_FATES = ("accepted", "leaked", "set_aside")
_TIMED_KINDS = ("export", "events")
_CASE_KINDS = ("catalog", "archive", "traces")
_IS_READY = pl.col("status") != "blocked"


def daily_rows(build: Build) -> Rows:
    """Each source and day of the window's zone that has a record with a usable time."""
    zone = str(build.manifest.window["timezone"])
    # Converting a time is slow, and no zone's day starts inside a quarter of an hour.
    quarter = pl.col("created_at").dt.truncate("15m")
    counts = [
        part.drop_nulls("created_at").group_by("source", quarter, "fate").len()
        for part in _timed_parts(build)
    ]
    day = pl.col("created_at").dt.convert_time_zone(zone).dt.strftime("%Y-%m-%d")
    sums = {fate: pl.col("len").filter(fate=fate).sum() for fate in _FATES}
    return (
        pl.concat(counts).group_by("source", day=day).agg(**sums).sort("source", "day").to_dicts()
    )


def _timed_parts(build: Build) -> Iterator[pl.DataFrame]:
    """One at a time, since an export may not fit in memory."""
    accepted = pl.lit("accepted")
    for file in build.files("population"):
        yield read_files([file], ["source", "created_at"]).with_columns(fate=accepted)
    is_leak = pl.col("reason").is_in(LEAKS)
    fate = pl.when(is_leak).then(pl.lit("leaked")).otherwise(pl.lit("set_aside"))
    for file in (*build.files("rejected"), *build.files("skipped")):
        yield read_files([file], ["source", "created_at", "reason"]).with_columns(fate=fate)
    traces = build.read("ledger").filter(kind="traces")["source"].to_list()
    turns = build.read("cases", ["source", "observed_at"], where=pl.col("source").is_in(traces))
    yield turns.select("source", created_at="observed_at", fate=accepted)


def funnel_rows(build: Build) -> Rows:
    """Each step counts those of the step before it that got this far."""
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
    """An export's rows reach a case through its `task_id`."""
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
