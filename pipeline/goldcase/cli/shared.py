"""What the commands share."""

import json
import shlex
import signal
from pathlib import Path
from typing import Annotated, Any

import typer

from goldcase import ConfigError, Workspace
from goldcase.cli.output import Format
from goldcase.core.names import quote
from goldcase.report.layout import printable


def _outlive_closed_sockets(address: str | None) -> str | None:
    """Ignore SIGPIPE when a cluster is used, so that a lost cluster gives an error message."""
    if address is not None:
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    return address


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
BuildOption = Annotated[
    str | None,
    typer.Option(
        "--build", metavar="BUILD", help="A build's id, a tag or previous. Default: current."
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Run the work on this Dask cluster, which shares the workspace's disk.",
        callback=_outlive_closed_sockets,
    ),
]
Lanes = Annotated[
    list[str] | None, typer.Option("--lane", metavar="LANE", help="Only this lane; repeatable.")
]
Params = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="KEY=VALUE", help="Set a param, as JSON or text; repeatable."),
]


def command_for(root: Path, words: str) -> str:
    where = "" if root == Path.cwd() else f" -C {printable(shlex.quote(str(root)))}"
    return f"goldcase{where} {words}"


def workspace_of(context: typer.Context) -> Workspace:
    return Workspace(context.obj["folder"])


def params_of(given: list[str] | None) -> dict[str, Any]:
    return dict(map(_param, given or ()))


def _param(given: str) -> tuple[str, Any]:
    key, equals, text = given.partition("=")
    if not (key and equals):
        raise ConfigError(f"--param: {quote(given)} is not KEY=VALUE", "Write  --param k=3")
    try:
        return key, json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return key, text
