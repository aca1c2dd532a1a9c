"""Hold each timed source's newest files to the limits in `[nightly]`."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from goldcase.config.tables import NightlyConfig
from goldcase.store.builds import Build, read_files
from goldcase_schemas.vocabulary import DEAD_KINDS

_STATUS = pl.col("status")


def check_limits(
    build: Build, limits: Mapping[str, NightlyConfig], zone: ZoneInfo
) -> Iterator[dict[str, Any]]:
    ledger = build.read("ledger")
    for source, limit in limits.items():
        files = ledger.filter(source=source)
        if files.is_empty():  # an optional source with nothing yet
            continue
        newest = files.filter(pl.col("exported_on").eq_missing(pl.max("exported_on")))
        kinds = build.read("event_kinds").filter(source=source).filter(_STATUS != "undeclared")
        dead = kinds.filter(_STATUS.is_in(DEAD_KINDS))["kind"].to_list()
        of_kinds = [("max_silent_kinds", len(dead), limit.max_silent_kinds)] * bool(kinds.height)
        for check, value, bound in (*_measures(newest, limit, build, zone), *of_kinds):
            within = value is not None and (
                value >= bound if check.startswith("min") else value <= bound
            )
            yield {
                "source": source,
                "check": check,
                "value": value,
                "limit": bound,
                "passed": within,
                "files": newest["file"].to_list(),
            } | ({"kinds": dead} if check == "max_silent_kinds" else {})


def _measures(
    files: pl.DataFrame, limit: NightlyConfig, build: Build, zone: ZoneInfo
) -> Iterator[tuple[str, float | None, float]]:
    read, accepted, rejected, leaked = files["read", "accepted", "rejected", "leaked"].sum().row(0)
    if limit.max_leaked_rate is not None:
        yield "max_leaked_rate", leaked / max(read, 1), limit.max_leaked_rate
    if limit.max_leaked_rate is None or limit.max_leaked_rows is not None:
        yield "max_leaked_rows", leaked, limit.max_leaked_rows or 0
    yield "max_rejected_rate", (rejected - leaked) / max(read, 1), limit.max_rejected_rate
    yield "min_accepted", accepted, limit.min_accepted
    if limit.max_age_days is not None:
        newest = files["exported_on"][0] or _newest_row(build, files["source"][0], zone)
        age = (datetime.now(zone).date() - newest).days if newest else None
        yield "max_age_days", age, limit.max_age_days


def _newest_row(build: Build, source: str, zone: ZoneInfo) -> date | None:
    """Undated files are as old as their newest row. A leak does not count: it may be any time."""
    parts = (
        read_files([file], ["source", "created_at"]).filter(source=source).max()
        for table in ("population", "skipped")
        for file in build.files(table)
    )
    turns = build.read("cases").filter(source=source).select("source", created_at="observed_at")
    newest: datetime | None = pl.concat([*parts, turns]).max()["created_at"][0]
    return newest.astimezone(zone).date() if newest else None
