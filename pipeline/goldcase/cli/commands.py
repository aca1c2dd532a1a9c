"""The program, and the commands that build and ask."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from goldcase import QueryError, Report, __version__
from goldcase.cli import authoring, explaining, exporting, profiles, review, scoring, setup
from goldcase.cli.output import Format, progress_display, show, show_rows, warn
from goldcase.cli.shared import BuildOption, FormatOption, Scheduler, workspace_of
from goldcase.core.disk import decode_handwritten
from goldcase.core.names import counted, quote
from goldcase.report.checks import nightly_page, verification_page
from goldcase.report.layout import Element, table_of
from goldcase.report.readiness import full_page, screen

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(setup.commands)
app.add_typer(explaining.commands)
app.add_typer(authoring.commands)
app.add_typer(review.commands)
app.add_typer(scoring.commands)
app.add_typer(exporting.commands)
app.add_typer(profiles.commands, name="profile")

AsOf = Annotated[
    str | None,
    typer.Option(metavar="WHEN", help="End the window here: a date, a date-time, today or latest."),
]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"goldcase {__version__}")
        raise typer.Exit


@app.callback()
def options(
    context: typer.Context,
    folder: Annotated[
        Path | None,
        typer.Option(
            "-C",
            metavar="DIR",
            help="The workspace. Default: the nearest folder upward with a goldcase.toml.",
        ),
    ] = None,
    debug: Annotated[bool, typer.Option("--debug", help="Show a traceback with an error.")] = False,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Compile eval catalogs and dashboard exports into hashed, scorer-ready Parquet gold.

    Try it:  goldcase init --example && goldcase compile
    """
    context.ensure_object(dict).update(folder=folder, debug=debug)


def _show_report(report: Report, form: Format) -> None:
    warn(report.warnings)
    page = full_page(report) if form is Format.MD else screen(report)
    show(report, page, (list(report.lane_readiness[0]), report.lane_readiness), form)


@app.command()
def pull(
    context: typer.Context,
    source: Annotated[str | None, typer.Argument(help="Default: every source with a pull.")] = None,
    as_of: AsOf = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Download what the window lacks into raw/.

    Example:  goldcase pull
    """
    with progress_display() as progress:
        result = workspace_of(context).pull(source, as_of=as_of, progress=progress)
    columns = ("source", "file", "rows", "bytes")
    page: list[Element] = [table_of(result.files, *columns)] if result.files else []
    page.append(f"Pulled {counted(len(result.files), 'file')}." if page else "Nothing was lacking.")
    show(result, page, ((*columns, "start", "end"), result.files), form)


@app.command("compile")
def compile_(
    context: typer.Context,
    as_of: AsOf = None,
    locked: Annotated[
        bool, typer.Option("--locked", help="Fail if goldcase.lock would change, as CI should.")
    ] = False,
    gold_only: Annotated[
        bool, typer.Option("--gold-only", help="Build the cases alone, without any export.")
    ] = False,
    scheduler: Scheduler = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Build from raw/, audit, and publish to compiled/current.

    Example:  goldcase compile --as-of 2026-08-09
    """
    with progress_display() as progress:
        workspace = workspace_of(context)
        report = workspace.compile(
            as_of, locked=locked, gold_only=gold_only, scheduler=scheduler, progress=progress
        )
    _show_report(report, form)


@app.command()
def nightly(
    context: typer.Context,
    as_of: AsOf = None,
    scheduler: Scheduler = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Pull, compile, verify, and apply the limits in [nightly].

    Exits with 1 if one is broken; the clean build is published either way.

    Example:  goldcase nightly --format md
    """
    with progress_display() as progress:
        result = workspace_of(context).nightly(as_of, scheduler=scheduler, progress=progress)
    warn(result.report.warnings)
    columns = ("source", "check", "value", "limit", "passed", "detail", "fix")
    show(result, nightly_page(result), (columns, result.checks), form)
    raise typer.Exit(0 if result.passed else 1)


@app.command()
def verify(
    context: typer.Context, build: BuildOption = None, form: FormatOption = Format.TABLE
) -> None:
    """Recompute the build's hashes and check its window again.

    Exits with 1 and names what differs.

    Example:  goldcase verify
    """
    with progress_display() as progress:
        result = workspace_of(context).verify(build=build, progress=progress)
    show(result, verification_page(result), (("check", "detail"), result.differences), form)
    raise typer.Exit(0 if result.passed else 1)


@app.command()
def status(
    context: typer.Context, build: BuildOption = None, form: FormatOption = Format.TABLE
) -> None:
    """Show the published build's readiness.

    Example:  goldcase status --format json
    """
    _show_report(workspace_of(context).status(build=build), form)


@app.command()
def sql(
    context: typer.Context,
    query: Annotated[
        str | None, typer.Argument(help="A query, a .sql file, or - for standard input.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--file", "-f", help="A file with the query.")
    ] = None,
    build: BuildOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Query the published build with DuckDB, read-only.

    Example:  goldcase sql "FROM blockers WHERE lane = 'ranking'"
    """
    frame = workspace_of(context).sql(_query_text(query, file), build=build)
    show_rows(frame.columns, frame.iter_rows(), form)


def _query_text(query: str | None, file: Path | None) -> str:
    if bool(query) == bool(file):
        raise QueryError("`sql` takes one query or one file", 'Try  goldcase sql "SHOW TABLES"')
    if query == "-":
        return sys.stdin.read()
    if query and not (query.lower().endswith(".sql") and "\n" not in query):
        return query
    path = file or Path(str(query))
    try:
        return decode_handwritten(path.read_bytes())
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "it is not UTF-8")
        raise QueryError(f"cannot read {quote(path, 200)}: {cause}", "Name a UTF-8 file.") from None
