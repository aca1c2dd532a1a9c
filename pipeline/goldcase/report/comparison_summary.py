"""A comparison as Markdown for a pull request: the verdict on one screen, with the rest folded."""

import json
from collections.abc import Iterator

from goldcase.core.names import counted
from goldcase.core.results import Comparison, Row
from goldcase.report import comparison
from goldcase.report.figures import cut
from goldcase.report.layout import Element, Fold, Heading, table_of
from goldcase_schemas.vocabulary import SYNTHETIC

_METRICS_SHOWN, _CASES_SHOWN, _SLICES_SHOWN = 6, 3, 3
_SURE = ("worse", "further", "better", "closer")


def comparison_summary(result: Comparison) -> Iterator[Element | Fold]:
    yield Heading(f"{_verdict(result)} {comparison.outcome(result)}")
    before, after = (side.run["scorer"] for side in (result.before, result.after))
    unpaired = sum(result.left_out.values()) + sum(
        json.loads(result.after.run["left_out"]).values()
    )
    yield (
        f"From {before} to {after}, {len(result.changed):,} of "
        f"{counted(result.paired, 'paired case')} changed. "
        f"Left out: {counted(unpaired, 'case')}."
    )
    if rows := _leading_metrics(result):
        yield table_of(
            rows, "lane", "metric", "before", "after", "delta", "95% interval", "verdict"
        )
    has_synthetic = any(group["provenance"] in SYNTHETIC for group in result.groups)
    yield [
        *comparison.unfair_baseline(result),
        *comparison.slice_sentences(result)[:_SLICES_SHOWN],
        *filter(None, [comparison.evidence_needed(result.metrics)]),
        *["Synthetic cases show no accuracy or lift in production."] * has_synthetic,
    ]
    if cases := [case for case in result.changed if case["split"] != "holdout"][:_CASES_SHOWN]:
        yield table_of(map(_case_cells, cases), "change", "input", "gold", "before", "after")
    yield Fold("Every metric, changed case and check", list(comparison.comparison_page(result)))


def _verdict(result: Comparison) -> str:
    verdicts = {row["verdict"] for row in result.metrics}
    if sure := [word for word in _SURE if word in verdicts]:
        return f"{sure[0].capitalize()}." if len(sure) == 1 else f"Mixed: {' and '.join(sure)}."
    return "Inconclusive." if "inconclusive" in verdicts else "No change."


def _leading_metrics(result: Comparison) -> list[Row]:
    """Return each lane's main metric and those with a verdict, with the worse ones first."""
    lanes = comparison.lanes_of(result)
    main = {name: lane.main_metric.name for name, lane in lanes.items() if lane.main_metric}
    rows = [
        row
        for row in comparison.measured(result.metrics)
        if row["verdict"] in _SURE or row["metric"] == main.get(row["lane"])
    ]
    rows.sort(key=lambda row: row["verdict"] not in _SURE[:2])
    return [
        comparison.metric_cells(row)
        | {"95% interval": comparison.interval_text(row)}
        | {"lane": row["lane"] + f", {row['provenance']}" * (row["provenance"] != "real")}
        for row in rows[:_METRICS_SHOWN]
    ]


def _case_cells(case: Row) -> Row:
    sides = {
        side: cut(case[side]["answer"] or case[side]["detail"], 40) for side in ("before", "after")
    }
    return sides | {
        "change": case["change"],
        "input": cut(" ".join((case["input"] or case["case_id"]).split()), 80),
        "gold": cut(case["gold"], 40),
    }
