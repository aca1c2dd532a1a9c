"""Compare two runs slice by slice, and find the slices that got worse while the total did not."""

from collections.abc import Sequence
from typing import Any

from goldcase.core.results import Rows
from goldcase.lanes.base import Lane
from goldcase.lanes.metrics import Metric
from goldcase.scoring.paired import compare_metric, give_verdicts
from goldcase.scoring.slices import Slicer

_FEWEST_CASES = 6  # fewer cannot differ beyond chance


def compare_slices(
    slicer: Slicer, columns: Sequence[str], metrics: Sequence[Metric], before: Rows, after: Rows
) -> Rows:
    """Return a row for each slice and metric of one lane and provenance. p is adjusted over all."""
    earlier = {row["case_id"]: row for row in before}
    tables = {
        (column, name): [
            compare_metric(metric, [earlier[row["case_id"]] for row in rows], rows)
            for metric in metrics
        ]
        for column in columns
        for name, rows in slicer.split(column, after).items()
    }
    give_verdicts(list(tables.values()))
    return [
        {"by": column, "slice": name} | paired.row
        for (column, name), table in tables.items()
        for paired in table
    ]


def worse_slices(slices: Rows, totals: Rows) -> Rows:
    """Return the slices' rows that are worse beyond chance, where the total is not."""
    shown_worse = {row["metric"] for row in totals if row["verdict"] == "worse"}
    return [row for row in slices if row["verdict"] == "worse" and row["metric"] not in shown_worse]


def unasked_slices(slicer: Slicer, lane: Lane[Any], before: Rows, after: Rows) -> Rows:
    """Return the slices of the lane's main metric, by each column that has only a few values."""
    if not lane.main_metric or len(after) < 2 * _FEWEST_CASES:
        return []
    columns = [column for column in slicer.likely_columns if len(slicer.split(column, after)) > 1]
    return compare_slices(slicer, columns, [lane.main_metric], before, after)
