"""Settle between rows that share an id, and lay an overlay on its case."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from goldcase.compile.cases.rows import CaseFile, CaseRow, merged
from goldcase.core.cells import missing_kind
from goldcase.core.json_values import dig
from goldcase.core.names import counted, fold, quote
from goldcase_schemas.fields import GOLD_FIELDS, INPUT_FIELDS
from goldcase_schemas.vocabulary import REJECTED_REASONS

_CLASH = "its id is used again"
_CLASHES_NAMED = 5


def reject_repeats(catalogs: Sequence[CaseFile], warnings: list[str]) -> None:
    """No row of a clash wins, because nothing says which is right."""
    clashes = []
    for case_id, rows in _by_id(row for file in catalogs for row in file.rows).items():
        first, *others = rows
        if all(row.file.source == first.file.source and _same(row, first) for row in others):
            _skip_copies(first, others)
        else:
            _reject_all(rows, _CLASH)
            source = rows[-1].file.source
            prefix = f", or set  sources.{source}.id_prefix" if source != first.file.source else ""
            clashes.append(
                f"case {quote(case_id)} is in both {first.place} and {rows[-1].place}, so neither "
                f"is a case. Rename one{prefix}"
            )
    warnings += clashes[:_CLASHES_NAMED]
    if more := clashes[_CLASHES_NAMED:]:
        warnings.append(
            f"the table `rejected` has the rows of {counted(len(more), 'more id')} in use twice"
        )


def overlays_by_case(overlays: Sequence[CaseFile]) -> dict[str, list[CaseRow]]:
    """A later file wins. Within one file there is no "later", so its rows must not disagree."""
    found = defaultdict(list)
    for file in overlays:
        for case_id, rows in _by_id(file.rows).items():
            if _disagree(rows):
                _reject_all(rows, "another row sets one of these fields differently")
                continue
            for at, row in enumerate(rows):
                if original := next((other for other in rows[:at] if _same(other, row)), None):
                    _skip_copies(original, [row])
                else:
                    found[case_id].append(row)
    return dict(found)


def lost_rows(file: CaseFile) -> Iterator[str]:
    """No nightly limit watches these files, and a lost overlay row leaves old gold standing."""
    by_reason = defaultdict(list)
    for row in file.rows:
        reason, detail = row.rejection or ("", "")
        if reason in REJECTED_REASONS and not detail.startswith(_CLASH):  # those have been named
            by_reason[reason].append((row.row, detail))
    for reason, found in by_reason.items():
        rows, details = zip(*found, strict=True)
        yield f"{file.file.places(rows)} was rejected as {reason}: {details[0]}"


def lay_over(case: CaseRow, overlays: Sequence[CaseRow]) -> None:
    """Apply overlays in order. Each file voids what was declared of the values that it changes."""
    for _, rows in groupby(overlays, lambda row: (row.file.source, row.file.name)):
        before, declared = case.fields, dict[str, Any]()
        for overlay in rows:
            if "candidate_snapshot" in overlay.fields:
                # The old status described the old snapshot. A declared hash stays: it is a pin.
                case.fields = _without(case.fields, "snapshot_status")
            case.fields = merged(case.fields, overlay.fields)
            case.extra = merged(case.extra, overlay.extra)
            case.instants |= overlay.instants
            case.overlays.append(overlay)
            declared = merged(declared, overlay.fields)
        for path in _voided(before, case.fields):
            if missing_kind(path, dig(declared, path)):
                case.fields = _without(case.fields, path)


def _voided(before: dict[str, Any], after: dict[str, Any]) -> Iterator[str]:
    """A dispute and a failed check stand, since voiding them would unblock the case."""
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


def _same(row: CaseRow, other: CaseRow) -> bool:
    return (row.fields, row.extra) == (other.fields, other.extra)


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


def _skip_copies(original: CaseRow, copies: list[CaseRow]) -> None:
    for row in copies:
        row.rejection = ("duplicate", f"the same as the accepted row, {original.place}")


def _reject_all(rows: list[CaseRow], why: str) -> None:
    for row in rows:
        other = rows[-1] if row is rows[0] else rows[0]
        row.rejection = ("conflicting_duplicate", f"{why}; see {other.place}")
