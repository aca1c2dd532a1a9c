"""The entry point: turn whatever goes wrong into one message and an exit code."""

import atexit
import gc
import io
import os
import signal
import sys
import traceback
from types import FrameType
from typing import Any, NoReturn

from goldcase.cli.commands import app
from goldcase.errors import GoldcaseError
from goldcase.garbage import collect_rarely
from goldcase.report.layout import printable

_COULD_NOT_RUN = 2
_INTERRUPTED = 128 + signal.SIGINT


def main() -> None:
    _tune_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    state: dict[str, Any] = {}

    def interrupt(number: int, frame: FrameType | None) -> NoReturn:
        # DuckDB and polars turn the exception into ones of their own, so note the cause.
        state["interrupted"] = True
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly when piped into `head`
    try:
        app(prog_name="goldcase", obj=state)
    except SystemExit:
        raise
    except BaseException as error:  # a panic in polars is not an Exception
        if state.get("interrupted"):
            sys.exit(_INTERRUPTED)
        if state.get("debug"):
            traceback.print_exc()
        lines = f"error: {_message(error)}".split("\n")
        print(*map(printable, lines), sep="\n", file=sys.stderr)
        sys.exit(_COULD_NOT_RUN)


def _tune_process() -> None:
    """Settings that are ours to make only when goldcase is the whole process."""
    collect_rarely()
    atexit.register(gc.freeze)
    # Our queries are of one block each, too small to repay the start of the streaming engine.
    os.environ.setdefault("POLARS_ENGINE_AFFINITY", "in-memory")


def _message(error: BaseException) -> str:
    if isinstance(error, GoldcaseError):
        return str(error)
    cause = f"{type(error).__name__}: {error}".partition("\n")[0]
    return f"{cause}\n  This is a fault in goldcase. `goldcase --debug ...` shows where."
