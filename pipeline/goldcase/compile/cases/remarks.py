"""What overlays, judgements and approvals say of cases, ready to be looked up by id."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from goldcase.compile.cases.catalogs import CaseSources
from goldcase.compile.cases.merge import overlays_by_case
from goldcase.compile.cases.rows import CaseRow
from goldcase.compile.cases.screening import redact
from goldcase.compile.cases.statements import (
    Judgement,
    Said,
    Statement,
    approval_of,
    by_case,
    judgement_of,
)
from goldcase.core.person_names import first_spellings
from goldcase.core.privacy.scanner import Scanner

_UNKNOWN_CASE = ("unknown_case", "no catalog has a case with this id")


@dataclass(frozen=True)
class Remarks:
    """By pseudonym, since a row may name its case as it was typed or as it is shown."""

    overlays: dict[str, list[CaseRow]]
    judgements: dict[str, list[Judgement]]
    approvals: dict[str, list[Statement]]

    @classmethod
    def of(cls, sources: CaseSources, scanner: Scanner) -> Self:
        """The rows that cannot be used are rejected."""
        for row in (row for file in sources.remarks for row in file.rows):
            row.case_id = scanner.pseudonym(row.case_id)
        for row in (row for file in sources.judgements for row in file.rows):
            redact(row, scanner)
        judgements = by_case(sources.judgements, judgement_of)
        everyone = [one for of_a_case in judgements.values() for one in of_a_case]
        spellings = first_spellings(one.person for one in everyone)
        for one in everyone:
            one.person = spellings[one.person]
        approvals = by_case(sources.approvals, approval_of)
        return cls(overlays_by_case(sources.overlays), judgements, approvals)


def own_copies(said: Collection[Said], case_id: str) -> list[Said]:
    """Weighing marks them, and a batch may be worked on twice."""
    return [replace(one, row=replace(one.row, case_id=case_id)) for one in said]


def reject_unknown(sources: CaseSources, pseudonyms: Collection[str]) -> None:
    for row in (row for file in sources.remarks for row in file.rows):
        is_no_remark = row.rejection and row.rejection[0] == "not_submitted"
        if row.case_id and row.case_id not in pseudonyms and not is_no_remark:
            row.rejection = _UNKNOWN_CASE
