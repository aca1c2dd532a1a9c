"""Read all the times in a catalog file at once, by the same rules as an export's."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import polars as pl

from goldcase.compile.cases.rows import CaseRow
from goldcase.core.cells import as_text
from goldcase.lanes.registry import ANY_FIELDS
from goldcase.read.files import RawFile
from goldcase.read.times.parse import Evidence, read_times, settle_order
from goldcase.read.times.spellings import DateOrder

_INSTANT_FIELDS = [name for name, field in ANY_FIELDS.items() if field.shape == "instant"]
_TIMED_FIELDS = {*_INSTANT_FIELDS, "candidate_snapshot"}


def with_instants(
    rows: Sequence[CaseRow], file: RawFile, zone: str, known: Mapping[str, datetime] | None = None
) -> None:
    """Give instants to all the rows of a file, which settle the order of its days and months."""
    if settle_order(file, [read_instants(rows, file, zone, "day_first", known)]) == "month_first":
        read_instants(rows, file, zone, "month_first", known)


def read_instants(
    rows: Sequence[CaseRow],
    file: RawFile,
    zone: str,
    order: DateOrder,
    known: Mapping[str, datetime] | None = None,
) -> Evidence:
    """Give each row the instants of its times. A local time that repeats is read as the earlier."""
    first_rows: dict[str, int] = {}
    instants, evidence = dict(known or {}), Evidence()
    for row in rows:
        for text in _times_in(row.fields):
            if text and text not in instants and text.isprintable():
                first_rows.setdefault(text, row.row)
        row.instants = dict.fromkeys(row.fields.keys() & _TIMED_FIELDS, instants)
    if first_rows:
        times = pl.DataFrame({"row": list(first_rows.values()), "text": list(first_rows)})
        read = read_times(times, zone, order, file.config.time_format)
        found = zip(first_rows, read.frame["instant"].to_list(), strict=True)
        instants |= {text: instant for text, instant in found if instant}
        evidence = read.evidence
    return evidence


def _times_in(fields: dict[str, Any]) -> dict[str | None, None]:
    times = [fields[name] for name in _INSTANT_FIELDS if name in fields]
    if isinstance(snapshot := fields.get("candidate_snapshot"), list):
        times += [item.get("retrieved_at") for item in snapshot if isinstance(item, dict)]
    return {time if type(time) is str else as_text(time): None for time in times}
