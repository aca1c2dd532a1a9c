"""Turn catalogs, overlays, judgements and approvals into cases."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from goldcase.cases.adjudication import decide
from goldcase.cases.case import Case, validate
from goldcase.cases.families import Family, find_families, swallowing
from goldcase.cases.merge import apply_overlays, lost_rows, unique_cases
from goldcase.cases.rows import CaseFiles
from goldcase.cases.screening import hide_ids, idle_allowances, redact, screen
from goldcase.cases.splits import assign_splits, twins_across_the_split
from goldcase.cases.statements import (
    Judgement,
    Statement,
    approval_of,
    by_case,
    judgement_of,
    weigh,
)
from goldcase.config.load import Config
from goldcase.names import counted, listing, quote
from goldcase.privacy.scanner import Scanner
from goldcase.progress import Progress
from goldcase.store.lock import Lock


@dataclass(frozen=True)
class Cases:
    files: CaseFiles
    by_id: dict[str, Case]
    judgements: dict[str, list[Judgement]]
    approvals: dict[str, list[Statement]]
    families: list[Family]
    warnings: list[str]
    split_warnings: list[str]  # no part of a build, since the next compile would not repeat them

    @property
    def task_ids(self) -> set[str]:
        return {case.values["task_id"] for case in self.by_id.values() if "task_id" in case.values}


def compile_cases(files: CaseFiles, config: Config[Any], lock: Lock, progress: Progress) -> Cases:
    """What must be remembered is added to `lock`."""
    scanner, warnings = Scanner(config.privacy), list[str]()
    typed_ids = hide_ids(files, scanner)
    rows = unique_cases(files.catalogs, warnings)
    apply_overlays(rows, files.overlays)
    for row in (*rows.values(), *(row for file in files.judgements for row in file.rows)):
        redact(row, scanner)
    judgements = by_case(files.judgements, rows, judgement_of)
    approvals = by_case(files.approvals, rows, approval_of)
    cases = {}
    for count, (case_id, row) in enumerate(rows.items(), 1):
        case = validate(row, config.lanes)
        judged, approved = judgements.get(case_id, []), approvals.get(case_id, [])
        if judged or approved:
            weigh([*judged, *approved], case.input_sha256, config.gold, lock)
            case = decide(case, judged, approved, config.gold.min_labellers, config.lanes)
        screen(case, typed_ids.get(case_id, case_id), scanner)
        cases[case_id] = case
        if count % 1_000 == 0:
            progress(f"checking cases: {count:,} of {len(rows):,}")
    families = find_families(list(cases.values()))
    moves = assign_splits(families, config.split.holdout, lock)
    warnings += (warning for file in files.all for warning in lost_rows(file))
    warnings += [*_unexplained(judgements), *_withheld(cases), *swallowing(families)]
    warnings += [
        *twins_across_the_split(cases.values()),
        *idle_allowances(cases.keys() | typed_ids.values(), scanner),
    ]
    return Cases(files, cases, judgements, approvals, families, warnings, moves)


def _unexplained(judgements: dict[str, list[Judgement]]) -> Iterator[str]:
    for case_id, judged in judgements.items():
        rulings = [one for one in judged if one.role == "adjudicator"]
        if rulings and all(one.standing == "no_note" for one in rulings):
            yield f"{rulings[-1].row.place}: the ruling on {quote(case_id)} needs a note to count"


def _withheld(cases: dict[str, Case]) -> Iterator[str]:
    if blocked := [case_id for case_id, case in cases.items() if case.withheld]:
        yield (
            f"personal data or a secret blocks {counted(len(blocked), 'case')}: "
            f"{listing(blocked, most=3)}. `goldcase explain ID` says where it is"
        )
