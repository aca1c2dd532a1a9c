"""The readiness report in words: its one screen, and its full page."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import asdict
from datetime import datetime, time
from typing import Any

from goldcase.core.data_formats import as_json
from goldcase.core.names import counted
from goldcase.core.results import Report, Row, Rows, by
from goldcase.report import advice
from goldcase.report.figures import percent
from goldcase.report.layout import Element, Heading, Table, as_markdown, table_of
from goldcase_schemas.vocabulary import SPLITS

_COUNTS = ("read", "accepted", "rejected", "skipped", "leaked")
_STATUSES = ("cases", "gate", "shadow", "blocked", "synthetic")
_BLOCKERS_ON_SCREEN = 5
_REASONS_ON_SCREEN = 4
STEPS = {
    "read": "read",
    "accepted": "accepted",
    "bundle_expected": "with a bundle due",
    "readable": "readable",
    "has_case": "with a case",
    "ready": "ready to score",
    "gate": "fit to gate",
}


def report_files(report: Report) -> dict[str, str]:
    page = "# Readiness\n\n" + as_markdown(full_page(report))
    return {"readiness.md": page, "readiness.json": as_json(asdict(report))}


def screen(report: Report, failing: Collection[str] = ()) -> Iterator[Element]:
    """Yield the one screen. The causes of the `failing` files' leaks come first."""
    yield build_lines(report.build_id, report.window)
    yield Heading("Ledger")
    yield table_of(_by_source(report.ledger), "source", "files", *_COUNTS)
    yield _set_aside_lines(report)
    if (cached := report.files_cached) is not None:
        parsed = counted(len(report.ledger) - cached, "file")
        yield f"Parsed {parsed}; {cached:,} came from the cache."
    yield from _why_rows_leaked(_each_cause_once(report.leak_causes, failing))
    if totals := [row for row in report.missingness if row["dimension"] == "all"]:
        yield Heading("Missingness")
        for total in totals:
            statuses = failures(report, total["source"])
            yield [unreadable_sentence(total), *([commonest(statuses)] if statuses else [])]
    yield from _archives(report)
    yield Heading("Lanes")
    yield _used_lanes(report)
    if any(row["split"] == "holdout" for row in report.split_readiness):
        yield from (Heading("Splits (ready to score/all cases)"), _splits_by_lane(report))
    yield from _agreement(report)
    if report.blockers:
        yield Heading("Commonest blockers")
        first = report.blockers[:_BLOCKERS_ON_SCREEN]
        yield table_of(first, "lane", "reason", "severity", "cases", "sole_reason")
        yield "`goldcase next` says what to fix first, and reports/readiness.html has it all."


def full_page(report: Report) -> Iterator[Element]:
    yield build_lines(report.build_id, report.window)
    if report.warnings:
        yield from (Heading("Warnings"), report.warnings)
    yield Heading("Lanes")
    yield from lanes(report)
    yield from _blockers(report)
    yield from breakdowns(report)
    yield from ledger(report)
    yield from _why_rows_leaked(report.leak_causes)
    if report.funnel:
        yield Heading("From read to gate")
        yield [
            f"{source}: "
            + ", ".join(f"{step['records']:,} {STEPS[step['step']]}" for step in steps)
            for source, steps in by(report.funnel, "source").items()
        ]
    for source in by(report.missingness, "source"):
        yield from _missingness_of(report, source)


def lanes(report: Report) -> Iterator[Element]:
    yield (
        "A gate case can fail a build. A shadow case can be scored, but is not trusted to gate. "
        "A blocked case cannot be scored. Synthetic counts the invented ones among gate and shadow."
    )
    yield _used_lanes(report)


def _used_lanes(report: Report) -> Element:
    used = [row for row in report.lane_readiness if row["cases"]]
    return table_of(used, "lane", *_STATUSES) if used else "No lane has a case yet."


def _blockers(report: Report) -> Iterator[Element]:
    if report.blockers:
        yield Heading("Blockers")
        yield (
            "sole_reason counts the cases that this one fix would move up. The table readiness has "
            "each case's reasons, and goldcase next the fixes."
        )
        rows = (row | {"meaning": advice.of_blocker(row["reason"])} for row in report.blockers)
        yield table_of(rows, "lane", "reason", "severity", "cases", "sole_reason", "meaning")


def breakdowns(report: Report) -> Iterator[Element]:
    if report.source_readiness:
        yield from (
            Heading("Sources"),
            table_of(report.source_readiness, "source", "lane", *_STATUSES),
        )
    if report.split_readiness:
        yield Heading("Splits")
        yield table_of(report.split_readiness, "lane", "split", "families", *_STATUSES[:-1])
    yield from _agreement(report)
    yield from _archives(report)
    if report.privacy_findings:
        yield Heading("Privacy findings")
        yield table_of(report.privacy_findings, "case_id", "path", "kind", "allowed_because")
    if stated := [row for row in report.maturity if row["maturity"]]:
        yield from (Heading("Maturity"), table_of(stated, "source", "maturity", "cases"))


def ledger(report: Report) -> Iterator[Element]:
    yield from (Heading("Ledger"), table_of(report.ledger, "source", "file", *_COUNTS))
    if report.ledger_reasons:
        reasons = (
            row | {"meaning": advice.of_ledger_reason(row["reason"])}
            for row in report.ledger_reasons
        )
        yield table_of(reasons, "file", "disposition", "reason", "records", "meaning")


def _splits_by_lane(report: Report) -> Table:
    lanes: dict[str, Row] = {}
    for row in report.split_readiness:
        cells = lanes.setdefault(row["lane"], {"lane": row["lane"]} | dict.fromkeys(SPLITS, "0/0"))
        cells[row["split"]] = f"{row['gate'] + row['shadow']:,}/{row['cases']:,}"
    return table_of(lanes.values(), "lane", *SPLITS)


def _agreement(report: Report) -> Iterator[Element]:
    if report.agreement:
        rows = (
            row
            | {"all agree": f"{row['percent']:.1%}"}
            | {
                name: "n/a" if row[name] is None else f"{row[name]:.3f}"
                for name in ("kappa", "alpha")
            }
            for row in report.agreement
        )
        yield Heading("Agreement")
        yield table_of(rows, "source", "field", "items", "labellers", "all agree", "kappa", "alpha")


def _archives(report: Report) -> Iterator[Element]:
    for archive in report.archives:
        yield Heading(f"Archive {archive['source']}")
        yield [
            f"{counted(archive['specs'], 'spec')}, corpus {archive['corpus_sha256'][:12]}",
            f"{counted(archive['cases'], 'change')}: {archive['with_gold']:,} with gold, "
            f"{archive['with_several']:,} with several specs (at most {archive['most_gold']:,})",
            f"{counted(archive['gold_ids'], 'gold id')}, "
            f"of which the corpus lacks {archive['absent_ids']:,}"
            + f" (in {counted(archive['with_absent'], 'case')}; see `absent_specs`)"
            * bool(archive["absent_ids"]),
        ]


def _each_cause_once(causes: Rows, failing: Collection[str]) -> Rows:
    """Return each cause of leaks once, for the newest file that has it."""
    places = {(row["source"], row["file"]): place for place, row in enumerate(causes)}
    newest = {(row["source"], row["cause"]): row for row in causes}
    return sorted(
        newest.values(),
        key=lambda row: (row["file"] not in failing, -places[row["source"], row["file"]]),
    )


def _why_rows_leaked(causes: Rows) -> Iterator[Element]:
    if causes:
        yield from (
            Heading("Why rows leaked"),
            [f"{cause['file']}: {cause['detail']}" for cause in causes],
        )


def _missingness_of(report: Report, source: str) -> Iterator[Element]:
    total, *strata = (row for row in report.missingness if row["source"] == source)
    yield from (Heading(f"Missingness in {source}"), unreadable_sentence(total))
    if statuses := failures(report, source).most_common():
        rows = (
            {"status": name, "bundles": n, "meaning": advice.of_bundle_status(name)}
            for name, n in statuses
        )
        yield table_of(rows, "status", "bundles", "meaning")
    rows = (row | {"rate": f"{row['rate']:.1%}", "95% interval": _interval(row)} for row in strata)
    yield table_of(rows, "dimension", "stratum", "expected", "unreadable", "rate", "95% interval")
    yield [difference(row) for row in report.differing_strata if row["source"] == source]
    if total["unreadable"]:
        yield bounds_sentence(total)


def difference(row: Row) -> str:
    own, rest = (
        f"{row[f'{part}unreadable']:,} of {row[f'{part}expected']:,} "
        f"({percent(row[f'{part}unreadable'] / row[f'{part}expected'])})"
        for part in ("", "rest_")
    )
    p = f"p = {row['p_value']:.2g}" if row["p_value"] >= 0.001 else "p < 0.001"
    return (
        f"Readability differs by {row['dimension']}: {row['stratum']} has {own} unreadable, "
        f"against {rest} elsewhere ({p})."
    )


def bounds(total: Row, measured: float) -> tuple[float, float]:
    """Return the rate over all bundles, if the unreadable ones would all fail, or all pass."""
    low = measured * (1 - total["rate"])
    return low, min(1.0, low + total["rate"])


def bounds_sentence(total: Row) -> str:
    if total["unreadable"] == total["expected"]:
        return "No bundle is readable, so no rate can be measured on them."
    low, high = map(percent, bounds(total, 0.9))
    return (
        f"A rate of 90% on the readable bundles could be anything from {low} to {high} "
        f"over all {total['expected']:,}."
    )


def build_lines(build_id: str, edges: dict[str, str | None]) -> list[str]:
    start, end, zone = (edges[key] for key in ("start", "end", "timezone"))
    window = f"none ({zone})"
    if end:
        since = f"{_wall_clock(start)} " if start else ""
        window = f"{since}up to, not including, {_wall_clock(end)} ({zone})"
    return [f"Build   {build_id}", f"Window  {window}"]


def _wall_clock(text: str) -> str:
    local = datetime.fromisoformat(text).replace(tzinfo=None)
    return str(local.date() if local.time() == time() else local)


def _by_source(ledger: Rows) -> Rows:
    totals: dict[str, Counter[str]] = {}
    for row in ledger:
        counts = {name: row[name] for name in _COUNTS}
        totals.setdefault(row["source"], Counter()).update(counts, files=1)
    return [{"source": source, **counts} for source, counts in totals.items()]


def _set_aside_lines(report: Report) -> list[str]:
    reasons: dict[str, Counter[str]] = {}
    for row in report.ledger_reasons:
        label = f"{row['source']} {row['disposition']}"
        reasons.setdefault(label, Counter())[row["reason"]] += row["records"]
    return [f"{label}: {commonest(counts)}" for label, counts in reasons.items()]


def failures(report: Report, source: str) -> Counter[str]:
    return Counter(
        {
            row["bundle_status"]: row["bundles"]
            for row in report.bundle_counts
            if (row["source"], row["dimension"]) == (source, "all")
            and row["bundle_status"] != "readable"
        }
    )


def commonest(counts: Counter[str]) -> str:
    # "Other" would take as much room as a last single reason.
    shown = counts.most_common(_REASONS_ON_SCREEN + (len(counts) == _REASONS_ON_SCREEN + 1))
    rest = counts.total() - sum(count for _, count in shown)
    return ", ".join(f"{count:,} {name}" for name, count in [*shown, ("other", rest)] if count)


def unreadable_sentence(total: dict[str, Any]) -> str:
    return (
        f"{total['source']}: {total['unreadable']:,} of {counted(total['expected'], 'bundle')} "
        f"unreadable, {total['rate']:.1%} (95% interval {_interval(total)})"
    )


def _interval(row: dict[str, Any]) -> str:
    return f"{row['ci_low']:.1%} to {row['ci_high']:.1%}"
