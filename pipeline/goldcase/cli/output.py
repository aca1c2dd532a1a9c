"""Print results to stdout, and progress and warnings to stderr."""

import shutil
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from goldcase.core.data_formats import as_csv, as_json, cell_text
from goldcase.core.progress import Progress
from goldcase.core.results import Rows
from goldcase.report.layout import Element, Fold, Table, as_markdown, as_text, printable

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_QUIET_SECONDS = 1.5
_SECONDS_BETWEEN_LOG_LINES = 3.0
SECONDS_BETWEEN_REDRAWS = 0.2


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MD = "md"


def show(
    result: "DataclassInstance",
    page: Iterable[Element | Fold],
    main_table: tuple[Sequence[str], Rows],
    form: Format,
) -> None:
    """Print a result in the chosen format. CSV holds one table, so it gets only `main_table`."""
    if form is Format.JSON:
        sys.stdout.write(as_json(asdict(result)))
    elif form is Format.CSV:
        header, rows = main_table
        sys.stdout.write(as_csv(header, ([row[name] for name in header] for row in rows)))
    else:
        _show_page(page, form)


def show_rows(header: list[str], rows: Iterable[tuple[Any, ...]], form: Format) -> None:
    if form is Format.JSON:
        sys.stdout.write(as_json([dict(zip(header, row, strict=True)) for row in rows]))
    elif form is Format.CSV:
        sys.stdout.write(as_csv(header, rows))
    else:
        _show_page([Table(header, [list(map(cell_text, row)) for row in rows])], form)


def _show_page(page: Iterable[Element | Fold], form: Format) -> None:
    sys.stdout.write(as_markdown(page) if form is Format.MD else as_text(page))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {printable(warning)}", file=sys.stderr)


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Yield a callback that shows progress on stderr once the work has taken a while.

    On a terminal it redraws one line, and in a log it adds new lines.
    """
    latest = ["starting"]
    done = threading.Event()
    on_terminal = sys.stderr.isatty()

    def display() -> None:
        shown, pause = "", _QUIET_SECONDS if on_terminal else _SECONDS_BETWEEN_LOG_LINES
        while not done.wait(pause):
            pause = SECONDS_BETWEEN_REDRAWS if on_terminal else _SECONDS_BETWEEN_LOG_LINES
            if shown != (shown := printable(latest[0])):
                width = shutil.get_terminal_size().columns - 1
                sys.stderr.write(f"\r\x1b[K{shown[:width]}" if on_terminal else f"{shown}\n")
                sys.stderr.flush()
        if on_terminal and shown:
            sys.stderr.write("\r\x1b[K")

    thread = threading.Thread(target=display, daemon=True)
    thread.start()
    try:
        yield lambda message: latest.__setitem__(0, message)
    finally:
        done.set()
        thread.join()
