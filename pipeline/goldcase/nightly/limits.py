"""Check each timed source against the limits in `[nightly]`."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from goldcase.compile.config import Config
from goldcase.compile.sources.timed import Timed
from goldcase.core.config.tables import NightlyConfig
from goldcase.core.names import counted, listing
from goldcase.nightly.feed import DAY, CheckResult, Feed
from goldcase.nightly.feed_checks import check_age, check_retiming, check_volume
from goldcase.nightly.file_checks import (
    check_missing_columns,
    check_unread_files,
    check_unreadable_bundles,
)
from goldcase.store.builds import Build, kept_builds
from goldcase_schemas.vocabulary import DEAD_KINDS, LEAKS

_STATUS = pl.col("status")
_SEE_REJECTED = 'To list them:  goldcase sql "FROM rejected WHERE reason {} ' + f'{LEAKS}"'


def check_limits(root: Path, config: Config, build: Build) -> Iterator[dict[str, Any]]:
    """Yield the rows of `Nightly.checks`."""
    zone, past_builds = ZoneInfo(config.window.timezone), cache(partial(kept_builds, root))
    with_files = set(build.read("ledger")["source"])
    for name, source in config.sources.items():
        if not (limits := source.nightly_limits(config.nightly)):
            continue
        pull = source.pull if isinstance(source, Timed) else None
        feed = Feed(build, name, zone, past_builds, is_pulled=bool(pull and not pull.copies_files))
        feed_results = _check_feed(feed, limits) if name in with_files else ()
        folder_results = check_unread_files(root, config, build, name, limits.max_unread_files)
        yield from (result.row(name) for result in (*feed_results, *folder_results))


def _check_feed(feed: Feed, limits: NightlyConfig) -> Iterator[CheckResult]:
    yield from _check_leaks(feed, limits)
    yield _check_rejected(feed, limits.max_rejected_rate)
    yield from _check_accepted(feed, limits.min_accepted)
    if limits.max_age_days is not None:
        yield check_age(feed, limits.max_age_days)
    yield from _check_silent_kinds(feed, limits.max_silent_kinds)
    # A missing column is reported before the failures that it can cause.
    yield from check_missing_columns(feed, limits.max_missing_columns)
    yield from check_unreadable_bundles(feed, limits.max_unreadable_rate)
    yield from check_volume(feed, limits.min_volume_ratio)
    yield from check_retiming(feed, limits.max_retimed_rate)


def _check_leaks(feed: Feed, limits: NightlyConfig) -> Iterator[CheckResult]:
    read, leaked = feed.ledger["read", "leaked"].sum().row(0)
    files = feed.ledger.filter(pl.col("leaked") > 0)["file"].to_list() or feed.files
    causes = {
        row["cause"]: f" In {row['file']}, {row['detail']}."
        for row in feed.build.manifest.leak_causes
        if row["source"] == feed.source and row["file"] in files
    }
    detail = f"{leaked:,} of {counted(read, 'row')} fell outside the period that the export claims."
    detail += "".join(causes.values())
    fix = f"Correct the exporter's date filter. {_SEE_REJECTED.format('IN')}"
    if limits.max_leaked_rate is not None:
        yield CheckResult(
            "max_leaked_rate", leaked / max(read, 1), limits.max_leaked_rate, files, detail, fix
        )
    if limits.max_leaked_rate is None or limits.max_leaked_rows is not None:
        yield CheckResult(
            "max_leaked_rows", leaked, limits.max_leaked_rows or 0, files, detail, fix
        )


def _check_rejected(feed: Feed, limit: float) -> CheckResult:
    read, rejected, leaked = feed.ledger["read", "rejected", "leaked"].sum().row(0)
    reasons = _reasons(feed).filter(~pl.col("reason").is_in(LEAKS), disposition="rejected")
    return CheckResult(
        "max_rejected_rate",
        (rejected - leaked) / max(read, 1),
        limit,
        feed.files,
        f"{rejected - leaked:,} of {counted(read, 'row')} cannot be used: {_itemised(reasons)}.",
        f"Correct them at their source, and export again. {_SEE_REJECTED.format('NOT IN')}",
    )


def _check_accepted(feed: Feed, limit: int) -> Iterator[CheckResult]:
    read, accepted = feed.ledger["read", "accepted"].sum().row(0)
    if not read and feed.weekend_day(feed.whole_days[-1]):
        return  # `min_volume_ratio` knows whether this feed's weekends are quiet
    reasons, day = _reasons(feed), feed.tonight[-1].day
    # Today's rows will be accepted tomorrow. A file named in another zone may be a day ahead.
    if day and day <= feed.window_end.astimezone(feed.zone).date() + DAY:
        accepted += reasons.filter(reason="after_as_of")["records"].sum()
    yield CheckResult(
        "min_accepted",
        accepted,
        limit,
        feed.files,
        f"Of {counted(read, 'row')}, {accepted:,} can be used"
        + (f"; the rest are {_itemised(reasons)}." if reasons.height else "."),
        "Check that the exporter finished, and that [window] covers the period that it exports.",
    )


def _reasons(feed: Feed) -> pl.DataFrame:
    reasons = feed.build.read("ledger_reasons")
    return reasons.filter(pl.col("file").is_in(feed.files), source=feed.source)


def _itemised(reasons: pl.DataFrame) -> str:
    totals = reasons.group_by("reason").agg(pl.sum("records")).sort(-pl.col("records"), "reason")
    return ", ".join(f"{records:,} {reason}" for reason, records in totals.iter_rows())


def _check_silent_kinds(feed: Feed, limit: int) -> Iterator[CheckResult]:
    kinds = feed.build.read("event_kinds").filter(_STATUS != "undeclared", source=feed.source)
    if kinds.height:
        dead = kinds.filter(_STATUS.is_in(DEAD_KINDS))["kind"].to_list()
        detail = f"The log has no recent event of {listing(dead)}."
        fix = "Check what should write them. `goldcase events` says when each kind was last seen."
        yield CheckResult("max_silent_kinds", len(dead), limit, feed.files, detail, fix, dead)
