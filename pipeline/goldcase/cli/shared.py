"""What the commands share."""

import json
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from goldcase import ConfigError, Workspace
from goldcase.cli.output import Format, progress_display
from goldcase.core.names import quote
from goldcase.core.progress import Progress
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
Hide = Annotated[
    list[str] | None,
    typer.Option("--hide", metavar="KEY", help="A key that gives the answer away; repeatable."),
]
Params = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="KEY=VALUE", help="Set a param, as JSON or text; repeatable."),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        "-j",
        metavar="N",
        help="Processes side by side. Default 1, or a cluster's threads.",
    ),
]
Timeout = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="For one case. Default: the scorer's, or 60."),
]
Dry = Annotated[bool, typer.Option("--dry", help="Count the calls, and make none.")]
Resume = Annotated[bool, typer.Option("--resume", help="Continue an interrupted run.")]


@contextmanager
def resumable_progress() -> Iterator[Progress]:
    """Show progress, and end the scorer's processes on SIGTERM or SIGHUP as on Ctrl-C."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        with progress_display() as progress:
            yield progress
    except (KeyboardInterrupt, SystemExit):
        print("Interrupted. Add --resume to go on from the answers so far.", file=sys.stderr)
        raise


def command_for(root: Path, words: str) -> str:
    where = "" if root == Path.cwd() else f" -C {printable(shlex.quote(str(root)))}"
    return f"goldcase{where} {words}"


def workspace_of(context: typer.Context) -> Workspace:
    return Workspace(context.obj["folder"])


def params_of(given: list[str] | None) -> dict[str, Any]:
    return dict(map(_param, given or ()))


def sweep_of(given: list[str] | None) -> dict[str, list[Any]]:
    """Return each param's values, which are a JSON list or have commas between."""
    sweep = {}
    for option in given or ():
        key, equals, text = option.partition("=")
        if not (key and equals and text):
            raise ConfigError(f"--sweep: {quote(option)} has no values", "Write  --sweep k=3,5,10")
        whole = _param(option)[1]
        parts = (_param(f"{key}={part}")[1] for part in text.split(","))
        sweep[key] = whole if isinstance(whole, list) else list(parts)
    return sweep


def _param(given: str) -> tuple[str, Any]:
    key, equals, text = given.partition("=")
    if not (key and equals):
        raise ConfigError(f"--param: {quote(given)} is not KEY=VALUE", "Write  --param k=3")
    try:
        return key, json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return key, text
