"""reports/readiness.html: first what can be scored and what to fix, then why."""

import re
from collections.abc import Collection, Iterator
from itertools import chain

import htpy as h

from goldcase.core.names import counted
from goldcase.core.results import BUILDS_SHOWN, Overview, Report, Row, Rows, by
from goldcase.report import advice, guidance, readiness
from goldcase.report.advice import for_cases
from goldcase.report.figures import percent
from goldcase.report.html import charts
from goldcase.report.html.case_list import Entry, blocks, case_list, input_of, mark
from goldcase.report.html.days import rows_per_day
from goldcase.report.html.document import Section, document
from goldcase.report.html.missingness import missingness
from goldcase.report.html.parts import (
    LONGEST_TEXT,
    ROWS_SHOWN,
    badge,
    coded,
    elements,
    facts,
    folded,
    grid,
    headline,
    note,
    text,
)
from goldcase.report.layout import table_of
from goldcase_schemas.vocabulary import STATUSES

_STEPS_SHOWN = 3
_IDS_SHOWN = 8
_COMMAND = re.compile(r"(goldcase (?:'[^']*'|[^',])*?)(?=  |,|$)")
_FIND = 'goldcase explain ID, or goldcase sql "FROM cases JOIN readiness USING (case_id)"'


def readiness_html(report: Report, overview: Overview) -> str:
    about = (
        line.split(maxsplit=1) for line in readiness.build_lines(report.build_id, report.window)
    )
    sections = [
        Section("warnings", "Warnings", elements([report.warnings], "`goldcase compile` prints")),
        Section("days", "Rows per day", rows_per_day(report)),
        Section("funnel", "From read to gate", _funnels(report)),
        Section("missingness", "Missingness", missingness(report)),
        Section("lanes", "Lanes and blockers", _lanes(report)),
        Section("trend", "Trend over builds", _trend(overview.history)),
        Section("cases", "Cases", overview.cases > 0 and _cases(overview)),
    ]
    first_screen = _first_screen(report, overview)
    return document(
        "Readiness", facts((name, value) for name, value in about), first_screen, sections
    )


def _first_screen(report: Report, overview: Overview) -> Iterator[h.Node]:
    of_cases = by([row for row in report.funnel if row["kind"] != "export"], "step")
    ready, gate = (
        sum(row["records"] for row in of_cases.get(step, ())) for step in ("ready", "gate")
    )
    scored = f"{ready:,} of {counted(overview.cases, 'case')} can be scored today."
    gating = f"{gate:,} can gate a release." if gate else "None can gate a release yet."
    yield headline(scored, gating) if overview.cases else headline("There are no cases yet.")
    yield h.p(".alerts")[list(_alerts(report, overview))]
    used = [row for row in report.lane_readiness if row["cases"]]
    yield h.div(".pair")[
        h.div(".card")[
            h.h2["What can I score today?"],
            [_lane(row) for row in used] or h.p["Nothing, until a catalog has a case."],
            charts.legend(
                {"gate": "gate: trusted", "shadow": "shadow: scored, not trusted"}
                | {"blocked": "blocked"}
            ),
        ],
        h.div("#next.card")[h.h2["What do I fix next?"], _next_steps(overview)],
    ]


def _alerts(report: Report, overview: Overview) -> Iterator[h.Node]:
    leaked, rejected, read = (
        sum(row[count] for row in report.ledger) for count in ("leaked", "rejected", "read")
    )
    if overview.steps:  # on a phone, the card that says so is out of sight
        yield h.a(".narrow", href="#next")[h.b["Next: "], text(overview.steps[0]["summary"], 120)]
    if overview.synthetic:
        yield h.a(href="#lanes")[h.b[f"{overview.synthetic:,}"], " of those ready are synthetic"]
    if leaked:
        yield h.a(href="#days")[h.b[counted(leaked, "leaked row")], " rejected"]
    if rejected > leaked:
        yield h.a(href="#funnel")[h.b[counted(rejected - leaked, "faulty record")], f" of {read:,}"]
    for total in (
        row for row in report.missingness if row["dimension"] == "all" and row["unreadable"]
    ):
        yield h.a(href="#missingness")[
            h.b[percent(total["rate"])], f" of {text(total['source'], 40)}'s bundles are unreadable"
        ]
    if report.warnings:
        yield h.a(href="#warnings")[h.b[counted(len(report.warnings), "warning")]]


def _lane(row: Row) -> h.Node:
    return h.div(".lane")[
        h.b[text(row["lane"], 60)],
        h.span[", ".join(f"{row[status]:,} {status}" for status in STATUSES if row[status])],
        charts.bar({status: row[status] for status in STATUSES}, row["cases"]),
    ]


def _next_steps(overview: Overview) -> h.Node:
    if not overview.cases:
        return h.p[h.code["goldcase add FILE"], " reads a catalog of cases."]
    if not overview.steps:
        return h.p["Nothing: no case is blocked or shadow."]
    return [
        h.ol(".steps")[[_step(step) for step in overview.steps[:_STEPS_SHOWN]]],
        note("Cheapest first. ", h.code["goldcase next"], " lists every step, with its cases."),
    ]


def _step(step: Row) -> h.Node:
    ids = [case["case_id"] for case in step["cases"]]
    fixes = (for_cases(fix, ids) if len(ids) <= _IDS_SHOWN else fix for fix in step["fixes"])
    named = ", ".join(ids[:_IDS_SHOWN]) + " …" * (len(ids) > _IDS_SHOWN)
    return h.li[
        text(step["summary"]),
        " ",
        h.small[text(named, 90)],
        [note(_with_code(fix)) for fix in fixes],
    ]


def _with_code(fix: str) -> h.Node:
    return coded(_COMMAND.split(text(fix)))


def _funnels(report: Report) -> h.Node:
    return bool(report.ledger) and [
        h.div(".tiles")[[_funnel(*pair) for pair in by(report.funnel, "source").items()]],
        note(
            "Each step counts those of the step before it that got this far. An export's row has a "
            "case if one names its task_id. Ready and gate mean in at least one lane."
        ),
        folded("Every file, and why records were set aside", elements(readiness.ledger(report))),
    ]


def _funnel(source: str, steps: Rows) -> h.Node:
    return h.div(".tile")[
        h.h3[text(source, 60), " ", h.small[steps[0]["kind"]]],
        h.div(".funnel")[
            [
                [
                    h.span[readiness.STEPS[step["step"]]],
                    charts.bar({"accepted": step["records"]}, steps[0]["records"]),
                    h.b[f"{step['records']:,}"],
                ]
                for step in steps
            ]
        ],
    ]


def _lanes(report: Report) -> h.Node:
    breakdowns = elements(readiness.breakdowns(report))
    return [
        elements(readiness.lanes(report)),
        bool(report.blockers) and list(_blockers(report.blockers)),
        bool(breakdowns) and folded("By source and split, agreement and privacy", breakdowns),
    ]


def _blockers(blockers: Rows) -> Iterator[h.Node]:
    reasons = list(by(blockers, "reason").items())
    rows: Iterator[list[h.Node]] = (
        [
            [text(reason, 120), h.small[text(advice.of_blocker(reason))]],
            badge(lanes[0]["severity"]),
            [h.div[f"{lane['cases']:,} in {text(lane['lane'], 40)}"] for lane in lanes],
            [h.div[f"{lane['sole_reason']:,}"] for lane in lanes],
        ]
        for reason, lanes in reasons[:ROWS_SHOWN]
    )
    yield grid(
        ["reason", "leaves them", "cases", "with no other"], rows, ["cases", "with no other"]
    )
    yield note(
        "A case with no other reason moves up with that one fix. ",
        len(reasons) > ROWS_SHOWN and f"The table blockers has all {len(reasons):,} reasons.",
    )


def _trend(history: Rows) -> h.Node:
    builds = by(history, "build_id")
    lanes = {name: rows for name, rows in by(history, "lane").items() if _most_cases(rows)}
    if len(builds) < 2:
        return bool(lanes) and note(
            "This is the only build that is kept, so there is no trend yet."
        )
    rows = (row for rows in builds.values() for row in rows if row["cases"])
    table = table_of(list(rows)[::-1], "build_id", "window_end", "lane", *STATUSES)
    return bool(lanes) and [
        charts.legend({status: status for status in STATUSES}),
        h.div(".tiles")[[_lane_trend(name, rows, builds) for name, rows in lanes.items()]],
        note(f"A column is a kept build, oldest first; at most {BUILDS_SHOWN} are drawn."),
        folded("The numbers", elements([table], "`readiness_history` has")),
    ]


def _most_cases(rows: Rows) -> int:
    return max(int(row["cases"]) for row in rows)


def _lane_trend(lane: str, rows: Rows, builds: Collection[str]) -> h.Node:
    own, top = {row["build_id"]: row for row in rows}, _most_cases(rows)
    counts = [
        {status: own[build][status] if build in own else 0 for status in STATUSES}
        for build in builds
    ]
    words = [", ".join(f"{n:,} {status}" for status, n in count.items()) for count in counts]
    drawn = (
        charts.column(count, top, f"{build}: {said}")
        for build, count, said in zip(builds, counts, words, strict=True)
    )
    changes = (f"{status} {counts[0][status]:,} → {counts[-1][status]:,}" for status in STATUSES)
    label = f"From {words[0]} to {words[-1]}"
    return h.div(".tile")[
        h.h3[text(lane, 60)], charts.columns(drawn, label, top, ", ".join(changes))
    ]


def _cases(overview: Overview) -> h.Node:
    entries = map(_entry, chain.from_iterable(overview.stories))
    return [
        note("Open a case for its story. A holdout case's gold is not in this page."),
        case_list(entries, overview.cases, "some of each source, lane and status", _FIND),
    ]


def _entry(case: Row) -> Entry:
    if case["split"] == "holdout":  # with few candidates, trying each finds the gold of a hash
        case = case | {"case_sha256": None}
    marks = [mark(row["status"], f"{row['lane']} {row['status']}") for row in case["readiness"]]
    shared = {"source": case["source"], "split": case["split"]}
    return Entry(
        case["place"],
        case["case_id"],
        input_of(case),
        marks + [mark("holdout")] * (case["split"] == "holdout"),
        [{"lane": row["lane"], "status": row["status"]} | shared for row in case["readiness"]],
        list(blocks(guidance.case_page(case, LONGEST_TEXT))),
    )
