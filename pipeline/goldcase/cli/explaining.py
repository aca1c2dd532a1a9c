"""Define the commands that inspect and name builds: next, explain, events, diff and tag."""

from typing import Annotated

import typer

from goldcase import ConfigError
from goldcase.cli.output import Format, progress_display, show, show_rows, warn
from goldcase.cli.shared import BuildOption, FormatOption, Lanes, workspace_of
from goldcase.report.diff import diff_page
from goldcase.report.events import events_page
from goldcase.report.guidance import story_page, todo_page

commands = typer.Typer()


@commands.command("next")
def next_(
    context: typer.Context,
    lane: Lanes = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many steps to show.")] = 6,
    build: BuildOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List what would make more cases ready, cheapest first.

    Example:  goldcase next --lane ranking
    """
    todo = workspace_of(context).next(lane=lane, build=build)
    warn(todo.warnings)
    rows = [
        step | case | {"step": number}
        for number, step in enumerate(todo.steps, 1)
        for case in step["cases"]
    ]
    columns = ("step", "case_id", "file", "row", "status", "lanes", "reasons")
    show(todo, todo_page(todo, limit), (columns, rows), form)


@commands.command()
def explain(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="ID", help="A case's id, or a task's.")],
    build: BuildOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Tell a case's or a task's story, from raw row to status.

    Example:  goldcase explain P01
    """
    explanation = workspace_of(context).explain(name, build=build)
    warn(explanation.warnings)
    reasons = [row for case in explanation.cases for row in case["reasons"]]
    columns = ["case_id", "lane", "reason", "severity", "meaning", "fix"]
    if not explanation.cases:
        columns, reasons = list(explanation.records[0]), explanation.records
    show(explanation, story_page(explanation), (columns, reasons), form)


@commands.command()
def events(
    context: typer.Context,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="Only this source.")] = None,
    build: BuildOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Audit the events: kinds by day, attribution and importance.

    Example:  goldcase events --format json
    """
    audit = workspace_of(context).events(source, build=build)
    warn(audit.warnings)
    show(audit, events_page(audit), (("source", "kind", "day", "events"), audit.event_counts), form)


@commands.command()
def diff(
    context: typer.Context,
    before: Annotated[
        str, typer.Argument(metavar="[A]", help="A build, a tag or a git revision.")
    ] = "previous",
    after: Annotated[str, typer.Argument(metavar="[B]", help="The same.")] = "current",
    form: FormatOption = Format.TABLE,
) -> None:
    """Show how the cases changed between builds, tags or revisions.

    Example:  goldcase diff main --format md
    """
    with progress_display() as progress:
        result = workspace_of(context).diff(before, after, progress=progress)
    warn(result.warnings)
    columns = ("change", "case_id", "field", "before", "after", "detail", "file", "row")
    show(result, diff_page(result), (columns, result.changes), form)


@commands.command()
def tag(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Without one, list the tags.")] = None,
    build: BuildOption = None,
    force: Annotated[bool, typer.Option("--force", help="Move a tag that exists.")] = False,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the tag.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Name a build, and so keep it. Prints the tags.

    Example:  goldcase tag v1
    """
    workspace = workspace_of(context)
    if name is None and (build or force or delete):
        raise ConfigError("these options need the name of a tag", "Try  goldcase tag v1")
    if name is not None and delete:
        workspace.untag(name)
    elif name is not None:
        workspace.tag(name, build=build, force=force)
    show_rows(["tag", "build_id"], workspace.tags().items(), form)
