"""The page of `compare`."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from goldcase.core.names import counted, quote, spelt
from goldcase.core.results import Comparison, Row, Rows, by
from goldcase.core.statistics import ALPHA
from goldcase.lanes.base import Lane
from goldcase.lanes.metrics import STABILITY
from goldcase.lanes.registry import lane_in_comparison
from goldcase.report import scores
from goldcase.report.calibration import calibration_sections
from goldcase.report.figures import cut, figure, number, p_text
from goldcase.report.layout import Element, Heading, table_of
from goldcase.report.scores import CASES_SHOWN

_COLUMNS = (
    "metric",
    "before",
    "after",
    "delta",
    "better",
    "worse",
    "unchanged",
    "p",
    "p adj.",
    "verdict",
)
_FEWEST_FOR_A_VERDICT = 6  # 2 / 2**6 is the first such p under 0.05
_LEFT_OUT = {
    "only_before": "only before",
    "only_after": "only after",
    "case_changed": "whose input or gold changed",
}


class Conclusion(NamedTuple):
    sentence: str
    is_shown: bool = True  # by the evidence; else it says what the evidence leaves open


def comparison_page(result: Comparison) -> Iterator[Element]:
    yield [*heading_lines(result), *scores.page_line(result.page)]
    yield [*unfair_baseline(result), *holdout_lines(result)]
    for group in result.groups:
        yield from group_section(result, group)
    if result.worse_slices:
        yield from (
            Heading("Slices that got worse while the total did not"),
            slice_sentences(result),
        )
    if result.changed:
        yield Heading(f"Changed: {counted(len(result.changed), 'case')}")
        for case in result.changed[:CASES_SHOWN]:
            yield from _changed_case(lanes_of(result)[case["lane"]], case)
        yield scores.more(result.changed, CASES_SHOWN)
    yield from checks(result)
    yield Heading(outcome(result))


def lanes_of(result: Comparison) -> dict[str, Lane[Any]]:
    runs = result.before.run, result.after.run
    return {group["lane"]: lane_in_comparison(*runs, group) for group in result.groups}


def heading_lines(result: Comparison) -> list[str]:
    before, after = result.before, result.after
    left_out = [f"{n:,} {_LEFT_OUT[why]}" for why, n in result.left_out.items() if n]
    return [
        f"Before  {scores.scorer_line(before)}, run {before.run_id}",
        f"After   {scores.scorer_line(after)}, run {after.run_id}",
        f"Paired  {counted(result.paired, 'case')}; left out: {', '.join(left_out) or 'none'}",
        *([scores.cases_line(after)] if any(json.loads(after.run["left_out"]).values()) else []),
        *_changed_params(before.run, after.run),
    ]


def unfair_baseline(result: Comparison) -> list[str]:
    """Return a warning if the baseline had errors, each of which counts as a gain."""
    if not (errors := result.before.contract["errors"]):
        return []
    share = f"{errors:,} of {counted(result.before.run['cases'], 'case')}"
    return [f"The baseline gave an error on {share}, which can pass for a gain."]


def holdout_lines(result: Comparison) -> list[str]:
    sides = (result.before, result.after)
    return list(dict.fromkeys(line for side in sides for line in scores.holdout_lines(side)))


def checks(result: Comparison) -> Iterator[Element]:
    if (before := result.before).failures:
        yield Heading(f"Contract of {before.run['scorer']}")
        failures = ", ".join(f"{check} {n:,}" for check, n in before.contract.items() if n)
        yield f"It failed ({failures}), which can flatter the other side."
    yield from scores.checks(result.after)
    if result.regressions:
        yield Heading("Regressions")
        yield table_of(result.regressions, "lane", "provenance", "metric", "detail")
    if result.inconclusive:
        yield Heading("Inconclusive drops")
        yield table_of(result.inconclusive, "lane", "provenance", "metric", "detail")
    if result.unmatched:
        yield Heading("Not compared")
        yield table_of(result.unmatched, "lane", "detail")
        yield list(dict.fromkeys(row["fix"] for row in result.unmatched))


def outcome(result: Comparison) -> str:
    """Return the last line, which is a bare "Passed." only if nothing dropped or was left out."""
    failed = [*scores.failed_checks(result.after)]
    if result.regressions and result.fail_on_regression:
        what = "regression" if result.tolerance is None else "metric"
        beyond = " not shown to be within the tolerance" * (result.tolerance is not None)
        failed.append(counted(len(result.regressions), what) + beyond)
    if result.unmatched and result.fail_on_regression:
        failed.append(f"{unmatched_summary(result)} not compared")
    if failed:
        return f"Failed: {', '.join(failed)}."
    scope = f" on the {counted(result.paired, 'paired case')}" * any(result.left_out.values())
    if result.tolerance is not None:
        scope += f" within a tolerance of {result.tolerance:g}"
    caveats = []
    if result.regressions:
        caveats.append("only --fail-on-regression fails on regressions")
    if result.inconclusive:
        names = ", ".join(dict.fromkeys(row["metric"] for row in result.inconclusive))
        caveats.append(f"{names} got worse, and the drop is inconclusive")
    if result.worse_slices:
        slices = dict.fromkeys(
            f"{row['by']} is {quote(row['slice'], 40)}" for row in result.worse_slices
        )
        caveats.append(f"it got worse where {', and where '.join(slices)}")
    if result.unmatched:
        caveats.append(f"the comparison left out {unmatched_summary(result)}")
    return f"Passed{scope}{', but ' * bool(caveats)}{'; '.join(caveats)}."


def unmatched_summary(result: Comparison) -> str:
    """Count the baseline's cases and gates that have no counterpart."""
    counts = {
        "case": sum(row["cases"] for row in result.unmatched),
        "gate": sum(row["gate"] is not None for row in result.unmatched),
    }
    return " and ".join(counted(n, noun) for noun, n in counts.items() if n) + " of the baseline"


def moved_measurements(lane: Lane[Any], rows: Rows) -> list[str]:
    """Describe each figure that can move while every case's answer is as good as before."""
    metrics = lane.metrics
    return [
        f"{row['metric']} went from {number(row['before'])} to {number(row['after'])}"
        for row in rows
        if (metric := metrics[row["metric"]]).is_measurement
        or metric.is_neutral
        or metric is STABILITY
        if row["verdict"] not in ("unchanged", "not_measured")
    ]


def group_section(result: Comparison, group: Row) -> Iterator[Element]:
    lane, rows = lanes_of(result)[group["lane"]], scores.in_group(result.metrics, group)
    yield scores.group_heading(group)
    if shown := measured(rows):
        table = table_of(map(metric_cells, shown), *_COLUMNS)
        yield replace(table, header=list(map(lane.word_for, _COLUMNS)))
    yield [
        *not_measured(rows),
        *(finding.sentence for finding in findings(lane, rows)),
        *scores.caveats(group),
        *scores.opinion_caveats(result.after, group),
    ]

    yield from calibration_sections(scores.in_group(result.calibration, group), is_change=True)
    for column, rows in by(measured(scores.in_group(result.slices, group)), "by").items():
        yield Heading(f"{group['lane']}, {group['provenance']}, by {column}")
        yield table_of(
            ({**metric_cells(row), "slice": cut(row["slice"], 40)} for row in rows),
            "slice",
            *_COLUMNS,
        )


def slice_sentences(result: Comparison) -> list[str]:
    """Return a sentence for each slice that got worse while the total did not."""
    first: dict[tuple[str, ...], Row] = {}
    for row in result.worse_slices:
        first.setdefault(
            (row["lane"], row["provenance"], row["by"], row["slice"]), metric_cells(row)
        )
    return [
        f"Where {row['by']} is {quote(row['slice'], 40)}, {row['metric']} in {row['lane']} "
        f"went from {row['before']} to {row['after']} (p adj. {row['p adj.']})."
        for row in first.values()
    ]


def change_text(row: Row, change: float | None, signed: bool = True) -> str:
    """Return a change of a row's metric, in points if it is a rate."""
    if change and row["kind"] == "rate":
        return f"{change * 100:{'+' * signed}.1f} pp"
    return number(change, signed=signed)


def interval_text(row: Row) -> str:
    return (
        ""
        if row["ci_low"] is None
        else " to ".join(change_text(row, row[end]) for end in ("ci_low", "ci_high"))
    )


def evidence_needed(rows: Rows) -> str | None:
    """Return what it would take to settle the first inconclusive metric."""
    row = next(
        (row for row in rows if row["verdict"] == "inconclusive" and row["cases_needed"]), None
    )
    if row is None:
        return None
    needed = (
        f"It would take about {counted(row['cases_needed'], 'case')} to confirm "
        f"this change in {row['metric']}"
    )
    if row["detectable"] is None:
        return f"{needed}."
    return (
        f"{needed}; these would find one of "
        f"{change_text(row, row['detectable'], signed=False)} four times in five."
    )


def measured(rows: Rows) -> Rows:
    return [row for row in rows if (row["before"], row["after"]) != (None, None)]


def not_measured(rows: Rows) -> list[str]:
    shown = measured(rows)
    names = ", ".join(row["metric"] for row in rows if row not in shown)
    return [f"Not measured: {names}."] if names else []


def metric_cells(row: Row) -> Row:
    delta, kind = row["delta"], row["kind"]
    sides = {
        side: figure(kind, row[side], row[f"{side}_numerator"], row[f"{side}_denominator"])
        for side in ("before", "after")
    }
    shown = change_text(row, delta)
    verdict = "about the same" if row["verdict"] == "about_the_same" else row["verdict"]
    p_values = {"p": p_text(row["p_value"]), "p adj.": p_text(row["p_adjusted"])}
    return row | sides | p_values | {"delta": shown, "verdict": verdict}


def _changed_params(before: Row, after: Row) -> Iterator[str]:
    old, new = (json.loads(run["params"]) for run in (before, after))
    changes = [
        f"{name} from {spelt(old.get(name))} to {spelt(new[name])}"
        for name in new
        if old.get(name) != new[name]
    ]
    if changes and before["scorer"] == after["scorer"]:
        yield f"Change  {', '.join(changes)}"


def findings(lane: Lane[Any], rows: Rows) -> Iterator[Conclusion]:
    own = lane.conclusions(measured(rows))
    yield from _verdicts(measured(rows)) if own is None else map(Conclusion._make, own)
    if moved := moved_measurements(lane, rows):
        yield Conclusion(f"On these cases, {', '.join(moved)}.")


def _verdicts(rows: Rows) -> Iterator[Conclusion]:
    def having(verdict: str) -> str:
        return ", ".join(row["metric"] for row in rows if row["verdict"] == verdict)

    for verdict in ("better", "worse"):
        if names := having(verdict):
            yield Conclusion(
                f"{verdict.capitalize()} on these cases, beyond chance (p adj. < 0.05): {names}."
            )
    if having("inconclusive"):
        doubt = "Inconclusive: the figure moved on these cases, but chance could explain that."
        yield Conclusion(doubt, is_shown=False)
        if needed := evidence_needed(rows):
            yield Conclusion(needed, is_shown=False)
        if all(
            row["families_better"] + row["families_worse"] < _FEWEST_FOR_A_VERDICT for row in rows
        ):
            need = (
                f"It takes {_FEWEST_FOR_A_VERDICT} independent changes one way to reach p < 0.05"
                " in a metric."
            )
            yield Conclusion(need, is_shown=False)
        elif any(
            row["verdict"] == "inconclusive" and row["p_value"] < ALPHA <= row["p_adjusted"]
            for row in rows
        ):
            yield Conclusion("A verdict goes by p adj., which allows for several metrics.", False)
    elif {row["verdict"] for row in rows} == {"unchanged"}:
        yield Conclusion("No case changed.")


def _changed_case(lane: Lane[Any], case: Row) -> Iterator[Element]:
    gold = f" Gold: {cut(case['gold'], 100)}" if case["gold"] else ""
    change = case["change"]
    if case["ndcg_change"] is not None:
        change = f"{lane.word_for(change)}, nDCG {number(case['ndcg_change'], signed=True)}"
    yield f"{case['case_id']} ({case['lane']}) is {change}.{gold}"
    if case["split"] == "holdout":  # the better side's answer would be its gold
        return
    yield [f"  input   {cut(case['input'], 160)}"] if case.get("input") else []
    yield [
        f"  {name:<6}  {cut(side['answer'] or side['detail'], 60)}  "
        f"{'(its repeats differ)  ' * side['repeats_differ']}"
        f"{cut(side['explanation'], 160)}".rstrip()
        for name, side in (("before", case["before"]), ("after", case["after"]))
    ]
