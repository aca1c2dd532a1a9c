"""Build the rows of `events`, and work out each kind's status at the end of the window."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import polars as pl

from goldcase.compile.population.window import Window
from goldcase.core.config.timed_source import EventRules
from goldcase.core.names import listing
from goldcase.read import column_paths
from goldcase.read.timed_parts import value_column
from goldcase_schemas.tables import dtypes, frame_of
from goldcase_schemas.vocabulary import DEAD_KINDS, REJECTED_REASONS, UNREAD_REASONS

EVENT_COLUMNS = ("kind", "scope", "subject", "session")

_BLANK_KIND = "(blank)"
_KIND, _REASON, _TIME = map(pl.col, ("kind", "reason", "created_at"))
_TOTALS = (pl.sum("events", "rejected"), pl.max("last_seen"))


@dataclass(frozen=True)
class KindCount:
    kind: str
    events: int
    rejected: int
    last_seen: datetime | None


def event_rows(
    records: pl.DataFrame, rules: EventRules, window: Window
) -> tuple[pl.DataFrame, list[KindCount]]:
    """Return one part's rows of `events`, and its counts by kind.

    The rows are the accepted events, and those before the window that an attribution can reach.
    """
    cells = (column_paths.trimmed(pl.col(value_column(name))).alias(name) for name in EVENT_COLUMNS)
    records = records.with_columns(cells).with_columns(_KIND.fill_null(_BLANK_KIND))
    is_inside, is_older = _REASON.is_null(), _REASON == "aged_out"
    kinds = (
        records.filter(is_inside | ~_REASON.is_in(UNREAD_REASONS))
        .group_by("kind")
        .agg(
            events=is_inside.sum(),
            rejected=_REASON.is_in(list(REJECTED_REASONS)).sum(),
            last_seen=_TIME.filter(is_inside | is_older).max(),
        )
    )
    reach = window.span.start - timedelta(minutes=max(rules.attribution.lookback_minutes))
    is_reached = is_older & (reach <= _TIME) & _KIND.is_in(rules.attribution.to)
    events = pl.concat([records.filter(is_inside), records.filter(is_reached)]).with_columns(
        event_id="task_id",
        day=_TIME.dt.convert_time_zone(window.zone.key).dt.date(),
        in_window=is_inside,
    )
    return events.select(*dtypes("events")), [KindCount(*row) for row in kinds.iter_rows()]


class EventLog:
    def __init__(
        self, source: str, rules: EventRules, window: Window, kinds: Iterable[KindCount]
    ) -> None:
        self._source, self._rules, self._window = source, rules, window
        self._kinds = frame_of("event_kinds", map(vars, kinds))

    def tables(self, *, within_session: bool) -> dict[str, pl.DataFrame]:
        rules, span, zone = self._rules, self._window.span, self._window.zone
        last_instant = span.end - timedelta(microseconds=1)
        settings = {
            "source": self._source,
            "first_day": span.start.astimezone(zone).date(),
            "last_day": last_instant.astimezone(zone).date(),
            "attributed_kinds": rules.attribution.of,
            "cause_kinds": rules.attribution.to,
            "lookback_minutes": sorted(set(map(float, rules.attribution.lookback_minutes))),
            "within_session": within_session,
            **rules.importance.model_dump(),
        }
        return {
            "event_kinds": self._kind_statuses,
            "event_settings": frame_of("event_settings", [settings]),
        }

    def warnings(self) -> Iterator[str]:
        kinds, where = self._kind_statuses, f"sources.{self._source}"
        if not self._rules.kinds:
            yield f"{where}: without a list of  kinds, one that nothing produces cannot be named"
        for status in (*DEAD_KINDS, *["undeclared"] * bool(self._rules.kinds)):
            if names := kinds.filter(status=status)["kind"].to_list():
                yield f"{where}, {status} kinds: {listing(names, most=5)}. See `goldcase events`"

    @cached_property
    def _kind_statuses(self) -> pl.DataFrame:
        rules = self._rules
        declared = pl.DataFrame({"kind": rules.kinds}, {"kind": pl.String}).unique(
            maintain_order=True
        )
        seen = self._kinds.group_by("kind").agg(*_TOTALS).sort("kind")
        recently = self._window.span.end - timedelta(days=rules.silent_after_days)
        is_declared, last_seen = _KIND.is_in(rules.kinds), pl.col("last_seen")
        status = (
            pl.when(~is_declared)
            .then(pl.lit("undeclared"))
            .when(last_seen >= recently)
            .then(pl.lit("active"))
            .when(last_seen.is_not_null())
            .then(pl.lit("silent"))
            .when(pl.col("rejected") > 0)
            .then(pl.lit("all_rejected"))
            .otherwise(pl.lit("no_producer"))
        )
        return (
            declared.join(seen, on="kind", how="full", coalesce=True, maintain_order="left_right")
            .with_columns(pl.col("events", "rejected").fill_null(0), source=pl.lit(self._source))
            .filter(is_declared | (pl.col("events") + pl.col("rejected") > 0))
            .with_columns(status=status)
            .select(*dtypes("event_kinds"))
        )
