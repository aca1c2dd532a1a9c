"""Check that a feed is recent, has its usual volume, and keeps the times of known rows."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from statistics import median_low

import polars as pl

from goldcase.core.names import counted
from goldcase.nightly.feed import (
    BASELINE_EXPORTS,
    BUSY_DAY,
    DAY,
    SATURDAY,
    CheckResult,
    DailyExport,
    Feed,
    period_of,
)
from goldcase.store.builds import read_files

_SECOND = timedelta(seconds=1)  # formats differ in how they keep fractions of one
_UNITS = {"day": timedelta(days=1), "hour": timedelta(hours=1), "minute": timedelta(minutes=1)}


def check_age(feed: Feed, limit: int) -> CheckResult:
    """Check the number of days since the newest file.

    For a busy feed, the weekdays since the newest row count instead, if they are more.
    """
    today, export = datetime.now(feed.zone).date(), feed.tonight[-1]
    newest = export.day or _newest_row_date(feed)
    days = (today - newest).days if newest else None
    detail = f"Nothing has arrived since {newest}." if newest else "No row has arrived."
    fix = f"Check that the exporter still runs, and saves to a name in sources.{feed.source}.path."
    is_busy = export.day and export.tasks >= BUSY_DAY * max(period_of(export) / DAY, 1)
    if is_busy and (last := _newest_row_date(feed)):
        since = (last + DAY * later for later in range(1, (today - last).days + 1))
        if (weekdays := sum(day.weekday() < SATURDAY for day in since)) > (days or 0):
            days, detail = weekdays, f"The export of {export.day} has no row after {last}."
            fix = "Check that the exporter's query, and the table that it reads, still move on."
    return CheckResult("max_age_days", days, limit, feed.files, detail, fix)


def _newest_row_date(feed: Feed) -> date | None:
    """Return the date of the source's newest row, ignoring leaks, which may have any time."""
    build, source = feed.build, feed.source
    parts = (
        read_files([file], ["source", "created_at"]).filter(source=source).max()
        for table in ("population", "skipped")
        for file in build.files(table)
    )
    turns = build.read("cases").filter(source=source).select("source", created_at="observed_at")
    newest: datetime | None = pl.concat([*parts, turns]).max()["created_at"][0]
    return newest.astimezone(feed.zone).date() if newest else None


def check_volume(feed: Feed, limit: float) -> Iterator[CheckResult]:
    """Check the newest whole day's tasks against the usual number, if there is one.

    Saturdays and Sundays each have their own usual number. An export that was too small is left out
    of it, so that a feed which stays broken keeps failing.
    """
    *earlier, newest = _without_backfill(feed.whole_days)
    passing_counts: dict[int | None, list[int]] = defaultdict(list)
    for export in earlier:
        counts = passing_counts[feed.weekend_day(export)]
        if not (usual := _usual_count(counts)) or export.tasks / usual >= limit:
            counts.append(export.tasks)
    if usual := _usual_count(passing_counts[feed.weekend_day(newest)]):
        name = f"The export of {newest.day}" if newest.day else "The export"
        yield CheckResult(
            "min_volume_ratio",
            newest.tasks / usual,
            limit,
            newest.files or feed.files,
            f"{name} has {counted(newest.tasks, 'task')}, where about {usual:,} are usual.",
            "Check the exporter for a row limit, a new filter or a failed download, and export it "
            f"again. If the drop is real, lower  sources.{feed.source}.nightly.min_volume_ratio",
        )


def _usual_count(counts: list[int]) -> int | None:
    usual = median_low(counts[-BASELINE_EXPORTS:] or [0])
    return usual if usual >= BUSY_DAY else None


def _without_backfill(exports: list[DailyExport]) -> list[DailyExport]:
    """Return the exports without the first, if that is a backfill.

    A feed often starts with one export of all its history, and goes on from where that ends.
    """
    if len(exports) < 2 or period_of(exports[0]) <= DAY or not len(exports[1].times):
        return exports
    first, second = (export.records() for export in exports[:2])
    is_repeated = second["id"].is_in(first["id"].implode()).sum() * 2 >= second.height
    is_later = exports[1].times[0] > exports[0].times[-1]
    return exports[1:] if is_later and not is_repeated else exports


def check_retiming(feed: Feed, limit: float) -> Iterator[CheckResult]:
    """Check the share of tonight's tasks whose time differs from an earlier export's.

    An export that broke the limit is no reference, so that a shift which stays keeps failing, and
    the export that mends it passes. After seven in a row their times are taken as right, since the
    oldest export, which nothing was compared with, may be the wrong one.
    """
    if len(feed.exports) < 2:
        return
    known = feed.exports[0].records().drop_nulls("id").filter(~pl.col("is_child"))
    results, failures = [], 0
    for export in feed.exports[1:]:
        records = export.records().drop_nulls("id")
        heads = records.filter(~pl.col("is_child"))
        shifts, tasks = _shifts(records, heads, known), heads["id"].n_unique()
        rate = len(shifts) / max(tasks, 1)
        if export in feed.tonight:
            results.append((rate, shifts, tasks, export))
        failures = 0 if rate <= limit else failures + 1
        if failures in (0, BASELINE_EXPORTS):
            failures = 0
            known = pl.concat([known.join(heads, "id", how="anti"), heads])
    rate, shifts, tasks, export = max(results, key=lambda entry: entry[0])
    yield CheckResult(
        "max_retimed_rate",
        rate,
        limit,
        export.files,
        f"{len(shifts):,} of {counted(tasks, 'row')} came back with another time than in an "
        f"earlier export{_describe_commonest_shift(shifts)}.",
        "Check whether the exporter changed its time zone or its time column, or uses ids again, "
        "and replace the export. If the new times are right, remove the older exports or raise  "
        f"sources.{feed.source}.nightly.max_retimed_rate  for a week",
    )


def _shifts(records: pl.DataFrame, heads: pl.DataFrame, known: pl.DataFrame) -> pl.Series:
    """Return how far the time of each known task has moved, for those that moved.

    A trace has a time for each span, so a task has moved only if none of its times is known.
    """
    unmoved = records.join(known, ["id", "created_at"], how="semi")
    moved = heads.join(unmoved, "id", how="anti")
    now, before = (
        rows.group_by("id").agg(pl.min("created_at"))
        for rows in (moved, known.join(moved, "id", how="semi"))
    )
    both = now.join(before, "id", suffix="_before")
    shifts = both["created_at"] - both["created_at_before"]
    return shifts.filter(shifts.abs() >= _SECOND)


def _describe_commonest_shift(shifts: pl.Series) -> str:
    if shifts.is_empty():
        return ""
    shift: timedelta = shifts.mode().sort()[0]
    count = int((shifts == shift).sum())
    if count * 2 <= len(shifts):
        return ""
    unit, length = next(
        (entry for entry in _UNITS.items() if not shift % entry[1]), ("second", _SECOND)
    )
    amount = counted(round(abs(shift) / length), unit)
    way = "later" if shift > timedelta(0) else "earlier"
    return f", {'' if count == len(shifts) else 'most of them '}{amount} {way}"
