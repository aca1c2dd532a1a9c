"""Read all the times in a catalog file at once, by the same rules as an export's."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

import polars as pl

from goldcase.cases.cells import as_text
from goldcase.cases.rows import CaseRow
from goldcase.read.files import RawFile
from goldcase.read.times import read_times, settle_order
from goldcase_schemas.fields import ANY_FIELDS

_INSTANT_FIELDS = [name for name, field in ANY_FIELDS.items() if field.shape == "instant"]


def with_instants(
    rows: Sequence[CaseRow], file: RawFile, zone: str, known: Mapping[str, datetime] | None = None
) -> None:
    """Give each row the instants of its times. A local time that repeats is read as the earlier."""
    first_rows: dict[str, int] = {}
    instants = dict(known or {})
    for row in rows:
        for value in _times_in(row.fields):
            if (text := as_text(value)) and text.isprintable() and text not in instants:
                first_rows.setdefault(text, row.row)
    instants |= _read(first_rows, file, zone) if first_rows else {}
    for row in rows:
        timed = row.fields.keys() & {*_INSTANT_FIELDS, "candidate_snapshot"}
        row.instants = dict.fromkeys(timed, instants)


def _times_in(fields: dict[str, Any]) -> Iterator[Any]:
    yield from (fields.get(name) for name in _INSTANT_FIELDS)
    if isinstance(snapshot := fields.get("candidate_snapshot"), list):
        yield from (item.get("retrieved_at") for item in snapshot if isinstance(item, dict))


def _read(first_rows: dict[str, int], file: RawFile, zone: str) -> dict[str, datetime]:
    times = pl.DataFrame({"row": list(first_rows.values()), "text": list(first_rows)})
    read = read_times(times, zone, time_format=file.config.time_format)
    if settle_order(file, [read.evidence]) == "month_first":
        read = read_times(times, zone, "month_first")
    instants = read.frame["instant"]
    return {text: instant for text, instant in zip(first_rows, instants, strict=True) if instant}
