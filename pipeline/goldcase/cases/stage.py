"""Turn catalogs and overlays into the case tables."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from goldcase.cases import canonical
from goldcase.cases.case import Case, validate
from goldcase.cases.merge import apply_overlays, lost_rows, unique_cases
from goldcase.cases.reasons import Rules, missing_fields, reasons
from goldcase.cases.rows import CaseFile
from goldcase.population.ledger import Account
from goldcase.progress import Progress
from goldcase_schemas.fields import GOLD_FIELDS, INPUT_FIELDS
from goldcase_schemas.lanes import UNASSIGNED, Lane
from goldcase_schemas.tables import frame_of


@dataclass(frozen=True)
class Cases:
    files: list[CaseFile]
    cases: list[Case]
    lanes: Mapping[str, Lane]

    @property
    def task_ids(self) -> set[str]:
        return {case.values["task_id"] for case in self.cases if "task_id" in case.values}

    def accounts(self) -> Iterator[Account]:
        for found in self.files:
            file, rows = found.file, found.rows
            account = Account(file.source, file.config.kind, file.name, found.sha256, len(rows))
            account.reasons = Counter(row.rejection[0] for row in rows if row.rejection)
            account.accepted = sum(not row.rejection for row in rows)
            yield account

    def set_aside(self) -> pl.DataFrame:
        rows = (
            (row.file.source, row.file.name, row.row, row.case_id or None, *row.rejection, None)
            for file in self.files
            for row in file.rows
            if row.rejection
        )
        return frame_of("rejected", rows)

    def tables(self, rules: Rules) -> dict[str, pl.DataFrame]:
        blocking = {file.file.source: file.blocking_maturity for file in self.files}
        used = {lane.name for case in self.cases for lane in case.lanes}
        rows: dict[str, Any] = {
            "cases": map(_case_row, self.cases),
            "candidates": (
                (case.row.case_id, position, ref, *rest)
                for case in self.cases
                for position, (ref, rest) in enumerate(case.candidates.items(), 1)
            ),
            "missing_fields": (
                (case.row.case_id, path, gap.kind, gap.detail)
                for case in self.cases
                for path, gap in sorted(missing_fields(case).items())
            ),
            "case_reasons": (
                (case.row.case_id, *reason)
                for case in self.cases
                for reason in reasons(case, rules, blocking[case.row.file.source])
            ),
            "lanes": (
                (lane.name, position, list(lane.requires))
                for position, lane in enumerate([*self.lanes.values(), UNASSIGNED], 1)
                if lane.always_reported or lane.name in used
            ),
        }
        return {table: frame_of(table, table_rows) for table, table_rows in rows.items()}


def compile_cases(
    catalogs: Sequence[CaseFile],
    overlays: Sequence[CaseFile],
    lanes: Mapping[str, Lane],
    progress: Progress,
    warnings: list[str],
) -> Cases:
    rows = unique_cases(catalogs, warnings)
    apply_overlays(rows, overlays)
    warnings += (warning for file in (*catalogs, *overlays) for warning in lost_rows(file))
    cases = []
    for count, row in enumerate(rows.values(), 1):
        cases.append(validate(row, lanes))
        if count % 1_000 == 0:
            progress(f"checking cases: {count:,} of {len(rows):,}")
    return Cases([*catalogs, *overlays], cases, lanes)


def _case_row(case: Case) -> dict[str, Any]:
    origin, value = case.row, case.values.get
    is_rolling = value("rolling") or any(lane.expires for lane in case.lanes)
    row = {name: inner for name, inner in case.values.items() if "." not in name}
    row |= case.stored_json | {
        "case_id": origin.case_id,
        "source": origin.file.source,
        "file": origin.file.name,
        "row": origin.row,
        "lanes": [lane.name for lane in case.lanes],
        "family_id": origin.case_id,
        "split": "rolling" if is_rolling else "dev",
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
    # A hash that left out an invalid field would be the hash of some other case.
    if not any(map(case.is_invalid, INPUT_FIELDS)):
        row["input_sha256"] = canonical.input_sha256(row)
        if not any(map(case.is_invalid, GOLD_FIELDS)):
            row["case_sha256"] = canonical.case_sha256(row)
    return row


def _default_labeller(case: Case) -> str | None:
    gap = case.gap("adjudication.labeller_kind")
    return None if gap and gap.kind in ("invalid", "placeholder") else "human"
