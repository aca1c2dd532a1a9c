"""All that can be settled of a case without a look at any other."""

import hashlib
from dataclasses import dataclass, field

import orjson

from goldcase.compile.cases.adjudication import adjudicated, approved
from goldcase.compile.cases.case import Case, validate
from goldcase.compile.cases.merge import lay_over
from goldcase.compile.cases.remarks import Remarks, own_copies
from goldcase.compile.cases.rows import CaseRow
from goldcase.compile.cases.screening import redact, screen_all
from goldcase.compile.cases.statements import Judgement, Statement, weigh
from goldcase.core.canonical import verbatim
from goldcase.core.config.tables import GoldConfig
from goldcase.core.privacy.scanner import Scanner
from goldcase.store.lock import Bindings
from goldcase_schemas.lanes import Lane


@dataclass
class Checked:
    """It is a case unless another row turns out to have its id."""

    case: Case
    typed_id: str
    pseudonym: str
    fingerprint: str  # of the row as its catalog has it
    judgements: list[Judgement] = field(default_factory=list)
    approvals: list[Statement] = field(default_factory=list)
    bindings: Bindings = field(default_factory=dict)


@dataclass(frozen=True)
class Checker:
    scanner: Scanner
    lanes: dict[str, Lane]
    gold: GoldConfig
    remarks: Remarks
    bindings: Bindings

    def check(self, rows: list[CaseRow]) -> list[Checked]:
        """Those of them that are not rejected."""
        found = [self._check(row) for row in rows if not row.rejection]
        screen_all([(one.case, one.typed_id) for one in found], self.scanner)
        return found

    def _check(self, row: CaseRow) -> Checked:
        typed, remarks, fingerprint = row.case_id, self.remarks, _fingerprint(row)
        shown = self.scanner.pseudonym(typed)
        source = row.file.source
        if shown != typed and not self.scanner.allows(source, "case_id", typed, [typed, shown]):
            row.case_id = shown
        lay_over(row, remarks.overlays.get(shown, ()))
        redact(row, self.scanner)
        one = Checked(validate(row, self.lanes), typed, shown, fingerprint)
        if shown in remarks.judgements:
            one.judgements = own_copies(remarks.judgements[shown], row.case_id)
            one.bindings |= weigh(one.judgements, one.case, self.gold, self.bindings)
            one.case = adjudicated(one.case, one.judgements, self.gold.min_labellers, self.lanes)
        if shown in remarks.approvals:  # last, since they are of the gold too
            one.approvals = own_copies(remarks.approvals[shown], row.case_id)
            one.bindings |= weigh(one.approvals, one.case, self.gold, self.bindings)
            one.case = approved(one.case, one.approvals, self.lanes)
        return one


def _fingerprint(row: CaseRow) -> str:
    content = [row.fields, row.extra]
    try:
        text = orjson.dumps(content, _number, orjson.OPT_SORT_KEYS)
    except TypeError:
        text = verbatim(content).encode()
    return hashlib.sha256(text).hexdigest()[:32]


def _number(typed: float) -> float:
    return int(typed) if typed.is_integer() else float(typed)
