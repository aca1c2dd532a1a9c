"""What the commands share."""

from typing import Annotated

import typer

from goldcase import Workspace
from goldcase.cli.output import Format

FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]


def workspace_of(context: typer.Context) -> Workspace:
    return Workspace(context.obj["folder"])
