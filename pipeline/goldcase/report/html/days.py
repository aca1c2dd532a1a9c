"""Rows per day, with the window and the leaks marked."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from math import ceil

import htpy as h

from goldcase.core.names import counted
from goldcase.core.results import Report, Rows, by
from goldcase.report.html import charts
from goldcase.report.html.parts import elements, flag, folded, note, text
from goldcase.report.layout import table_of

_FILLS = {"accepted": "accepted", "set_aside": "set aside for another reason", "leaked": "leaked"}
_MOST_COLUMNS = 60  # for the window; a longer one has several days in a column
_CAUSES_SHOWN = 3

Period = tuple[str, Counter[str]]


def rows_per_day(report: Report) -> list[h.Node]:
    start, end = report.window["start"], report.window["end"]
    if not (start and end):
        return []
    first = datetime.fromisoformat(start).date()
    last = (datetime.fromisoformat(end) - timedelta(microseconds=1)).date()
    return [
        node
        for source, days in by(report.daily, "source").items()
        for node in _of_source(report, source, days, first, last)
    ]


def _of_source(
    report: Report, source: str, days: Rows, first: date, last: date
) -> Iterator[h.Node]:
    width = ceil(((last - first).days + 1) / _MOST_COLUMNS)
    before, inside, after = _periods(days, first, last, width)
    periods = [*before, *inside, *after]
    top = max(counts.total() for _, counts in periods)
    total = sum((counts for _, counts in periods), Counter[str]())
    summary = ", ".join(f"{total[fill]:,} {name}" for fill, name in _FILLS.items() if total[fill])
    drawn = [
        charts.column(counts, top, _title(name, counts), kind, "leak" * bool(counts["leaked"]))
        for kind, part in (("outside", before), ("inside", inside), ("outside", after))
        for name, counts in part
    ]
    axis = [
        h.span(style=f"flex:{len(before)}"),
        h.span(".window", style=f"flex:{len(inside)}")[
            h.span[str(first)], h.b["window"], h.span[str(last)]
        ],
        h.span(style=f"flex:{len(after)}"),
    ]
    yield h.h3[text(source)]
    yield charts.legend({fill: f"{total[fill]:,} {_FILLS[fill]}" for fill in _FILLS if total[fill]})
    yield charts.columns(drawn, f"Rows per day: {summary}", top, axis)
    untimed = sum(row["read"] for row in report.ledger if row["source"] == source) - total.total()
    yield note(
        f"A column is {counted(width, 'day')} in {report.window['timezone']}. ",
        f"The rows run from {days[0]['day']} to {days[-1]['day']}. ",
        total["leaked"] > 0
        and "▼ marks rows outside what their file claims, which were rejected. ",
        any(name.startswith(("before", "after")) for name, _ in periods)
        and "The outermost column gathers the days beyond it. ",
        untimed > 0 and f"Not drawn, for want of a usable time: {counted(untimed, 'row')}.",
    )
    causes = {cause["cause"]: cause for cause in report.leak_causes if cause["source"] == source}
    yield [flag(f"{cause['file']}: {cause['detail']}") for cause in causes.values()][:_CAUSES_SHOWN]
    rows = (
        {"day": name} | {fill: counts[fill] for fill in _FILLS}
        for name, counts in periods
        if counts.total()
    )
    yield folded("The numbers", elements([table_of(rows, "day", *_FILLS)], "readiness.json has"))


def _periods(days: Rows, first: date, last: date, width: int) -> list[list[Period]]:
    """Group the days before, in and after the window, so that a stray year cannot hide it."""
    inside = (last - first).days // width + 1
    reach = max(inside // 2, 3)
    counts: dict[int, Counter[str]] = {}
    for row in days:
        day = _day(row["day"])
        place = (day - first).days // width
        if day > last:
            place = inside + ((day - last).days - 1) // width
        place = min(max(place, -reach - 1), inside + reach)
        counts.setdefault(place, Counter()).update({fill: row[fill] for fill in _FILLS})

    def period(place: int) -> Period:
        origin = first if place < inside else last + timedelta(1 - inside * width)
        starts = origin + timedelta(place * width)
        ends = starts + timedelta(width - 1)
        name = " to ".join(map(str, sorted({starts, min(ends, last) if place < inside else ends})))
        if place in (-reach - 1, inside + reach):
            name = (
                f"before {ends + timedelta(1)}" if place < 0 else f"after {starts - timedelta(1)}"
            )
        return name, counts.get(place, Counter())

    edges = (min(counts), 0), (0, inside), (inside, max(counts) + 1)
    return [list(map(period, range(*edge))) for edge in edges]


def _day(spelling: str) -> date:
    try:
        return date.fromisoformat(spelling)
    except ValueError:  # a zone can push a time past the first or the last year
        return date.max if spelling.startswith("+") else date.min


def _title(name: str, counts: Counter[str]) -> str:
    found = (f"{counts[fill]:,} {meaning}" for fill, meaning in _FILLS.items() if counts[fill])
    return f"{name}: {', '.join(found) or 'no rows'}"
