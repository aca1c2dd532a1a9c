"""Group a source's files into daily exports, and tell tonight's from the earlier ones.

This module also defines `CheckResult`, which each nightly check of a feed returns.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from statistics import median_low
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from goldcase.core.errors import BuildError
from goldcase.nightly.timed_records import TimedRecords
from goldcase.store.builds import Build

LOOKBACK = timedelta(days=28)
_PAST_BUILDS = 14
DAY = timedelta(days=1)
BASELINE_EXPORTS = 7  # how many recent exports decide what is usual
BUSY_DAY = 10  # tasks a day; in a quieter feed, an empty day may be chance
SATURDAY = 5


@dataclass(frozen=True, eq=False)
class DailyExport:
    """Groups the files of one source that share a date, or all of its files if undated."""

    build: Build
    source: str
    day: date | None
    ledger: pl.DataFrame
    timed_records: TimedRecords

    @property
    def files(self) -> list[str]:
        return self.ledger["file"].to_list()

    @property
    def read(self) -> int:
        return int(self.ledger["read"].sum())

    @property
    def tasks(self) -> int:
        """Return the number of tasks. Rows that share an id, as a trace's spans do, count once."""
        return self._tasks_and_times[0]

    @property
    def times(self) -> pl.Series:
        """Return the first decile, the median and the last decile of its times, if it has any."""
        return self._tasks_and_times[1]

    def records(self) -> pl.DataFrame:
        """Return each timed record's `id` (a hash), `created_at` and `is_child` (span)."""
        return self.timed_records.of(self.files)

    @cached_property
    def _tasks_and_times(self) -> tuple[int, pl.Series]:
        """Compute `tasks` and `times` in one pass, since the records are too many to keep."""
        records = self.records()
        ids, times = records["id"].drop_nulls(), records["created_at"].sort()
        places = [len(times) * tenths // 10 for tenths in (1, 5, 9)]
        return self.read - len(ids) + ids.n_unique(), times.gather(places) if len(times) else times


def exports_in(build: Build, source: str) -> list[DailyExport]:
    """Return the build's exports of one source, oldest first."""
    ledger = build.read("ledger").filter(source=source).sort("exported_on", "file")
    by_day = ledger.partition_by("exported_on")
    records = TimedRecords(build, source)
    return [DailyExport(build, source, files["exported_on"][0], files, records) for files in by_day]


def past_exports(newest: DailyExport, builds: Sequence[Build]) -> list[DailyExport]:
    """Return the exports that came before `newest` in past builds. Both lists are oldest first."""
    exports: dict[object, DailyExport] = {}
    for export in _newest_of_each(newest, builds[::-1]):
        if export.day and newest.day:
            if newest.day - LOOKBACK <= export.day < newest.day:
                exports.setdefault(export.day, export)
        elif _file_hashes(export) != _file_hashes(newest):
            exports.setdefault(_file_hashes(export), export)
        if len(exports) == _PAST_BUILDS:
            break
    in_build_order = list(exports.values())[::-1]
    return sorted(in_build_order, key=lambda export: export.day or date.min)


def _newest_of_each(newest: DailyExport, builds: Sequence[Build]) -> Iterator[DailyExport]:
    """Yield the source's newest export in each build that is intact and has the same config.

    Another config may read the same files differently.
    """
    for build in builds:
        if build.manifest.config_sha256 == newest.build.manifest.config_sha256:
            with suppress(BuildError):
                for export in exports_in(build, newest.source)[-1:]:
                    export.times  # noqa: B018 (reads every table that the checks will)
                    yield export


def _file_hashes(export: DailyExport) -> frozenset[str]:
    return frozenset(export.ledger["sha256"])


@dataclass(frozen=True)
class Feed:
    """Gives the checks the recent exports of one timed source that has files."""

    build: Build
    source: str
    zone: ZoneInfo
    past_builds: Callable[[], Sequence[Build]]
    is_pulled: bool = False  # so a file of today has only the hours so far

    @cached_property
    def exports(self) -> list[DailyExport]:
        """Return the recent exports, oldest first, using past builds if this one has only one."""
        *older, newest = exports_in(self.build, self.source)
        if not older:
            return [*past_exports(newest, self.past_builds()), newest]
        since = (newest.day or date.max) - LOOKBACK
        recent = [export for export in older if export.day and export.day >= since]
        return [*(recent or older[-1:]), newest]

    @cached_property
    def window_end(self) -> datetime:
        return self.build.manifest.edge("end") or datetime.now(self.zone)

    @cached_property
    def is_still_arriving(self) -> bool:
        """Return whether the newest date is not over, and has fewer files than days usually do."""
        *older, newest = self.exports
        today = min(self.window_end, datetime.now(self.zone)).astimezone(self.zone).date()
        counts = [len(export.files) for export in older[-BASELINE_EXPORTS:]]
        is_today = newest.day is not None and newest.day >= today
        return (
            is_today and bool(counts) and (self.is_pulled or len(newest.files) < median_low(counts))
        )

    @cached_property
    def whole_days(self) -> list[DailyExport]:
        """Return the exports that are complete. A day of an hourly feed may have left no file."""
        *older, newest = self.exports
        if not (self.is_still_arriving and newest.day):
            return self.exports
        nothing = replace(newest, day=newest.day - DAY, ledger=newest.ledger.clear())
        return older if older[-1].day == nothing.day else [*older, nothing]

    @cached_property
    def tonight(self) -> list[DailyExport]:
        """Return the newest whole day's export, and what has arrived since."""
        whole, newest = self.whole_days[-1], self.exports[-1]
        return [whole, newest] if whole is not newest and whole.build == self.build else [newest]

    @property
    def earlier(self) -> list[DailyExport]:
        return [export for export in self.exports if export not in self.tonight]

    @property
    def ledger(self) -> pl.DataFrame:
        """Return the ledger's rows of tonight's files."""
        return pl.concat(export.ledger for export in self.tonight)

    @property
    def files(self) -> list[str]:
        return self.ledger["file"].to_list()

    def weekend_day(self, export: DailyExport) -> int | None:
        """Return 5 or 6 if an export holds just a Saturday's or a Sunday's rows."""
        if not self._daily:
            return None
        if export.day:
            lags = [daily.day - self._middle_day(daily) for daily in self._daily if daily.day]
            day = export.day - median_low(lags)
        else:
            day = self._middle_day(export) if len(export.times) else self._inferred_day(export)
        return day.weekday() if day.weekday() >= SATURDAY else None

    @cached_property
    def _daily(self) -> list[DailyExport]:
        """Return the last exports with rows if each holds one day, rather than a rolling period."""
        earlier = [export for export in self.whole_days[:-1] if export.read][-BASELINE_EXPORTS:]
        timed = [export for export in earlier if len(export.times)]
        return timed if timed and median_low(map(period_of, timed)) <= DAY else []

    def _middle_day(self, export: DailyExport) -> date:
        middle: datetime = export.times[1]
        return middle.astimezone(self.zone).date()

    def _inferred_day(self, export: DailyExport) -> date:
        """Guess the day of an undated, empty export by counting exports from the last known day."""
        known = self._daily[-1]
        return self._middle_day(known) + DAY * (
            self.exports.index(export) - self.exports.index(known)
        )


def period_of(export: DailyExport) -> timedelta:
    """Return how far apart most of an export's rows are, so that a stray time does not count."""
    return export.times[-1] - export.times[0] if len(export.times) else timedelta(0)


@dataclass(frozen=True)
class CheckResult:
    """Holds a check's value and limit. If it fails, `detail` says why and `fix` what to do."""

    check: str
    value: float | None
    limit: float
    files: Sequence[str]
    detail: str
    fix: str
    kinds: Sequence[str] | None = None

    @property
    def passed(self) -> bool:
        if self.value is None:
            return False
        return (
            self.value >= self.limit if self.check.startswith("min") else self.value <= self.limit
        )

    def row(self, source: str) -> dict[str, Any]:
        """Return the result as a row of `Nightly.checks`."""
        return {
            "source": source,
            "check": self.check,
            "value": self.value,
            "limit": self.limit,
            "passed": self.passed,
            "files": list(self.files),
            "detail": None if self.passed else self.detail,
            "fix": None if self.passed else self.fix,
        } | ({} if self.kinds is None else {"kinds": list(self.kinds)})
