"""What the commands share."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from goldcase import Workspace
from goldcase.cli.output import Format
from goldcase.report.layout import printable

FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
BuildOption = Annotated[
    str | None,
    typer.Option(
        "--build", metavar="BUILD", help="A build's id, a tag or previous. Default: current."
    ),
]
Lanes = Annotated[
    list[str] | None, typer.Option("--lane", metavar="LANE", help="Only this lane; repeatable.")
]


def command_for(root: Path, words: str) -> str:
    where = "" if root == Path.cwd() else f" -C {printable(shlex.quote(str(root)))}"
    return f"goldcase{where} {words}"


def workspace_of(context: typer.Context) -> Workspace:
    return Workspace(context.obj["folder"])
