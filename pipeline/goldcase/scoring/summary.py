"""Sum up a run from its rows of `scores` alone, so that a stored run gives the same result."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from goldcase.compile.config import Config
from goldcase.core.data_formats import plain
from goldcase.core.results import Row, Rows, Score
from goldcase.lanes.registry import lane_in_run, lane_like
from goldcase.scoring.calibration.summary import calibration_rows
from goldcase.scoring.case_scores import PROBLEMS, missed
from goldcase.scoring.gates import gate_rows
from goldcase.scoring.graders.grading import grader_failures, reasons_for
from goldcase.scoring.label_metrics import confusion_rows, label_rows
from goldcase.scoring.metrics import group_rows, metric_rows, rows_by_group
from goldcase.scoring.omissions import with_omissions
from goldcase.scoring.slices import Slicer

CONTRACT = ("errors", "nondeterministic", "forbidden_fields")


def summarise(
    config: Config,
    run: dict[str, Any],
    scores: Rows,
    warnings: list[str],
    slicer: Slicer,
    by: Sequence[str],
) -> Score:
    graders = json.loads(run["graders"])
    failures = [
        {"check": check, "lane": row["lane"], "case_id": row["case_id"], "detail": detail}
        for row in scores
        for check, detail in _failures(row, graders, run["deterministic"])
    ]
    contract = {check: sum(row["check"] == check for row in failures) for check in CONTRACT}
    gates = gate_rows(config.gates, config.lanes, run, scores, slicer)
    gates = with_omissions(gates, json.loads(run["omissions"] or "[]"))
    passed = not failures and all(gate["passed"] is not False for gate in gates)
    labelled = [row for row in scores if lane_like(row).has_tallies]
    return Score(
        run_id=run["run_id"],
        build_id=run["build_id"],
        passed=passed,
        metrics=metric_rows(run, scores),
        contract=contract,
        gates=gates,
        groups=group_rows(scores),
        failures=failures,
        wrong=[
            _wrong_row(run, graders, row)
            for row in scores
            if row["verdict"] == "wrong" and row["split"] != "holdout"
        ],
        run=plain(run | contract | {"passed": passed}),
        warnings=warnings,
        per_label=rows_by_group(labelled, label_rows),
        confusion=rows_by_group(labelled, confusion_rows),
        calibration=calibration_rows(config.graders, scores),
        held_out=json.loads(run["left_out"]).get("held_out", 0),
        slices=[
            {"by": column, "slice": name} | row
            for column in by
            for name, rows in slicer.split(column, scores).items()
            for row in metric_rows(run, rows)
        ],
    )


def _wrong_row(run: Row, graders: Rows, row: Row) -> Row:
    misses = missed(lane_in_run(run, row), row) or []
    shown = {key: row[key] for key in ("lane", "case_id", "gold", "answer")} | {"missed": misses}
    problems = (
        json.loads(row["explanation"] or "{}").get(PROBLEMS)
        if lane_like(row).explains_problems
        else None
    )
    reason = "; ".join(filter(None, [*(problems or ()), reasons_for(graders, row, misses)]))
    return shown | ({"reason": reason} if reason else {})


def _failures(row: Row, graders: Rows, deterministic: bool) -> Iterator[tuple[str, str]]:
    if row["error"]:
        yield "errors", f"{row['error']}: {row['detail']}"
    for detail in grader_failures(graders, row):
        yield "errors", detail
    if deterministic and row["differs_in"] is not None:
        yield "nondeterministic", f"a second call differed in {row['differs_in']}"
    if row["forbidden_fields"]:
        yield "forbidden_fields", ", ".join(row["forbidden_fields"])
