"""Run the command line, and turn any error into one message and an exit code."""

import atexit
import errno
import gc
import io
import os
import re
import signal
import sys
import traceback
from types import FrameType
from typing import Any, NoReturn

from goldcase.cli.commands import app
from goldcase.core.errors import GoldcaseError
from goldcase.core.pools.processes import collect_garbage_rarely
from goldcase.report.layout import printable

_COULD_NOT_RUN = 2
_INTERRUPTED = 128 + signal.SIGINT
_NO_MEMORY = re.compile(
    r"out ?of ?memory|memory allocation|(?:failed to|could not|cannot) allocate|bad_alloc",
    re.IGNORECASE,
)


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
    """Apply process-wide settings, which the library must not change when it is imported."""
    collect_garbage_rarely()
    atexit.register(gc.freeze)
    # Our queries are of one block each, too small to repay the start of the streaming engine.
    os.environ.setdefault("POLARS_ENGINE_AFFINITY", "in-memory")


def _is_out_of_memory(error: BaseException) -> bool:
    """Return whether an error or its cause says that memory ran out.

    DuckDB and polars have their own errors for it, and a pool may wrap any of them.
    """
    cause = error.__cause__
    return (
        isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or bool(_NO_MEMORY.search(f"{type(error).__name__}: {error}"))
        or (cause is not None and _is_out_of_memory(cause))
    )


def _message(error: BaseException) -> str:
    if isinstance(error, GoldcaseError):
        return str(error)
    if _is_out_of_memory(error):
        return (
            "the machine ran out of memory\n  Free some or allow more, and run it again. "
            "Catalogs, workbooks, YAML and Markdown are held whole, so splitting them may help."
        )
    cause = f"{type(error).__name__}: {error}".partition("\n")[0]
    return f"{cause}\n  This is a fault in goldcase. `goldcase --debug ...` shows where."
