"""Apply overlays, which set fields of cases that a catalog already has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import polars as pl

from goldcase.compile.cases.batches import RECORDS, as_frames, record_of
from goldcase.compile.cases.mapping import with_input
from goldcase.compile.cases.rows import CaseFile, CaseRow, merged
from goldcase.core.canonical import verbatim
from goldcase.core.cells import missing_kind
from goldcase.core.json_values import dig
from goldcase.core.names import fold
from goldcase.core.privacy.scanner import Scanner
from goldcase_schemas.fields import GOLD_FIELDS, INPUT_FIELDS


def overlays_by_case(
    files: Sequence[CaseFile], scanner: Scanner
) -> tuple[dict[str, list[CaseRow]], pl.DataFrame]:
    """Return the overlay rows by their cases' pseudonyms, and the frame of their records.

    A later file wins. Within one file there is no "later", so its rows must not disagree.
    """
    by_case: dict[str, list[CaseRow]] = defaultdict(list)
    every_row = []
    for file in files:
        own_rows = [replace(row, case_id=scanner.pseudonym(row.case_id)) for row in file.rows]
        every_row += own_rows
        for case_id, rows in _by_id(own_rows).items():
            _reject_repeats(rows)
            by_case[case_id] += (row for row in rows if not row.rejection)
    records = (record_of(index, row, scanner) for index, row in enumerate(every_row))
    return dict(by_case), as_frames({"records": RECORDS}, {"records": records})["records"]


def apply_overlays(case: CaseRow, overlays: Sequence[CaseRow]) -> CaseRow:
    """Return the row with its overlays applied in order, and its unmapped `input` settled.

    Each file voids what was declared beneath it about the values that it changes.
    """
    fields, extra, instants = case.fields, case.extra, case.instants
    for _, rows in groupby(overlays, lambda row: (row.file.source, row.file.name)):
        before, declared = with_input(case.file, fields, extra)[0], dict[str, Any]()
        for overlay in rows:
            new_fields, new_extra = overlay.fields, overlay.extra
            if "input" in fields:  # so the overlay's column is that field, whatever else it sets
                promoted, new_extra = with_input(overlay.file, {}, new_extra)
                new_fields = promoted | new_fields
            if "candidate_snapshot" in new_fields:
                # The old status described the old snapshot. A declared hash stays: it is a pin.
                fields = _without(fields, "snapshot_status")
            fields, extra = merged(fields, new_fields), merged(extra, new_extra)
            instants = instants | overlay.instants
            declared = merged(declared, new_fields)
        for path in _voided(before, with_input(case.file, fields, extra)[0]):
            if missing_kind(path, dig(declared, path)):
                fields = _without(fields, path)
    fields, extra = with_input(case.file, fields, extra)
    return replace(case, fields=fields, extra=extra, instants=instants, overlays=list(overlays))


def _voided(before: dict[str, Any], after: dict[str, Any]) -> Iterator[str]:
    """Yield the declarations that a change voids. A dispute and a failed check always stand."""
    has_new_input = any(before.get(name) != after.get(name) for name in INPUT_FIELDS)
    labelled = {name: before[name] for name in (*GOLD_FIELDS, "valid_until") if name in before}
    now = dict(_leaves(after, ()))
    is_replaced = any(
        now.get(path) != value and not missing_kind(".".join(path), value)
        for path, value in _leaves(labelled, ())
    )
    status = dig(after, "adjudication.status")
    if (has_new_input or is_replaced) and fold(str(status)) != "disputed":
        yield "adjudication.status"
    has_new_text = has_new_input or before.get("expected") != after.get("expected")
    if has_new_text and dig(after, "privacy_check.passed") is True:
        yield "privacy_check.passed"


def _without(fields: dict[str, Any], path: str) -> dict[str, Any]:
    name, _, inner = path.partition(".")
    if not inner:
        return {key: value for key, value in fields.items() if key != name}
    holder = fields.get(name)
    return fields | {name: _without(holder, inner)} if isinstance(holder, dict) else fields


def _by_id(rows: Iterable[CaseRow]) -> dict[str, list[CaseRow]]:
    groups = defaultdict(list)
    for row in rows:
        if not row.rejection:
            groups[row.case_id].append(row)
    return groups


def _reject_repeats(rows: list[CaseRow]) -> None:
    """Reject one case's rows of one file if they disagree, and otherwise skip exact copies."""
    disagree, originals = _disagree(rows), dict[str, CaseRow]()
    for index, row in enumerate(rows if len(rows) > 1 else ()):
        original = originals.setdefault(verbatim([row.fields, row.extra]), row)
        if disagree:
            other = rows[0] if index else rows[-1]
            why = f"another row sets one of these fields differently; see {other.place}"
            row.rejection = ("conflicting_duplicate", why)
        elif original is not row:
            row.rejection = ("duplicate", f"the same as the accepted row, {original.place}")


def _disagree(rows: list[CaseRow]) -> bool:
    settings: dict[tuple[str, ...], Any] = {}
    leaves = (leaf for row in rows for leaf in _leaves(row.fields, ()))
    return len(rows) > 1 and any(
        settings.setdefault(path, value) != value for path, value in leaves
    )


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key))
    else:
        yield path, value
