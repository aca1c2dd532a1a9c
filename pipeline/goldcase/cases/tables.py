"""The cases as the rows of a build."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from goldcase.cases import canonical
from goldcase.cases.case import Case
from goldcase.cases.families import Family
from goldcase.cases.reasons import Rules, missing_fields, reasons
from goldcase.cases.rows import CaseRow
from goldcase.cases.stage import Cases
from goldcase.cases.statements import Judgement, Statement
from goldcase.population.ledger import Account
from goldcase.privacy.scanner import Scanner
from goldcase_schemas.fields import GOLD_FIELDS, INPUT_FIELDS
from goldcase_schemas.lanes import UNASSIGNED, Lane
from goldcase_schemas.tables import dtypes, frame_of

_COLUMNS = dtypes("cases").keys()


def accounts(cases: Cases) -> Iterator[Account]:
    for found in cases.files.all:
        file, rows = found.file, found.rows
        account = Account(file.source, file.config.kind, file.name, found.sha256, len(rows))
        account.reasons = Counter(row.rejection[0] for row in rows if row.rejection)
        account.accepted = sum(not row.rejection for row in rows)
        yield account


def set_aside(cases: Cases, scanner: Scanner) -> pl.DataFrame:
    rows = (
        (
            *_origin(row),
            scanner.pseudonym(row.case_id) or None,
            reason,
            scanner.masked(detail),
            None,
        )
        for file in cases.files.all
        for row in file.rows
        for reason, detail in filter(None, [row.rejection])
    )
    return frame_of("rejected", rows)


def case_tables(
    found: Cases, lanes: Mapping[str, Lane], rules: Rules, scanner: Scanner
) -> dict[str, pl.DataFrame]:
    cases = found.by_id.items()
    used = {lane.name for _, case in cases for lane in case.lanes}
    rows: dict[str, Iterable[Any]] = {
        "cases": map(_case_row, found.by_id.values()),
        "candidates": (
            (case_id, position, ref, *rest)
            for case_id, case in cases
            if "candidate_snapshot" not in case.withheld
            for position, (ref, rest) in enumerate(case.candidates.items(), 1)
        ),
        "missing_fields": (
            (case_id, path, gap.kind, gap.detail)
            for case_id, case in cases
            for path, gap in sorted(missing_fields(case).items())
        ),
        "case_reasons": (
            (case_id, *reason) for case_id, case in cases for reason in reasons(case, rules)
        ),
        "lanes": (
            (lane.name, position, list(lane.requires))
            for position, lane in enumerate([*lanes.values(), UNASSIGNED], 1)
            if lane.always_reported or lane.name in used
        ),
        "overlays": (
            (case_id, *_origin(row), sorted(row.fields))
            for case_id, case in cases
            for row in case.row.overlays
        ),
        "judgements": (
            _judgement_row(one, case, scanner)
            for case_id, case in cases
            for one in found.judgements.get(case_id, ())
        ),
        "approvals": (
            _statement_row(one, case)
            | {"owner": one.person, "approved_at": one.made_at}
            | one.answers
            for case_id, case in cases
            for one in found.approvals.get(case_id, ())
        ),
        "privacy_findings": (
            (case_id, *finding) for case_id, case in cases for finding in sorted(set(case.findings))
        ),
        "family_ties": (row for family in found.families for row in _tie_rows(family)),
    }
    return {table: frame_of(table, table_rows) for table, table_rows in rows.items()}


def lock_sha256(tables: Mapping[str, pl.DataFrame], leaked_tasks: set[str]) -> str:
    """Of all that the lock decides, so a build's id is the same before and after it is written."""
    decided = [tables["cases"]["split"].to_list(), sorted(leaked_tasks)]
    decided += (
        tables[name]["standing", "input_sha256"].rows() for name in ("judgements", "approvals")
    )
    return canonical.sha256(json.dumps(decided))


def _origin(row: CaseRow) -> tuple[str, str, int]:
    return row.file.source, row.file.name, row.row


def _placed(row: CaseRow) -> dict[str, Any]:
    return {
        "case_id": row.case_id,
        "source": row.file.source,
        "file": row.file.name,
        "row": row.row,
    }


def _case_row(case: Case) -> dict[str, Any]:
    origin, value, withheld = case.row, case.values.get, case.withheld
    row = {name: inner for name, inner in case.values.items() if name in _COLUMNS}
    row |= case.stored_json | dict.fromkeys(name for name in withheld if name in row)
    row |= _placed(origin) | {
        "lanes": [lane.name for lane in case.lanes],
        "family_id": case.family_id,
        "split": case.split,
        "extra": canonical.verbatim(origin.extra | origin.context),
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
    seen = said.input_sha256 if case.withheld.isdisjoint(INPUT_FIELDS) else None
    return _placed(said.row) | {"input_sha256": seen, "standing": said.standing}


def _judgement_row(said: Judgement, case: Case, scanner: Scanner) -> dict[str, Any]:
    answers = (
        {
            "field": scanner.masked(path),
            "value": canonical.canonical(scanner.masked(value, path.removeprefix("expected."))),
        }
        for path, value in said.answers.items()
    )
    return _statement_row(said, case) | {
        "labeller": said.person,
        "role": said.role,
        "labeller_kind": said.labeller_kind,
        "labelled_at": said.made_at,
        "answers": list(answers),
        "note": scanner.masked(said.note),
    }


def _tie_rows(family: Family) -> Iterator[tuple[str, str, str, str | None]]:
    if len(family.cases) > 1:
        shared = family.shared_ties()
        for case_id, ties in family.ties.items():
            for tie in sorted(tie for tie in ties if tie in shared):
                yield case_id, family.id, tie.kind, family.shown(tie)
