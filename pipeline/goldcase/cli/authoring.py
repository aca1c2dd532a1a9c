"""The commands that grow gold."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from goldcase import Drafted, Workspace, Written
from goldcase.cli.output import Format, progress_display, show, warn
from goldcase.cli.shared import (
    Dry,
    FormatOption,
    Hide,
    Jobs,
    Lanes,
    Resume,
    Timeout,
    command_for,
    resumable_progress,
    workspace_of,
)
from goldcase.core.names import counted
from goldcase.report.files_written import FROZEN_COLUMNS, frozen_page
from goldcase.report.layout import Element, table_of

commands = typer.Typer()
label = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
commands.add_typer(label, name="label", help="Make a blind sheet, or import a filled one.")

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Cases, by their ids.")]
_STRATA = ("source", "stratum", "tasks", "available", "wanted", "drawn")


@commands.command()
def draft(
    context: typer.Context,
    sample: Annotated[int | None, typer.Option(metavar="N", help="How many tasks to draw.")] = None,
    where: Annotated[
        str | None, typer.Option(metavar="SQL", help="Only tasks for which this condition holds.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed draws others.")] = 0,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="Only this export.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Draft a catalog from a stratified sample of tasks, or from those that SQL picks.

    Example:  goldcase draft --sample 20
    """
    workspace = workspace_of(context)
    with progress_display() as progress:
        result = workspace.draft(sample, seed=seed, source=source, where=where, progress=progress)
    _show(workspace, result, "Drafted {cases} in {file}", "No task was left to draw.", form)


@commands.command()
def freeze(
    context: typer.Context,
    case_ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID...]", help="Default: the cases that lack a snapshot."),
    ] = None,
    provider: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A table of [providers], if there are several."),
    ] = None,
    expired: Annotated[
        bool, typer.Option("--expired", help="Renew the cases whose valid_until has passed.")
    ] = False,
    dry: Dry = False,
    resume: Resume = False,
    jobs: Jobs = None,
    timeout: Timeout = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Ask a provider for cases' candidates, and keep them as their snapshots.

    Exits with 1 if the provider failed on a case.

    Example:  goldcase freeze --provider directory
    """
    workspace = workspace_of(context)
    with resumable_progress() as progress:
        result = workspace.freeze(
            *case_ids or (),
            provider=provider,
            expired=expired,
            dry=dry,
            resume=resume,
            jobs=jobs,
            timeout=timeout,
            progress=progress,
        )
    warn(result.warnings)
    page = frozen_page(result, command_for(workspace.path, "compile"))
    show(result, page, (FROZEN_COLUMNS, result.cases), form)
    raise typer.Exit(0 if result.passed else 1)


@commands.command()
def edit(
    context: typer.Context,
    case_ids: Ids,
    field: Annotated[
        list[str] | None,
        typer.Option("--field", metavar="FIELD", help="A field that they have; repeatable."),
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Write an overlay to fill in, with the fields that cases lack.

    Example:  goldcase edit P01 P02
    """
    workspace = workspace_of(context)
    with progress_display() as progress:
        result = workspace.edit(*case_ids, fields=field, progress=progress)
    _show(workspace, result, "Fill in {file}, which has {cases}.", "Nothing was written.", form)


@commands.command()
def approve(
    context: typer.Context,
    case_ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID...]", help="Cases, by their ids.")
    ] = None,
    owner: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who answers for their gold. Default: the lane's owner."),
    ] = None,
    privacy: Annotated[
        bool, typer.Option("--privacy", help="The owner has checked them for personal data.")
    ] = False,
    lane: Annotated[
        str | None, typer.Option("--lane", metavar="LANE", help="The lane for --settled.")
    ] = None,
    settled: Annotated[
        bool, typer.Option("--settled", help="Every case whose labellers agree or were overruled.")
    ] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Record an owner and a privacy check, for the present input.

    Example:  goldcase approve --lane ranking --settled --owner eval-team --privacy
    """
    workspace = workspace_of(context)
    with progress_display() as progress:
        result = workspace.approve(
            *case_ids or (),
            owner=owner,
            privacy=privacy,
            lane=lane,
            settled=settled,
            progress=progress,
        )
    _show(workspace, result, "Approved {cases} in {file}", "Nothing changed.", form)


@label.command("sheet")
def sheet(
    context: typer.Context,
    labeller: Annotated[str, typer.Option(metavar="NAME", help="Who is to fill it in.")],
    case_ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID...]", help="Default: the cases that await this labeller."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "-o", metavar="FILE", help=".xlsx or .csv. Default: sheets/NAME.xlsx"
        ),
    ] = None,
    disputed: Annotated[
        bool, typer.Option("--disputed", help="An adjudicator's sheet, of the disputed cases.")
    ] = False,
    everything: Annotated[bool, typer.Option("--all", help="Settled cases too.")] = False,
    lane: Lanes = None,
    hide: Hide = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Make a blind sheet for one labeller.

    Example:  goldcase label sheet --labeller first-labeller
    """
    workspace = workspace_of(context)
    with progress_display() as progress:
        result = workspace.label_sheet(
            *case_ids or (),
            labeller=labeller,
            out=out,
            disputed=disputed,
            settled=everything,
            lane=lane,
            hide=hide,
            progress=progress,
        )
    then = f"label import {shlex.quote(str(result.file))}"
    _show(workspace, result, "Wrote {file}, with {cases} to fill in.", "", form, then)


@label.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A sheet that is filled in.")],
    model: Annotated[bool, typer.Option("--model", help="A model filled it in.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Check a filled sheet, and add its answers to the judgements.

    Example:  goldcase label import sheets/first_labeller.xlsx
    """
    workspace = workspace_of(context)
    with progress_display() as progress:
        result = workspace.label_import(file, model=model, progress=progress)
    nothing = "Nothing changed: the judgements have these answers already."
    _show(workspace, result, "Added judgements of {cases} as {file}", nothing, form)


def _show(
    workspace: Workspace,
    result: Written,
    done: str,
    nothing: str,
    form: Format,
    then: str = "compile",
) -> None:
    def page() -> Iterator[Element]:
        if isinstance(result, Drafted):
            yield table_of(result.strata, *_STRATA)
        if result.file:
            yield done.format(cases=counted(len(result.case_ids), "case"), file=result.file)
            yield f"Then run:  {command_for(workspace.path, then)}"
        else:
            yield nothing

    warn(result.warnings)
    rows = [{"case_id": case_id, "file": result.file} for case_id in result.case_ids]
    show(result, page(), (("case_id", "file"), rows), form)
