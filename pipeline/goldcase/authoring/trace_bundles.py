"""Read the spans of some traces from their export, to serve as those traces' bundles."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from goldcase.compile.sources.export import ExportSource
from goldcase.core.json_values import decode
from goldcase.read.formats import open_reader
from goldcase.store.builds import Build

Span = dict[str, Any]  # by the column or dotted path that was asked for


def read_spans(
    root: Path,
    build: Build,
    source: str,
    export: ExportSource,
    traces: Collection[str],
    paths: Sequence[str],
) -> dict[str, list[Span]]:
    """Return each trace's spans: its head, and then the others in the order of their times."""
    of_source = pl.col("source") == source
    heads = build.read("population", where=of_source & pl.col("task_id").is_in(list(traces)))
    others = build.read("skipped", where=of_source & pl.col("record_id").is_in(list(traces)))
    # A patch has no time of its own, and a span that a newer file replaced has.
    is_patch = (pl.col("reason") == "superseded") & pl.col("created_at").is_null()
    others = others.filter((pl.col("reason") == "child_span") | is_patch)
    others = others.sort("created_at", nulls_last=True, maintain_order=True)
    places = [*heads["task_id", "file", "row"].rows(), *others["record_id", "file", "row"].rows()]

    spans: dict[tuple[str, int], Span] = {}
    for file in export.find(root, source):
        if rows := [row for _, name, row in places if name == file.name]:
            for block in open_reader(file, export.timed_columns({}).key_columns).blocks(paths):
                is_wanted = block.rows["row"].is_in(rows)
                cells = {path: column.filter(is_wanted) for path, column in block.cells.items()}
                for index, row in enumerate(block.rows["row"].filter(is_wanted)):
                    spans[file.name, row] = {path: _value(cells[path][index]) for path in cells}
    found: dict[str, list[Span]] = {}
    for trace, name, row in places:
        found.setdefault(trace, []).append(spans[name, row])
    return found


def _value(cell: str | None) -> Any:
    if cell and cell.strip() == "null":  # as a CSV spells a span without an input
        return None
    if cell and cell.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return decode(cell)
    return cell
