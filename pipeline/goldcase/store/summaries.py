"""Summarise each part for the audit and the report, so that only new parts have to be read."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import polars as pl

from goldcase.read.times.extents import Extent, extent_of
from goldcase.store.builds import Build
from goldcase.store.cache import key_of
from goldcase_schemas.vocabulary import LEAKS

SUMMARISED = ("population", "rejected", "skipped")
# Converting a time is slow, and no zone's day starts inside a quarter of an hour.
_QUARTER_HOUR = 15 * 60 * 10**6

Days = list[tuple[str, date, str, int]]  # source, day, fate, records


@dataclass(frozen=True)
class Summary:
    """Holds the row counts and times of a part that has passed its schema."""

    rows: list[tuple[str, str, int]]  # by source and file
    times: Extent | None
    days: Days


def summary_key(build: Build, part: Path) -> str:
    table, manifest = part.parent.name, build.manifest
    sha256 = manifest.compiled[f"{table}/{part.name}"]
    return key_of("summary", table, sha256, manifest.window["timezone"])


def summarise(part: pl.DataFrame, zone: str) -> Summary:
    rows, days = [], Days()
    for source, file, group in _by_source_and_file(part):
        rows.append((source, file, group.height))
        fates = {"accepted": group["created_at"]}
        if "reason" in group:
            is_leak = group["reason"].is_in(LEAKS)
            times = group["created_at"]
            fates = {"leaked": times.filter(is_leak), "set_aside": times.filter(~is_leak)}
        days += (
            (source, day, fate, records)
            for fate, times in fates.items()
            for day, records in by_day(times, zone)
        )
    return Summary(rows, extent_of(part["created_at"]), days)


def _by_source_and_file(rows: pl.DataFrame) -> Iterator[tuple[str, str, pl.DataFrame]]:
    if rows.height and all((rows[name] == rows[name][0]).all() for name in ("source", "file")):
        yield rows["source"][0], rows["file"][0], rows  # as nearly every part is
        return
    for (source, file), group in rows.group_by("source", "file"):
        yield source, file, group


def by_day(times: pl.Series, zone: str) -> list[tuple[date, int]]:
    if not times.count():
        return []
    quarters = (times.drop_nulls().to_physical() // _QUARTER_HOUR).rename("quarter").value_counts()
    start = (pl.col("quarter") * _QUARTER_HOUR).cast(times.dtype)
    return quarters.group_by(start.dt.convert_time_zone(zone).dt.date()).agg(pl.sum("count")).rows()
