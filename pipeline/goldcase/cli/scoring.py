"""The commands that use gold: score and compare."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from goldcase import Comparison, ConfigError, Plan, RunError, Scores, Workspace
from goldcase.cli.output import Format, show, warn
from goldcase.cli.shared import (
    BuildOption,
    Dry,
    FormatOption,
    Jobs,
    Lanes,
    Params,
    Resume,
    Scheduler,
    Timeout,
    params_of,
    resumable_progress,
    sweep_of,
    workspace_of,
)
from goldcase.core.names import quote
from goldcase.core.results import Rows, Score
from goldcase.workspace import ScoreKeywords

commands = typer.Typer()

Split = Annotated[
    str | None,
    typer.Option(metavar="dev|holdout|all", help="Default: everything but the holdout."),
]
Repeat = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="Calls a case. Default 2, which is also the least that checks determinism.",
    ),
]


Judge = Annotated[
    str | None, typer.Option(metavar="NAME", help="A scorer that grades the reasons, in sets.")
]
ProfileName = Annotated[
    str | None, typer.Option(metavar="NAME", help="Start from this profile, not the active one.")
]
By = Annotated[
    list[str] | None,
    typer.Option(
        "--by", metavar="COLUMN", help="Also report each slice of this column; repeatable."
    ),
]


Junit = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write the checks as JUnit XML.")
]

_GROUP = ("lane", "provenance", "metric")
_SCORE_COLUMNS = (*_GROUP, "value", "numerator", "denominator", "ci_low", "ci_high")
_COMPARE_COLUMNS = (
    *_GROUP,
    *"before after delta better worse unchanged p_value verdict p_adjusted ci_low ci_high".split(),
    "detectable",
    "cases_needed",
)


@commands.command()
def score(
    context: typer.Context,
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME...",
            help="Scorers of goldcase.toml, snapshot, or a stored run to grade again.",
        ),
    ],
    sweep: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=A,B", help="Make a run for each value of a param; repeatable."),
    ] = None,
    lane: Lanes = None,
    by: By = None,
    split: Split = None,
    repeat: Repeat = None,
    param: Params = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    judge: Judge = None,
    profile: ProfileName = None,
    dry: Dry = False,
    resume: Resume = False,
    junit: Junit = None,
    build: BuildOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Score the published build's ready cases, and store a run for each scorer.

    Exits with 1 if a scorer breaks its contract or a gate fails.

    Example:  goldcase score after --lane ranking --jobs 4
    """
    # These import the lanes, which no other command should wait for.
    from goldcase.report.scores import score_page
    from goldcase.report.side_by_side import scores_page

    workspace = workspace_of(context)
    options = _options(context)
    options["sweep"] = sweep_of(sweep)
    if dry:
        return _show_plan(workspace.plan(*names, **options), form)
    _clear(junit, workspace)
    with resumable_progress() as progress:
        result = workspace.score_many(*names, progress=progress, **options)
    warn(result.warnings)
    if len(result.runs) == 1:
        only = replace(result.runs[0], warnings=result.warnings)
        show(only, score_page(only), _with_slices(_SCORE_COLUMNS, only), form)
    else:
        rows = [run.run | row for run in result.runs for row in run.metrics]
        show(result, scores_page(result), (("scorer", *_SCORE_COLUMNS), rows), form)
    return _finish(result, junit, form)


@commands.command()
def compare(
    context: typer.Context,
    before: Annotated[
        str, typer.Argument(help="A scorer, NAME@REVISION, or the id of a stored run.")
    ],
    after: Annotated[
        str | None,
        typer.Argument(help="The same, for the side on trial. Default: BEFORE with --param."),
    ] = None,
    fail_on_regression: Annotated[
        bool,
        typer.Option(
            "--fail-on-regression",
            help="Exit with 1 if a metric got worse, or AFTER lacks a case or gate of BEFORE.",
        ),
    ] = False,
    tolerance: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            help="Fail unless a drop larger than this, such as 0.02, is ruled out. "
            "Implies --fail-on-regression.",
        ),
    ] = None,
    lane: Lanes = None,
    by: By = None,
    split: Split = None,
    repeat: Repeat = None,
    param: Params = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    judge: Judge = None,
    profile: ProfileName = None,
    dry: Dry = False,
    resume: Resume = False,
    junit: Junit = None,
    build: BuildOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Compare two scorers or stored runs, case by case.

    Exits with 1 if AFTER breaks its contract or fails a gate. Options apply to both sides.
    With one scorer, --param and --profile are a draft to try against its active profile.

    Example:  goldcase compare before after --fail-on-regression
    """
    from goldcase.report.comparison import comparison_page
    from goldcase.report.comparison_summary import comparison_summary

    workspace = workspace_of(context)
    options = _options(context)
    if dry:
        names = [before] if after is None else [before, after]
        return _show_plan(workspace.plan(*names, draft=after is None, **options), form)
    options |= {"fail_on_regression": fail_on_regression, "tolerance": tolerance}
    _clear(junit, workspace)
    with resumable_progress() as progress:
        result = workspace.compare(before, after, progress=progress, **options)
    warn(result.warnings)
    page = comparison_summary(result) if form is Format.MD else comparison_page(result)
    show(result, page, _with_slices(_COMPARE_COLUMNS, result), form)
    return _finish(result, junit, form)


def _options(context: typer.Context) -> dict[str, Any]:
    """Return the options that `score` and `compare` share, as keywords of the API."""
    shared = {"build", *ScoreKeywords.__annotations__} - {"params"}
    return {name: context.params[name] for name in shared} | {
        "params": params_of(context.params["param"])
    }


def _with_slices(columns: Sequence[str], result: Score | Comparison) -> tuple[Sequence[str], Rows]:
    """Return the table for CSV. With --by, the totals come first, with no `by` or `slice`."""
    if not result.slices:
        return columns, result.metrics
    return (*columns, "by", "slice"), [
        *(row | {"by": None, "slice": None} for row in result.metrics),
        *result.slices,
    ]


def _show_plan(plan: Plan, form: Format) -> None:
    from goldcase.report.scores import plan_page

    warn(plan.warnings)
    columns = ("scorer", "runner", "lane", "cases", "repeats", "calls")
    show(plan, plan_page(plan), (columns, plan.calls), form)


def _clear(junit: Path | None, workspace: Workspace) -> None:
    """Find a bad path before paying for the run, and let no old report pass for this one's."""
    if junit and junit.resolve().is_relative_to((workspace.path / "raw").resolve()):
        raise ConfigError("--junit: goldcase never writes to raw/", "Try  reports/junit.xml")
    if junit:
        _write_junit(junit, "")
        if junit.is_file() and not junit.is_symlink():
            junit.unlink()


def _finish(result: Scores | Comparison, junit: Path | None, form: Format) -> None:
    from goldcase.report.comparison import outcome

    if form is Format.CSV and not result.passed:
        warn(["a check failed, which CSV does not show; the other formats say which and why"])
    elif form is Format.CSV and isinstance(result, Comparison) and result.inconclusive:
        warn([outcome(result)])
    if junit:
        from goldcase.report.junit import as_junit  # no other command should wait for XML

        _write_junit(junit, as_junit(result))
    raise typer.Exit(0 if result.passed else 1)


def _write_junit(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        cause = f"cannot write {quote(path, 200)}: {error.strerror}"
        raise RunError(cause, "Give --junit another path.") from None
