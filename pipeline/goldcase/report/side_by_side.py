"""The page of `score` for several scorers."""

from collections.abc import Iterator

from goldcase.core.results import Row, Score, Scores
from goldcase.report import scores
from goldcase.report.figures import figure
from goldcase.report.layout import Element, Heading, Table


def scores_page(result: Scores) -> Iterator[Element]:
    runs = result.runs
    yield [
        *(f"Scorer  {scores.scorer_line(run)}, run {run.run_id}" for run in runs),
        f"Build   {result.build_id}",
        *dict.fromkeys(map(scores.cases_line, runs)),
        *(line for run in runs for line in scores.page_line(run.page)),
        *(line for run in runs for line in scores.holdout_lines(run)),
    ]
    for group in {
        (group["lane"], group["provenance"]): group for run in runs for group in run.groups
    }.values():
        columns = {run.run["scorer"]: cells for run in runs if (cells := _cells(run, group))}
        metrics = dict.fromkeys(metric for cells in columns.values() for metric in cells)
        rows = [
            [metric, *(cells.get(metric, "n/a") for cells in columns.values())]
            for metric in metrics
        ]
        yield from (scores.group_heading(group), Table(["metric", *columns], rows))
        yield [*scores.caveats(group), *scores.opinion_caveats(runs[0], group)]
    for run in runs:
        if run.slices:
            yield Heading(f"Slices of {run.run['scorer']}")
        for group in run.groups:
            yield from scores.slice_tables(scores.in_group(run.slices, group))
        yield from scores.checks(run)
    failed = [
        f"{run.run['scorer']} ({', '.join(scores.failed_checks(run))})"
        for run in runs
        if not run.passed
    ]
    yield Heading(f"Failed: {', '.join(failed)}." if failed else "Passed.")
    yield f"`goldcase compare {runs[0].run_id} {runs[-1].run_id}` tests a difference, at no cost."


def _cells(run: Score, group: Row) -> dict[str, str]:
    return {
        row["metric"]: figure(row["kind"], row["value"], row["numerator"], row["denominator"])
        for row in scores.in_group(run.metrics, group)
    }
