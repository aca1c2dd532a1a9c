"""The pages of `score`, and the parts that `compare` shares."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from goldcase.core.data_formats import as_json
from goldcase.core.names import counted
from goldcase.core.results import Plan, Row, Rows, Score, by
from goldcase.lanes.registry import CALIBRATED, lane_in_run, lane_like
from goldcase.report.calibration import calibration_sections
from goldcase.report.figures import cut, figure, number, percent
from goldcase.report.labels import label_tables
from goldcase.report.layout import Element, Heading, Table, as_markdown, table_of
from goldcase_schemas.vocabulary import SYNTHETIC

CASES_SHOWN = 20
_FAILURES_SHOWN = 10


def run_files(score: Score) -> dict[str, str]:
    page = "# Run\n\n" + as_markdown(score_page(score))
    return {"summary.md": page, "results.json": as_json(asdict(score))}


def score_page(score: Score) -> Iterator[Element]:
    yield [f"Run     {score.run_id}", f"Scorer  {scorer_line(score)}", f"Build   {score.build_id}"]
    yield [cases_line(score), *page_line(score.page)]
    yield list(holdout_lines(score))
    for group in score.groups:
        yield group_heading(group)
        rows = map(metric_cells, in_group(score.metrics, group))
        yield table_of(rows, "metric", "value", "cases", "95% interval", "note")
        yield [*caveats(group), *opinion_caveats(score, group)]
        yield from calibration_sections(in_group(score.calibration, group))
        yield from slice_tables(in_group(score.slices, group))
        per_label, confusion = (
            in_group(rows, group) for rows in (score.per_label, score.confusion)
        )
        yield from label_tables(f"{group['lane']}, {group['provenance']}", per_label, confusion)
    if score.wrong:
        yield from _wrong_cases(score)
        yield more(score.wrong, CASES_SHOWN)
    yield from checks(score)
    yield Heading(outcome(score))


def _wrong_cases(score: Score) -> Iterator[Element]:
    headings = {group["lane"]: lane_like(group).wrong_heading for group in score.groups}
    own, *others = {headings[row["lane"]] for row in score.wrong}
    own = None if others else own
    yield Heading(f"{own or 'Wrong'}: {counted(len(score.wrong), 'case')}")
    shown = [
        row
        | {key: cut(row[key], 50) for key in ("gold", "answer")}
        | {"reason": cut(row.get("reason"), 120)}
        | {"missed": ", ".join(row["missed"])}
        for row in score.wrong[:CASES_SHOWN]
    ]
    reason = ["reason"] * any(row["reason"] for row in shown)
    yield table_of(shown, "lane", "case_id", *["missed"] * (not own), "gold", "answer", *reason)


def outcome(score: Score) -> str:
    return "Passed." if score.passed else f"Failed: {', '.join(failed_checks(score))}."


def cases_line(score: Score) -> str:
    """Return how many cases were scored, and how many were left out for each reason."""
    counts = json.loads(score.run["left_out"]) | {"expired": score.run["expired"]}
    left_out = ", ".join(
        f"{count:,} {why.replace('_', ' ')}" for why, count in counts.items() if count
    )
    is_known = len(counts) > 1  # an older run did not record it
    return f"Cases   {score.run['cases']:,} scored" + f"; left out: {left_out or 'none'}" * is_known


def slice_tables(slices: Rows) -> Iterator[Element]:
    """Yield a table for each column of --by, with a row for each slice."""
    for column, rows in by(slices, "by").items():
        metrics = list(dict.fromkeys(row["metric"] for row in rows if row["value"] is not None))
        cells = {
            (row["slice"], row["metric"]): figure(
                row["kind"], row["value"], row["numerator"], row["denominator"]
            )
            for row in rows
        }
        lines = [
            [cut(name, 40), *(cells.get((name, metric), "n/a") for metric in metrics)]
            for name in by(rows, "slice")
        ]
        yield from (
            Heading(f"{rows[0]['lane']}, {rows[0]['provenance']}, by {column}"),
            Table([column, *metrics], lines),
        )


def page_line(page: str | None) -> list[str]:
    return [f"Page    {page}"] if page else []


def plan_page(plan: Plan) -> Iterator[Element]:
    if plan.calls:
        yield table_of(plan.calls, "scorer", "runner", "lane", "cases", "repeats", "calls")
    calls = counted(sum(row["calls"] for row in plan.calls), "call")
    yield f"This would make {calls} on build {plan.build_id}. Nothing was run or stored."


def scorer_line(score: Score) -> str:
    run = score.run
    parts = [run["scorer"], f"source {run['source_sha256'][:12]}"]
    if run["revision"]:
        parts.append(f"revision {run['revision'][:7]}{' with changes' if run['dirty'] else ''}")
    if run["profile"]:
        parts.append(f"profile {run['profile']}")
    if run["k"]:
        parts.append(f"k {run['k']}")
    if run["corpus_sha256"]:
        parts.append(f"corpus {run['corpus_sha256'][:12]}")
    if run["judge"]:
        parts.append(f"judge {run['judge']}")
    if reused := sum(grader.get("reused", 0) for grader in json.loads(run["graders"])):
        parts.append(f"{counted(reused, 'grade')} reused")
    if run["regraded_from"]:
        parts.append(f"predictions of run {run['regraded_from']}")
    if run["params"] != "{}":
        parts.append(f"params {cut(run['params'], 100)}")
    return ", ".join(parts)


def holdout_lines(score: Score) -> Iterator[str]:
    if use := score.run["holdout_use"]:
        cases = counted(score.run["holdout_cases"], "holdout case")
        yield f"{score.run['scorer']} was scored on {cases}: use number {use} of the holdout."
    if score.held_out:
        yield f"Not scored without --split: {counted(score.held_out, 'holdout case')}."


def group_heading(group: Row) -> Heading:
    families = "" if group["families"] == group["cases"] else f" in {group['families']:,} families"
    cases = counted(group["cases"], "case") + families
    return Heading(f"{group['lane']}, {group['provenance']}: {cases}")


def in_group(rows: Rows, group: Row) -> Rows:
    return [row for row in rows if all(row[key] == group[key] for key in ("lane", "provenance"))]


def caveats(group: Row) -> Iterator[str]:
    yield from lane_like(group).caveats
    if group.get("targeted"):
        share = f"{group['targeted']:,} of {group['cases']:,}"
        yield f"These are no fair sample of traffic: {share} were picked on purpose."
    if group["provenance"] == "mined":
        yield "Mined gold is what was changed in the end, which is not all that was worth reading."
    if group["provenance"] in SYNTHETIC:
        yield "Synthetic cases are a diagnostic: they show no accuracy or lift in production."
    if group["provenance"] == "weak":
        yield "Weak cases never gate."
    elif group["shadow"]:
        share = f"{group['shadow']:,} of {group['cases']:,}"
        yield f"Shadow cases, whose gold is not yet trusted: {share}."


def opinion_caveats(score: Score, group: Row) -> Iterator[str]:
    rated = {row["grader"] for row in in_group(score.calibration, group) if row["ratings"]}
    for name, metric in lane_in_run(score.run, group).metrics.items():
        if name in rated:
            yield f"{name} is the judge's own figure, which is uncalibrated."
        elif metric.is_opinion:
            yield f"{name} is a judge's opinion, which was not checked against people's."


def more(rows: Rows, shown: int) -> list[str]:
    return [f"And {len(rows) - shown:,} more, in --format json."] if len(rows) > shown else []


def determinism_was_checked(score: Score) -> bool:
    return bool(score.run["deterministic"] and score.run["repeats"] > 1)


def checks(score: Score) -> Iterator[Element]:
    run, contract = score.run, score.contract
    yield Heading(f"Contract of {run['scorer']}")
    repeated = (
        f"{contract['nondeterministic']:,} nondeterministic"
        if determinism_was_checked(score)
        else "determinism not checked"
    )
    yield (
        f"{counted(run['cases'], 'case')}: {counted(contract['errors'], 'error')}, {repeated}, "
        f"{contract['forbidden_fields']:,} with forbidden fields"
    )
    if score.failures:
        yield table_of(score.failures[:_FAILURES_SHOWN], "check", "lane", "case_id", "detail")
        yield more(score.failures, _FAILURES_SHOWN)
    yield list(_advice(score))
    for gate in dict.fromkeys(row["gate"] for row in score.gates):
        yield from _gate([row for row in score.gates if row["gate"] == gate])


def failed_checks(score: Score) -> Iterator[str]:
    if score.failures:
        yield "the contract"
    yield from dict.fromkeys(f"gate {row['gate']}" for row in score.gates if row["passed"] is False)


def gate_title(row: Row) -> str:
    where = (
        f"{column} = {' or '.join(map(str, values))}"
        for column, values in row.get("where", {}).items()
    )
    about = ", ".join(filter(None, (row["lane"], row["source"], row["provenance"], *where)))
    return f"{'Diagnostic gate' if row['diagnostic'] else 'Gate'} {row['gate']} ({about})"


def gate_limit(row: Row) -> str:
    return f"{'at least' if row['bound'] == 'min' else 'at most'} {row['limit']:g}"


def gate_value(row: Row) -> str:
    """Return a gate's value, with enough digits to show why it failed."""
    value = row["value"]
    return "n/a" if value is None else f"{value:.4g}" if row["passed"] else f"{value:.8g}"


def gate_interval(row: Row) -> str:
    """Return the 95% interval of a gate's value in the limit's unit, or "" if it has none."""
    return "" if row["ci_low"] is None else f"{number(row['ci_low'])} to {number(row['ci_high'])}"


def _gate(rows: Rows) -> Iterator[Element]:
    first = rows[0]
    if not (rows := [row for row in rows if row["passed"] is not None]):
        yield Heading(f"{gate_title(first)} was not applied: {first['detail']}.")
        return
    yield Heading(gate_title(first))
    cells = (
        {
            "metric": row["metric"],
            "value": gate_value(row),
            "95% interval": gate_interval(row),
            "limit": gate_limit(row),
            "result": ": ".join(filter(None, ("pass" if row["passed"] else "FAIL", row["detail"]))),
        }
        for row in rows
    )
    interval = ["95% interval"] * any(map(gate_interval, rows))
    yield table_of(cells, "metric", "value", *interval, "limit", "result")


def _advice(score: Score) -> Iterator[str]:
    table = f"[scorers.{score.run['scorer']}]"
    details = [row["detail"] for row in score.failures]
    if any(detail.startswith("timeout:") for detail in details):
        yield f"If it is only slow, raise  timeout  in {table}. A command's answer is one line."
    lacks_lines = any("has no line for" in detail for detail in details)
    if lacks_lines or any(detail.startswith("absent: the prediction") for detail in details):
        yield f"If it does not answer in every lane, list its  lanes  in {table}."
    if lacks_lines:
        yield "If the results are of an export, it left these cases behind; its warnings say why."
    if score.contract["nondeterministic"]:
        yield f"If it is meant to vary, set  deterministic = false  in {table}."
    if score.contract["forbidden_fields"]:
        yield "Their values were not stored. [scoring] allowed_fields lets a key through."
    if noise := score.run["noise_lines"]:
        log = (
            "" if score.run["runner"] == "predictions" else f": see runs/{score.run_id}/scorer.log"
        )
        yield f"It gave {counted(noise, 'line')} besides its answers{log}"


def metric_cells(row: Row) -> Row:
    value, kind = row["value"], row["kind"]
    shown = percent if kind == "rate" else number
    cells = {"metric": row["metric"], "value": "" if value is None else shown(value)}
    if value is None:
        note = "not reported" if row["unreported"] else "no such case"
        note = (
            f"lacks {row['unreported']:,} of its ratings"
            if row["metric"].endswith(CALIBRATED)
            else note
        )
        return cells | {"cases": "", "95% interval": "", "note": note}
    is_rate, has_interval = kind == "rate", row["ci_low"] is not None
    return cells | {
        "cases": figure(kind, value, row["numerator"], row["denominator"])
        if is_rate
        else row["denominator"],
        "95% interval": f"{shown(row['ci_low'])} to {shown(row['ci_high'])}"
        if has_interval
        else "",
        "note": f"no value for {row['unreported']:,}" if row["unreported"] else "",
    }
