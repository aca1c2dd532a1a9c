"""The little that each row of a catalog tells the others. It holds nothing that is withheld."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

import polars as pl

from goldcase.compile.cases.checking import Checked
from goldcase.compile.cases.families import ties_of
from goldcase.compile.cases.rows import CaseRow
from goldcase.compile.cases.splits import is_always_seen, is_rolling
from goldcase.core.privacy.scanner import Scanner

Frames = dict[str, pl.DataFrame]

_ORIGIN: dict[str, Any] = {"source": pl.String, "file": pl.String, "row": pl.Int64}
_ENTRY = (
    _ORIGIN
    | dict.fromkeys("case_id own_id pseudonym fingerprint task".split(), pl.String)
    | dict.fromkeys(
        "is_rolling is_always_seen is_withheld has_finding is_masked has_overlay_conflict".split(),
        pl.Boolean,
    )
    | {"unexplained_ruling": pl.String, "input_sha256": pl.String, "passed_check": pl.Boolean}
)
# A frame with `at` has rows of the cases in `entries`, each known by its place there.
SCHEMAS: dict[str, dict[str, Any]] = {
    "entries": _ENTRY,
    "faults": _ORIGIN | dict.fromkeys(("case_id", "reason", "detail"), pl.String),
    "ties": {"at": pl.Int64, "tie": pl.String, "value": pl.String, "hash": pl.String},
    "bindings": {"at": pl.Int64} | dict.fromkeys(("case_id", "key", "field", "value"), pl.String),
}


def entry_frames(rows: Sequence[CaseRow], checked: Sequence[Checked], scanner: Scanner) -> Frames:
    found: dict[str, Any] = {
        "entries": (_entry(one, scanner) for one in checked),
        "faults": (
            (*origin(row), scanner.pseudonym(row.case_id), reason, scanner.masked(detail))
            for row in rows
            for reason, detail in filter(None, [row.rejection])
        ),
        "ties": (tie for at, one in enumerate(checked) for tie in _ties(at, one, scanner)),
        "bindings": (
            (at, *key, seen) for at, one in enumerate(checked) for key, seen in one.bindings.items()
        ),
    }
    return {name: frame_of_tuples(SCHEMAS[name], found[name]) for name in found}


def joined(batches: Sequence[Mapping[str, pl.DataFrame]], schemas: Mapping[str, Any]) -> Frames:
    """As if there had been one batch. A batch may lack the frames that it has no rows for."""
    starts = accumulate((len(batch.get("entries", ())) for batch in batches), initial=0)
    pieces = {name: [pl.DataFrame(schema=schema)] for name, schema in schemas.items()}
    for start, batch in zip(starts, batches, strict=False):
        for name in pieces.keys() & batch.keys():
            frame = batch[name]
            pieces[name].append(frame.with_columns(frame["at"] + start) if "at" in frame else frame)
    return {name: pl.concat(frames) for name, frames in pieces.items()}


def origin(row: CaseRow) -> tuple[str, str, int]:
    return row.file.source, row.file.name, row.row


def frame_of_tuples(schema: dict[str, Any], rows: Iterable[tuple[Any, ...]]) -> pl.DataFrame:
    """A column at a time, which is several times as fast as a row at a time."""
    columns = dict(zip(schema, zip(*rows, strict=True), strict=False))
    return pl.DataFrame(columns or None, schema)


def task_of(one: Checked, scanner: Scanner) -> str | None:
    task: str | None = one.case.values.get("task_id")
    return scanner.pseudonym(task, "task_id") if task and "task_id" in one.case.withheld else task


def _entry(one: Checked, scanner: Scanner) -> tuple[Any, ...]:
    case, row = one.case, one.case.row
    rulings = [said for said in one.judgements if said.role == "adjudicator"]
    is_unexplained = rulings and all(said.standing == "no_note" for said in rulings)
    return (
        *origin(row),
        row.case_id,
        row.case_id.removeprefix(row.terms.id_prefix),
        one.pseudonym,
        one.fingerprint,
        task_of(one, scanner),
        is_rolling(case),
        is_always_seen(case),
        bool(case.withheld),
        case.has_finding,
        any(found.is_unmapped and not found.allowed_because for found in case.findings),
        bool(case.overlay_conflicts),
        rulings[-1].row.place if is_unexplained else None,
        case.input_sha256 if case.has_failed_check or not case.withheld else None,
        case.values.get("privacy_check.passed"),
    )


def _ties(at: int, one: Checked, scanner: Scanner) -> Iterator[tuple[int, str, str | None, str]]:
    """A value may be personal data which, once normalised, could no longer be masked."""
    withheld = one.case.withheld
    for tie in ties_of(one.case, task_of(one, scanner)):
        is_id = tie.kind == "catalog_ref" and "catalog_ref" not in withheld
        is_shown = is_id or not (withheld or tie.kind == "input")
        yield at, tie.kind, tie.value if is_shown else None, tie.hashed
