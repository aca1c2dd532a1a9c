"""Validate, scan and hash a batch of catalog rows, and return them as frames.

Nothing here depends on another row, a judgement or an approval, so the frames can be cached.
"""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import orjson
import polars as pl

from goldcase.compile.cases.batches import (
    INDEX,
    ORIGIN,
    RECORDS,
    Frames,
    Schemas,
    as_frames,
    origin,
    record_of,
)
from goldcase.compile.cases.families import ties_of
from goldcase.compile.cases.overlays import apply_overlays
from goldcase.compile.cases.privacy import redact, scan_cases
from goldcase.compile.cases.rows import CaseRow
from goldcase.compile.cases.validation import Case, Finding, comparable, gold_answers, validate
from goldcase.core.canonical import canonical, case_sha256, sha256, verbatim
from goldcase.core.cells import is_yes, missing_kind
from goldcase.core.json_values import dig
from goldcase.core.names import fold
from goldcase.core.privacy.scanner import Scanner
from goldcase.lanes.registry import ALTERNATIVES, UNASSIGNED, Lanes
from goldcase_schemas.fields import GOLD_FIELDS, is_gold
from goldcase_schemas.tables import TEXTS, dtypes

# The case fields that are columns as they are.
_VALUES = {
    name: dtypes("cases").get(
        name, pl.Boolean if name in ("privacy_check.passed", "exclude") else pl.String
    )
    for name in """observed_at input_text snapshot_status claim_scope source_tier provenance
    adjudication.status adjudication.owner adjudication.labeller_kind privacy_check.passed
    maturity note task_id family aliases gold_identity rolling valid_until
    catalog_ref exclude sampling""".split()
}
# The columns that judgements can change.
GOLD_COLUMNS: dict[str, Any] = dict.fromkeys((*GOLD_FIELDS, "case_sha256"), pl.String) | {
    "withheld": TEXTS
}
_CASES = (
    INDEX
    | ORIGIN
    | _VALUES
    | GOLD_COLUMNS
    | {
        **dict.fromkeys(
            "case_id typed_id pseudonym id_in_source task fingerprint".split(), pl.String
        ),
        **dict.fromkeys("input input_clues input_sha256 snapshot_sha256 extra".split(), pl.String),
        "given_gold": pl.String,  # as the row has it, so that it can be checked again with labels
        "blocking_maturity": pl.String,
        "lanes": TEXTS,
        "refs": TEXTS,  # null without a snapshot
        **dict.fromkeys(
            """has_input has_adjudication has_privacy_check has_empty_lanes has_wrong_pin
        is_marked_disputed disputes_need_note refs_are_global is_dev""".split(),
            pl.Boolean,
        ),
    }
)
SCHEMAS: Schemas = {
    "records": RECORDS,
    "cases": _CASES,
    "snapshots": INDEX | {"candidate_snapshot": pl.String},
    "candidates": INDEX | dtypes("candidates"),
    "gold": INDEX
    | dict.fromkeys(("field", "value", "compared"), pl.String)
    | dict.fromkeys(("is_valid", "is_from_overlay"), pl.Boolean),
    "gaps": INDEX
    | dict.fromkeys(("field", "kind", "detail"), pl.String)
    | {
        "is_own": pl.Boolean,  # the field itself is there but unusable, and not only its parent
        "is_required": pl.Boolean,  # by one of the case's lanes
        "is_misspelt": pl.Boolean,  # a struct has a misspelt key, which no label can mend
    },
    "findings": INDEX | dict.fromkeys(Finding._fields, pl.String),
    "ties": INDEX | dict.fromkeys(("tie", "value", "hash"), pl.String),
    "overlays": INDEX | ORIGIN | {"fields": TEXTS},
    "private": INDEX,
}
_NEEDED_TO_GATE = ("observed_at", "source_tier", "adjudication", "privacy_check")


@dataclass(frozen=True)
class Normaliser:
    """The function from a batch of catalog rows to the frames of `SCHEMAS`."""

    scanner: Scanner
    lanes: Lanes  # by folded name
    overlays: Mapping[str, list[CaseRow]]  # by pseudonym

    def __call__(self, rows: list[CaseRow]) -> Frames:
        scanner = self.scanner
        usable = {index: row for index, row in enumerate(rows) if not row.rejection}
        pseudonyms = {index: scanner.pseudonym(row.case_id) for index, row in usable.items()}
        cases = {index: self._case(row, pseudonyms[index]) for index, row in usable.items()}
        fingerprints = {
            index: self._fingerprint(row, cases[index]) for index, row in usable.items()
        }
        scan_cases([(case, rows[index].case_id) for index, case in cases.items()], scanner)
        tasks = {index: _task(case, scanner) for index, case in cases.items()}
        ids = {
            index: (
                case.row.case_id,
                rows[index].case_id,
                pseudonyms[index],
                case.row.case_id.removeprefix(case.row.settings.id_prefix),
                tasks[index],
                fingerprints[index],
            )
            for index, case in cases.items()
        }
        items = cases.items()
        tuples: dict[str, Iterable[tuple[Any, ...]]] = {
            "records": (
                record_of(index, cases[index].row if index in cases else row, scanner)
                for index, row in enumerate(rows)
            ),
            "cases": (
                (
                    index,
                    *origin(case.row),
                    *map(case.values.get, _VALUES),
                    *gold_cells(case, case.input_sha256),
                    *ids[index],
                    *_other_cells(case),
                )
                for index, case in items
            ),
            "snapshots": (
                (index, case.stored_json.get("candidate_snapshot")) for index, case in items
            ),
            "candidates": (
                (index, case.row.case_id, position, ref, time, payload)
                for index, case in items
                if "candidate_snapshot" not in case.withheld
                for position, (ref, (time, payload)) in enumerate(case.candidates.items(), 1)
            ),
            "ties": ((index, *tie) for index, case in items for tie in ties_of(case, tasks[index])),
            "overlays": (
                (index, *origin(row), sorted(row.fields))
                for index, case in items
                for row in case.row.overlays
            ),
            "private": ((index,) for index, case in items if case.withheld),
        }
        return as_frames(SCHEMAS, tuples | detail_rows(cases, {}))

    def _fingerprint(self, row: CaseRow, case: Case) -> str:
        """Return a hash that is equal for two rows with the same content."""
        snapshot = case.stored_json.get("candidate_snapshot")
        # Most of a row's bytes are canonical text already, unless something has changed them.
        is_as_given = snapshot and not (case.row.overlays or self.scanner.config.redact_keys)
        content = [
            row.fields | {"candidate_snapshot": snapshot} if is_as_given else row.fields,
            row.extra,
        ]
        try:
            text = orjson.dumps(content, _plain_number, orjson.OPT_SORT_KEYS)
        except TypeError:
            text = verbatim(content).encode()
        return hashlib.sha256(text).hexdigest()[:32]

    def _case(self, row: CaseRow, pseudonym: str) -> Case:
        typed = row.case_id
        row = apply_overlays(row, self.overlays.get(pseudonym, ()))
        if pseudonym != typed and not self.scanner.allows(
            row.file.source, "case_id", typed, [typed, pseudonym]
        ):
            row.case_id = pseudonym
        redact(row, self.scanner)
        return validate(row, self.lanes)


def gold_cells(case: Case, input_sha256: str | None) -> tuple[Any, ...]:
    """Return a case's values for `GOLD_COLUMNS`."""
    values = case.values
    gold = (
        values.get("gold_target"),
        values.get("expected_action"),
        case.stored_json.get("expected"),
    )
    digest = None
    if input_sha256 and not any(map(case.is_invalid, GOLD_FIELDS)):
        digest = case_sha256(dict(zip(GOLD_FIELDS, gold, strict=True), input_sha256=input_sha256))
    return *gold, digest, sorted(case.withheld)


def detail_rows(
    cases: Mapping[int, Case], disputed: Mapping[int, Collection[str]]
) -> dict[str, Iterable[tuple[Any, ...]]]:
    """Return the rows of `gold`, `gaps` and `findings`. No disputed field is required."""
    items = cases.items()
    return {
        "gold": ((index, *row) for index, case in items for row in _gold_rows(case)),
        "gaps": (
            (index, *row)
            for index, case in items
            for row in _gap_rows(case, disputed.get(index, ()))
        ),
        "findings": (
            (index, *finding) for index, case in items for finding in sorted(set(case.findings))
        ),
    }


def _other_cells(case: Case) -> tuple[Any, ...]:
    row, values, settings = case.row, case.values, case.row.settings
    snapshot, pin = case.stored_json.get("candidate_snapshot"), values.get("snapshot_sha256")
    snapshot_sha256, maturity = snapshot and sha256(snapshot), values.get("maturity")
    gold = {name: values.get(name, row.fields[name]) for name in GOLD_FIELDS if name in row.fields}
    empty_gold = {path: kind for path, kind in row.empty_cells.items() if is_gold(path)}
    marks = (mark for key, mark in row.extra.items() if fold(key).strip("_") == "disputed")
    return (
        case.stored_json.get("input"),
        case.stored_json.get("input_clues"),
        case.input_sha256,
        snapshot_sha256,
        verbatim(row.extra | row.context),
        json.dumps([gold, empty_gold]),
        maturity.strip() if maturity and fold(maturity) in settings.blocking_maturity else None,
        [lane.name for lane in case.lanes],
        list(case.candidates) if snapshot else None,
        case.has_input,
        "adjudication" in values,
        "privacy_check" in values,
        values.get("lanes") == [],
        bool(pin and snapshot and fold(pin) != snapshot_sha256),
        settings.disputes_need_note and any(map(is_yes, marks)),
        settings.disputes_need_note,
        settings.refs_are_global,
        settings.is_dev,
    )


def _gold_rows(case: Case) -> Iterator[tuple[Any, ...]]:
    for path, value in gold_answers(case.values).items():
        text, compared = canonical(value), comparable(path, value)
        is_laid = not all(missing_kind(path, dig(row.fields, path)) for row in case.row.overlays)
        yield (
            path,
            text,
            text if compared is value else canonical(compared),
            not case.gap(path),
            is_laid,
        )


def _gap_rows(case: Case, disputed: Collection[str]) -> Iterator[tuple[Any, ...]]:
    """Yield each field that is there but unusable, and each absent one that readiness asks for."""
    required = [
        path
        for lane in case.lanes
        for path in lane.requires
        if (path not in ALTERNATIVES or case.gap(ALTERNATIVES[path]))
        and path not in disputed
        and ALTERNATIVES.get(path) not in disputed
        and not (lane is UNASSIGNED and case.is_invalid("lanes"))
    ]
    asked = [*required, *_NEEDED_TO_GATE, *["note"] * case.row.settings.disputes_need_note]
    asked += [] if case.has_input else ["input_text", "input_clues"]
    gaps = case.gaps | {path: gap for path in asked if (gap := case.gap(path))}
    for path, gap in gaps.items():
        is_misspelt = gap.kind == "invalid" and isinstance(case.row.fields.get(path), dict)
        yield path, *gap, path in case.gaps, path in required, is_misspelt


def _task(case: Case, scanner: Scanner) -> str | None:
    """Return the case's task as the table `population` would show it."""
    task: str | None = case.values.get("task_id")
    return scanner.pseudonym(task, "task_id") if task and "task_id" in case.withheld else task


def _plain_number(typed: float) -> float:
    return int(typed) if typed.is_integer() else float(typed)
