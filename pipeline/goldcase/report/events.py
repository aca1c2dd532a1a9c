"""The page of `events`."""

from collections.abc import Iterator

from goldcase.core.names import counted
from goldcase.core.results import Events, Row, Rows
from goldcase.report import advice
from goldcase.report.figures import cut
from goldcase.report.layout import Element, Heading, Table, table_of
from goldcase.report.readiness import build_lines

_KINDS_SHOWN, _KINDS_BY_DAY, _DAYS_SHOWN = 30, 10, 31


def events_page(audit: Events) -> Iterator[Element]:
    yield build_lines(audit.build_id, audit.window)
    for importance in audit.importance_range:
        source = importance["source"]
        kinds, counts, hits = (
            [row for row in rows if row["source"] == source]
            for rows in (audit.event_kinds, audit.event_counts, audit.attribution_hits)
        )
        yield from (Heading(f"Kinds in {source}"), *_kinds(kinds))
        yield from (Heading(f"Days in {source}"), *_days(kinds, counts))
        if hits:
            yield from (Heading(f"Attribution in {source}"), *_hits(hits))
        yield from (Heading(f"Importance in {source}"), list(_importance(importance)))


def _kinds(kinds: Rows) -> Iterator[Element]:
    shown = kinds[:_KINDS_SHOWN]
    yield table_of(shown, "kind", "status", "events", "rejected", "last_seen")
    if len(kinds) > len(shown):
        yield f"And {len(kinds) - len(shown):,} more, in the table event_kinds."
    statuses = dict.fromkeys(row["status"] for row in shown if row["status"] != "active")
    yield [f"{status}: {advice.of_kind_status(status)}." for status in statuses]


def _days(kinds: Rows, counts: Rows) -> Iterator[Element]:
    names = [row["kind"] for row in kinds[:_KINDS_BY_DAY]]
    cells = {(row["day"], row["kind"]): row["events"] for row in counts}
    days = sorted({day for day, _ in cells})
    rows = [
        [day, *(f"{cells.get((day, name), 0):,}" for name in names)] for day in days[-_DAYS_SHOWN:]
    ]
    yield Table(["day", *(cut(name, 20) for name in names)], rows)
    if len(days) > _DAYS_SHOWN or len(kinds) > _KINDS_BY_DAY:
        yield "--format csv has every day and kind."


def _hits(hits: Rows) -> Iterator[Element]:
    by_kind: dict[str, Row] = {}
    for row in hits:
        cells = by_kind.setdefault(row["kind"], {"kind": row["kind"], "events": row["events"]})
        cells[f"hits in {row['lookback_minutes']:g} min"] = row["hits"]
    yield table_of(by_kind.values(), *by_kind[hits[0]["kind"]])
    longest = {row["kind"]: row for row in hits}.values()
    if earlier := sum(row["hits_before_window"] for row in longest):
        yield f"Hits on an event from before the window's start: {earlier:,}."
    if unscoped := sum(row["without_scope"] for row in longest):
        yield f"Events with no scope, which cannot be attributed: {unscoped:,}."


def _importance(row: Row) -> Iterator[str]:
    if row["subjects"]:
        observed = f"{row['lowest']:.3f} to {row['highest']:.3f}"
        yield f"It runs from {observed} over {counted(row['subjects'], 'subject')}."
        zeros = ", ".join(row["always_zero"])
        yield f"Always zero, so of no effect: {zeros}." if zeros else "No input is always zero."
    if row["without_subject"] or not row["subjects"]:
        yield f"Events with no subject, which it leaves out: {row['without_subject']:,}."
