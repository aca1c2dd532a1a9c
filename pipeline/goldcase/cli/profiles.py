"""Define the `profile` commands, which keep a scorer's named sets of params."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from goldcase import Profile
from goldcase.cli.output import Format, show, show_rows
from goldcase.cli.shared import FormatOption, Params, params_of, workspace_of
from goldcase.core.data_formats import as_json, cell_text
from goldcase.report.layout import Element, Table

commands = typer.Typer(
    help="Save, list, show, apply, export and import a scorer's tuned params.", no_args_is_help=True
)

Name = Annotated[str, typer.Argument(help="The profile's name.")]
AnyName = Annotated[str | None, typer.Argument(help="Default: the active profile.")]
Scorer = Annotated[
    str | None, typer.Option(metavar="NAME", help="Needed if several have tunable params.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace a profile of that name.")]

_COLUMNS = ("param", "value", "default", "range", "about")


@commands.command()
def save(
    context: typer.Context,
    name: Name,
    param: Params = None,
    scorer: Scorer = None,
    force: Force = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Save these params, laid over the active profile. It is not applied.

    Example:  goldcase profile save fresher --param recency=0.6
    """
    workspace = workspace_of(context)
    _show(workspace.profile_save(name, params_of(param), scorer=scorer, force=force), form)


@commands.command("list")
def list_(context: typer.Context, scorer: Scorer = None, form: FormatOption = Format.TABLE) -> None:
    """List the profiles, and what each overrides.

    Example:  goldcase profile list
    """
    profiles = workspace_of(context).profiles(scorer)
    if form is Format.JSON:
        sys.stdout.write(as_json(list(map(asdict, profiles))))
    else:
        rows = (
            (profile.scorer, profile.name, profile.active, profile.overrides)
            for profile in profiles
        )
        show_rows(["scorer", "name", "active", "overrides"], rows, form)


@commands.command("show")
def show_(
    context: typer.Context,
    name: AnyName = None,
    scorer: Scorer = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show each tunable param, with its value and its range.

    Example:  goldcase profile show fresher
    """
    _show(workspace_of(context).profile(name, scorer=scorer), form)


@commands.command()
def apply(
    context: typer.Context, name: Name, scorer: Scorer = None, form: FormatOption = Format.TABLE
) -> None:
    """Make a profile the one that runs start from.

    Example:  goldcase profile apply fresher
    """
    _show(workspace_of(context).profile_apply(name, scorer=scorer), form)


@commands.command()
def export(context: typer.Context, name: AnyName = None, scorer: Scorer = None) -> None:
    """Print a profile as JSON.

    Example:  goldcase profile export fresher > fresher.json
    """
    sys.stdout.write(workspace_of(context).profile_export(name, scorer=scorer))


@commands.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="What `profile export` printed.")],
    name: Annotated[str | None, typer.Option(help="Default: the name that it had.")] = None,
    scorer: Scorer = None,
    force: Force = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Check an exported profile against the ranges, and save it. It is not applied.

    Example:  goldcase profile import fresher.json
    """
    _show(workspace_of(context).profile_import(file, name=name, scorer=scorer, force=force), form)


def _show(profile: Profile, form: Format) -> None:
    state = "active" if profile.active else "not active; `goldcase profile apply` makes it so"
    table = Table(_COLUMNS, [[cell_text(row[name]) for name in _COLUMNS] for row in profile.params])
    page: list[Element] = [f"Profile {profile.name} of {profile.scorer} is {state}.", table]
    show(profile, page, (_COLUMNS, profile.params), form)
