"""One batch of cases as rows of the build's tables, as far as they can be known."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import polars as pl

from goldcase.compile.cases.case import Case
from goldcase.compile.cases.checking import Checked
from goldcase.compile.cases.entries import Frames, frame_of_tuples, origin
from goldcase.compile.cases.labels import comparable
from goldcase.compile.cases.reasons import Rules, missing_fields, reasons
from goldcase.compile.cases.rows import CaseRow
from goldcase.compile.cases.statements import Judgement, Statement
from goldcase.core import canonical
from goldcase.core.config.tables import GoldConfig
from goldcase.core.privacy.scanner import Scanner
from goldcase_schemas.fields import GOLD_FIELDS, INPUT_FIELDS
from goldcase_schemas.tables import dtypes

_TABLES = (
    "cases candidates missing_fields case_reasons overlays judgements approvals privacy_findings"
)
_AT: dict[str, Any] = {"at": pl.Int64}
SCHEMAS = {table: _AT | dtypes(table) for table in _TABLES.split()}
SCHEMAS["direct_gold"] = _AT | {"spec_id": pl.String, "is_absent": pl.Boolean}
SCHEMAS["expiries"] = _AT | {"valid_until": dtypes("cases")["valid_until"]}
_COLUMNS = dtypes("cases").keys()


def table_frames(checked: Sequence[Checked], gold: GoldConfig, scanner: Scanner) -> Frames:
    """It takes every task to have leaked and all gold to have expired; `tables` knows better."""
    cases = [(at, one.case.row.case_id, one.case) for at, one in enumerate(checked)]
    tasks = {case.values["task_id"] for *_, case in cases if "task_id" in case.values}
    rules = Rules(gold, datetime.max.replace(tzinfo=UTC), tasks)
    tuples: dict[str, Iterable[tuple[Any, ...]]] = {
        "candidates": (
            (at, case_id, position, ref, time, payload)
            for at, case_id, case in cases
            if "candidate_snapshot" not in case.withheld
            for position, (ref, (time, payload)) in enumerate(case.candidates.items(), 1)
        ),
        "missing_fields": (
            (at, case_id, path, gap.kind, gap.detail)
            for at, case_id, case in cases
            for path, gap in sorted(missing_fields(case).items())
        ),
        "case_reasons": (
            (at, case_id, *reason) for at, case_id, case in cases for reason in reasons(case, rules)
        ),
        "overlays": (
            (at, case_id, *origin(row), sorted(row.fields))
            for at, case_id, case in cases
            for row in case.row.overlays
        ),
        "privacy_findings": (
            (at, case_id, *finding)
            for at, case_id, case in cases
            for finding in sorted(set(case.findings))
        ),
        "direct_gold": (
            (at, scanner.pseudonym(spec_id), spec_id not in known)
            for at, _, case in cases
            if (known := case.row.terms.spec_ids) is not None
            for spec_id in case.direct_gold
        ),
        "expiries": (
            (at, case.values["valid_until"])
            for at, _, case in cases
            if "valid_until" in case.values
        ),
    }
    dicts: dict[str, list[dict[str, Any]]] = {
        "cases": [_case_row(case) | {"at": at} for at, _, case in cases],
        "judgements": [
            _judgement_row(said, one.case, scanner) | {"at": at}
            for at, one in enumerate(checked)
            for said in one.judgements
        ],
        "approvals": [
            _statement_row(said, one.case)
            | {"at": at, "owner": said.person, "approved_at": said.made_at}
            | said.answers
            for at, one in enumerate(checked)
            for said in one.approvals
        ],
    }
    frames = {table: frame_of_tuples(SCHEMAS[table], rows) for table, rows in tuples.items()}
    return frames | {table: pl.DataFrame(rows, SCHEMAS[table]) for table, rows in dicts.items()}


def _placed(row: CaseRow) -> dict[str, Any]:
    return {
        "case_id": row.case_id,
        "source": row.file.source,
        "file": row.file.name,
        "row": row.row,
    }


def _case_row(case: Case) -> dict[str, Any]:
    own, value, withheld = case.row, case.values.get, case.withheld
    row = {name: inner for name, inner in case.values.items() if name in _COLUMNS}
    row |= case.stored_json | dict.fromkeys(name for name in withheld if name in row)
    row |= _placed(own) | {
        "lanes": [lane.name for lane in case.lanes],
        "extra": canonical.verbatim(own.extra | own.context),
    }
    if "adjudication" in row:
        row["adjudication"] = {
            "status": value("adjudication.status"),
            "owner": value("adjudication.owner"),
            "labeller_kind": value("adjudication.labeller_kind", _default_labeller(case)),
        }
    if "privacy_check" in row:
        row["privacy_check"] = {"passed": value("privacy_check.passed")}
    snapshot = row.get("candidate_snapshot")
    row["snapshot_sha256"] = snapshot and canonical.sha256(snapshot)
    if case.input_sha256 and withheld.isdisjoint(INPUT_FIELDS):
        row["input_sha256"] = case.input_sha256
        if withheld.isdisjoint(GOLD_FIELDS) and not any(map(case.is_invalid, GOLD_FIELDS)):
            row["case_sha256"] = canonical.case_sha256(row)
    return row


def _default_labeller(case: Case) -> str | None:
    gap = case.gap("adjudication.labeller_kind")
    return None if gap and gap.kind in ("invalid", "placeholder") else "human"


def _statement_row(said: Statement, case: Case) -> dict[str, Any]:
    seen = said.seen["input_sha256"] if case.withheld.isdisjoint(INPUT_FIELDS) else None
    return _placed(said.row) | {"input_sha256": seen, "standing": said.standing}


def _judgement_row(said: Judgement, case: Case, scanner: Scanner) -> dict[str, Any]:
    by_value = {path: comparable(path, value) for path, value in said.answers.items()}
    answers = (
        {
            "field": scanner.masked(path),
            "value": canonical.canonical(scanner.masked(value, path.removeprefix("expected."))),
        }
        for path, value in by_value.items()
        if not case.has_failed_check
    )
    return _statement_row(said, case) | {
        "labeller": said.person,
        "role": said.role,
        "labeller_kind": said.labeller_kind,
        "labelled_at": said.made_at,
        "answers": list(answers),
        "note": None if case.has_failed_check else scanner.masked(said.note),
    }
