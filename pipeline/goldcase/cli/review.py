"""The command that serves the labelling app."""

import signal
import sys
import time
import webbrowser
from contextlib import ExitStack, suppress
from typing import Annotated

import typer

from goldcase.cli.output import Format, progress_display, show, warn
from goldcase.cli.shared import FormatOption, Hide, Lanes, workspace_of
from goldcase.core.errors import ConfigError
from goldcase.report.layout import Element, table_of

commands = typer.Typer()

_COLUMNS = ("person", "role", "left", "link")


@commands.command()
def review(
    context: typer.Context,
    second_run: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="After --rate RUN, the other side's run.")
    ] = None,
    labeller: Annotated[
        list[str] | None,
        typer.Option("--labeller", metavar="NAME", help="Who gets a link; repeatable."),
    ] = None,
    owner: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who gets a link to watch and to approve.")
    ] = None,
    disputed: Annotated[
        bool, typer.Option("--disputed", help="Rule on the disputed cases.")
    ] = False,
    lane: Lanes = None,
    hide: Hide = None,
    rate: Annotated[
        list[str] | None,
        typer.Option("--rate", metavar="RUN", help="Rate a run's outputs, or a scorer's latest."),
    ] = None,
    grader: Annotated[
        str | None, typer.Option(metavar="NAME", help="The judge to calibrate.")
    ] = None,
    sample: Annotated[int | None, typer.Option(metavar="N", help="How many cases to rate.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed draws others.")] = 0,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", help="0 is any free one.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the links.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Label, adjudicate, approve or rate in the browser, until Ctrl-C.

    Example:  goldcase review --labeller first-labeller
    """
    if second_run and not rate:
        raise ConfigError("a run goes after --rate", "Give each person as  --labeller NAME")
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # or a tab that closes would end the server
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    with ExitStack() as stack:
        with progress_display() as progress:
            app = workspace_of(context).review(
                *labeller or (),
                owner=owner,
                disputed=disputed,
                lane=lane,
                hide=hide,
                rate=[*(rate or ()), *filter(None, [second_run])],
                grader=grader,
                sample=sample,
                seed=seed,
                host=host,
                port=port,
                progress=progress,
            )
            result = stack.enter_context(app)
        warn(result.warnings)
        page: list[Element] = [table_of(result.links, *_COLUMNS)]
        page.append("Give each person only their own link. Each answer is saved. Ctrl-C stops.")
        show(result, page, (_COLUMNS, result.links), form)
        sys.stdout.flush()
        # Of several links, only an owner's is surely for the person at this keyboard.
        if not no_browser and (owner or len(result.links) == 1):
            webbrowser.open(result.links[-1]["link"])
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(1)
