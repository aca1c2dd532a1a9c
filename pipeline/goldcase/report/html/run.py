"""The page of a run, and the parts that a comparison's page shares."""

from collections.abc import Iterable, Iterator, Mapping

import htpy as h

from goldcase.core.names import counted
from goldcase.core.results import Row, Score
from goldcase.lanes.metrics import Metric
from goldcase.lanes.registry import lane_in_run
from goldcase.report import evidence, scores
from goldcase.report.calibration import calibration_sections
from goldcase.report.html import charts
from goldcase.report.html.case_list import Entry, blocks, case_list, mark
from goldcase.report.html.document import Section, document
from goldcase.report.html.parts import badge, elements, facts, grid, headline, note, text
from goldcase.report.labels import label_tables
from goldcase.report.layout import Table

Inputs = Mapping[tuple[str, str], str]  # what a case asked, by its lane and id
IN_JSON = "`--format json` has"
_COLUMNS = ("metric", "value", "cases", "95% interval", "0 to 100%")


def run_html(score: Score, inputs: Inputs) -> str:
    about = {"Run": score.run_id, "Scorer": scores.scorer_line(score), "Build": score.build_id}
    about["Cases"] = scores.cases_line(score).split(maxsplit=1)[1]
    first = first_screen(
        "passed" if score.passed else "failed",
        scores.outcome(score),
        _headline(score),
        scores.holdout_lines(score),
        evidence.of_run(score),
    )
    sections = [
        Section("warnings", "Warnings", elements([score.warnings], IN_JSON)),
        Section("metrics", "Metrics", [list(_group(score, group)) for group in score.groups]),
        Section("checks", "Contract and gates", elements(scores.checks(score), IN_JSON)),
        Section("cases", "Cases that it missed", bool(score.wrong) and _wrong(score, inputs)),
    ]
    return document(f"Run of {score.run['scorer']}", facts(about.items()), first, sections)


def _headline(score: Score) -> Iterator[str]:
    asked, errors = counted(score.run["cases"], "question"), score.contract["errors"]
    # `wrong` leaves the holdout out, so it would undercount.
    did = "was asked" if score.run["holdout_cases"] else f"missed {len(score.wrong):,} of"
    failed = f", and gave {counted(errors, 'error')}" * bool(errors)
    yield f"The scorer “{score.run['scorer']}” {did} {asked}{failed}."
    if not score.passed:
        yield f"It failed {', '.join(scores.failed_checks(score))}."


def first_screen(
    verdict: str,
    outcome: str,
    sentences: Iterable[str],
    notes: Iterable[str],
    found: evidence.Evidence,
) -> h.Node:
    return [
        headline(*sentences),
        h.p(".alerts")[
            badge(verdict, f"Checks: {outcome}"),
            [h.span[text(line)] for line in notes],
        ],
        h.div(".pair")[
            h.div(".card")[h.h2["What this evidence can show"], _claims(found.can)],
            h.div(".card")[h.h2["What it cannot show"], _claims(found.cannot)],
        ],
    ]


def _claims(claims: list[evidence.Claim]) -> h.Node:
    return h.ul[
        [h.li[subject and h.b[text(subject), ": "], text(said)] for subject, said in claims if said]
    ]


def metric_name(metric: Metric, remark: str = "") -> h.Node:
    about = [f"over {metric.over.replace('`', '')}", "lower is better" * metric.lower_is_better]
    return [metric.name, h.small["; ".join(filter(None, [*about, remark]))]]


def _group(score: Score, group: Row) -> Iterator[h.Node]:
    yield elements([scores.group_heading(group)])
    metrics = lane_in_run(score.run, group).metrics
    rows = [_metric(metrics[row["metric"]], row) for row in scores.in_group(score.metrics, group)]
    yield grid(_COLUMNS, rows, _COLUMNS[1:4])
    yield elements(calibration_sections(scores.in_group(score.calibration, group)), IN_JSON)
    yield elements(scores.slice_tables(scores.in_group(score.slices, group)), IN_JSON)
    per_label, confusion = (
        scores.in_group(rows, group) for rows in (score.per_label, score.confusion)
    )
    if score.run["holdout_cases"]:  # a rare label would give its case's gold away
        yield bool(per_label) and note(f"With the holdout in the run, only {IN_JSON} the labels.")
    else:
        title = f"{group['lane']}, {group['provenance']}"
        yield elements(label_tables(title, per_label, confusion))


def _metric(metric: Metric, row: Row) -> list[h.Node]:
    cells = scores.metric_cells(row)
    cases = cells["cases"]
    is_drawn = metric.is_from_0_to_1 and row["value"] is not None
    return [
        metric_name(metric, cells["note"]),
        cells["value"] or "n/a",
        cases if isinstance(cases, str) else f"{cases:,}",
        cells["95% interval"],
        is_drawn and charts.interval(row["value"], row["ci_low"], row["ci_high"]),
    ]


def _wrong(score: Score, inputs: Inputs) -> h.Node:
    entries = (_entry(place, row, inputs) for place, row in enumerate(score.wrong))
    rest = f"goldcase sql \"FROM scores WHERE run_id = '{score.run_id}' AND verdict = 'wrong'\""
    return [
        score.run["holdout_cases"] > 0 and note("Holdout cases are not listed."),
        case_list(entries, len(score.wrong), "the first that it missed", rest),
    ]


def _entry(place: int, row: Row, inputs: Inputs) -> Entry:
    asked = inputs.get((row["lane"], row["case_id"]), "")
    told = {"input": asked, "gold": row["gold"], "answer": row["answer"]}
    told |= {"missed": ", ".join(row["missed"]), "reason": row.get("reason")}
    table = Table(["field", "value"], [[name, value] for name, value in told.items() if value])
    marks = [mark("wrong", row["lane"])]
    return Entry(
        place, row["case_id"], asked, marks, [{"lane": row["lane"]}], list(blocks([table]))
    )
