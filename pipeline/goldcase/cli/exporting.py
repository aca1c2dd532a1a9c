"""Define the `export` command, which writes gold cases for other tools."""

from pathlib import Path
from typing import Annotated

import typer

from goldcase import ConfigError
from goldcase.cli.output import Format, progress_display, show, warn
from goldcase.cli.shared import BuildOption, FormatOption, Lanes, workspace_of
from goldcase.report.files_written import exported_page

commands = typer.Typer()


@commands.command()
def export(
    context: typer.Context,
    target: Annotated[
        str,
        typer.Argument(
            metavar="FORMAT", help="jsonl, parquet, inspect, promptfoo, trec, langfuse or hf."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    lane: Lanes = None,
    status: Annotated[
        list[str] | None, typer.Option(metavar="gate|shadow", help="Default: both.")
    ] = None,
    split: Annotated[
        list[str] | None,
        typer.Option(metavar="dev|rolling|holdout|all", help="Default: all but the holdout."),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(
            "--name", metavar="NAME", help="In hf and langfuse. Default: the workspace's folder."
        ),
    ] = None,
    license: Annotated[
        str | None, typer.Option(metavar="ID", help="In hf, such as cc-by-4.0. Default: unknown.")
    ] = None,
    build: BuildOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Write the ready cases for another tool.

    A case that is blocked, or has not passed a privacy check, never leaves.

    Example:  goldcase export promptfoo --lane routing --out exports/promptfoo
    """
    if split and len(set(split)) > 1:
        raise ConfigError("--split takes one value", "For every split, give  --split all")
    with progress_display() as progress:
        result = workspace_of(context).export(
            target,
            out,
            lane=lane,
            status=status,
            split=split[0] if split else None,
            name=name,
            license=license,
            build=build,
            progress=progress,
        )
    warn(result.warnings)
    show(result, exported_page(result), (list(result.lanes[0]), result.lanes), form)
