"""Which bundles cannot be read, where, and what that does to any rate."""

from collections import Counter
from collections.abc import Iterator

import htpy as h

from goldcase.core.results import Report, Row, Rows, by
from goldcase.core.statistics import wilson
from goldcase.report import advice, readiness
from goldcase.report.figures import percent
from goldcase.report.html import charts
from goldcase.report.html.parts import flag, grid, note, text

_STRATA_SHOWN = 20
_MEASURED = (0.5, 0.75, 0.9, 1.0)
_SHARE = ("unreadable", "share", "95% interval", "0 to 100%")


def missingness(report: Report) -> list[h.Node]:
    sources = by(report.missingness, "source").values()
    return [node for total, *strata in sources for node in _of_source(report, total, strata)]


def _of_source(report: Report, total: Row, strata: Rows) -> Iterator[h.Node]:
    source = total["source"]
    yield h.p(".lead")[text(readiness.unreadable_sentence(total))]
    if not total["unreadable"]:
        return
    reasons = (
        [[name, h.small[advice.of_bundle_status(name)]], *_share(count, total["expected"])]
        for name, count in readiness.failures(report, source).most_common()
    )
    yield from (h.h3["By reason"], grid(["reason", *_SHARE], reasons, _SHARE[:3]))
    differing = [row for row in report.differing_strata if row["source"] == source]
    yield h.h3["By stratum"]
    yield [flag(readiness.difference(row)) for row in differing[:_STRATA_SHOWN]]
    yield note(
        "A stratum is flagged if it differs from the rest"
        if differing
        else "No stratum differs from the rest",
        " beyond chance (Fisher's exact test, with Holm's correction, p < 0.05). ",
        "What is readable is then no fair sample. " if differing else "A small one still might. ",
        "The upright line is the share over all bundles.",
    )
    flagged = {(row["dimension"], row["stratum"]) for row in differing}
    counts = [row for row in report.bundle_counts if row["source"] == source]
    for dimension, rows in by(strata, "dimension").items():
        own = by([row for row in counts if row["dimension"] == dimension], "stratum")
        yield from _dimension(
            rows, own, {stratum for of, stratum in flagged if of == dimension}, total
        )
    yield from _bounds(total)


def _dimension(
    rows: Rows, counts: dict[str, Rows], flagged: set[str], total: Row
) -> Iterator[h.Node]:
    first = sorted(rows, key=lambda row: (row["stratum"] not in flagged, -row["expected"]))
    cells = (
        [
            [
                text(row["stratum"], 80),
                row["stratum"] in flagged and h.span(".badge.bad")["⚑ differs"],
                h.small[_reasons(counts[row["stratum"]])],
            ],
            *_share(row["unreadable"], row["expected"], total["rate"]),
        ]
        for row in sorted(first[:_STRATA_SHOWN], key=lambda row: row["stratum"])
    )
    yield grid([text(rows[0]["dimension"], 80), *_SHARE], cells, _SHARE[:3])
    if len(rows) > _STRATA_SHOWN:
        shown = (
            f"The flagged and the largest are shown, {_STRATA_SHOWN} of {len(rows):,}. For all: "
        )
        yield note(shown, h.code['goldcase sql "FROM missingness"'])


def _reasons(counts: Rows) -> str:
    found = Counter({row["bundle_status"]: row["bundles"] for row in counts})
    del found["readable"]
    return readiness.commonest(found)


def _share(count: int, expected: int, overall: float | None = None) -> list[h.Node]:
    low, high = wilson(count, expected)
    return [
        f"{count:,}/{expected:,}",
        percent(count / expected),
        f"{percent(low)} to {percent(high)}",
        charts.interval(count / expected, low, high, overall),
    ]


def _bounds(total: Row) -> Iterator[h.Node]:
    yield h.h3["What that does to any rate"]
    yield h.p[readiness.bounds_sentence(total)]
    if total["unreadable"] < total["expected"]:
        header = ["measured on the readable", "at worst", "at best", "0 to 100%"]
        rows = (
            [f"{rate:.0%}", percent(low), percent(high), charts.interval(rate, low, high)]
            for rate in _MEASURED
            for low, high in [readiness.bounds(total, rate)]
        )
        yield grid(header, rows, header[1:3])
        yield note("At worst every unreadable bundle would fail, and at best every one would pass.")
