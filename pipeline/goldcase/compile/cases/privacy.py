"""Redact a case before it is hashed, and scan it for personal data once it is whole."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import polars as pl

from goldcase.compile.cases.rows import CaseRow
from goldcase.compile.cases.validation import Case, Finding, Gap
from goldcase.core.canonical import canonical, sha256
from goldcase.core.names import fold, listing, storable
from goldcase.core.privacy.prefilter import may_have_findings
from goldcase.core.privacy.scanner import Scanner
from goldcase_schemas.fields import INPUT_FIELDS

# `adjudication` names a colleague on purpose, who may well go by an e-mail address.
_UNSCANNED = ("adjudication",)
_FREE_TEXT = frozenset([*INPUT_FIELDS, "expected", "note", "aliases", "family", "gold_identity"])


def unused_allowances(case_ids: pl.Series, scanner: Scanner) -> Iterator[str]:
    """Yield a warning if an allowance names a case that does not exist."""
    named = (name for entry in scanner.config.allow for name in entry.case_id)
    if unknown := [
        name
        for name in dict.fromkeys(named)
        if name not in case_ids and scanner.pseudonym(name) not in case_ids
    ]:
        yield f"[[privacy.allow]] names {listing(unknown, most=3)}, which no catalog has"


def redact(row: CaseRow, scanner: Scanner) -> None:
    if not scanner.config.redact_keys:
        return
    whole = row.fields.get("candidate_snapshot")
    row.fields, row.extra, row.context = map(scanner.without, (row.fields, row.extra, row.context))
    if "snapshot_sha256" in row.fields and whole != row.fields.get("candidate_snapshot"):
        with suppress(ValueError):  # a pin may be of the snapshot as the file has it
            if fold(str(row.fields["snapshot_sha256"])) == sha256(canonical(whole)):
                del row.fields["snapshot_sha256"]


def scan_cases(cases: Sequence[tuple[Case, str]], scanner: Scanner) -> None:
    """Set each case's findings and withheld fields. Each comes with its id as it was typed."""
    values = [
        [{"case_id": typed_id}, case.row.fields, case.row.extra, case.row.context]
        for case, typed_id in cases
    ]
    for (case, typed_id), is_suspect in zip(cases, may_have_findings(scanner, values), strict=True):
        if is_suspect:
            _scan(case, typed_id, scanner)
        if case.has_failed_check:
            _withhold_text(case)
        for path, gap in case.gaps.items():
            if gap.detail:
                is_withheld = path.partition(".")[0] in case.withheld
                case.gaps[path] = Gap(gap.kind, None if is_withheld else scanner.masked(gap.detail))


def _withhold_text(case: Case) -> None:
    """Withhold all free text, since a person found something, such as a name, that no scan can."""
    case.withheld |= _FREE_TEXT.intersection(case.row.fields)
    case.row.extra, case.row.context = dict.fromkeys(case.row.extra), {}


def _scan(case: Case, typed_id: str, scanner: Scanner) -> None:
    row = case.row
    fields = {"case_id": typed_id} | row.fields
    places = [(name, name, value) for name, value in fields.items() if name not in _UNSCANNED]
    for key, value in (row.extra | row.context).items():
        shown = scanner.pseudonym(key, "")
        places.append((f"extra.{shown}", key, value if shown == key else {key: value}))
    source, ids = row.file.source, [row.case_id, typed_id]
    for name, key, value in places:
        for path, kind, found in dict.fromkeys(scanner.findings(value, name, key)):
            reason = scanner.allowances.reason(source, path, found, ids)
            case.findings.append(Finding(name, storable(path), kind, reason))
    case.findings = _one_a_place(case.findings)
    refused = [found for found in case.findings if not found.allowed_because]
    case.withheld = frozenset(found.field for found in refused if not found.is_unmapped)
    # No scorer, sheet or export gets an unmapped column, so masking it is enough.
    masked = {found.field for found in refused if found.is_unmapped}
    for key, value in (row.extra | row.context).items():
        if f"extra.{(shown := scanner.pseudonym(key, ''))}" in masked:
            row.context.pop(key, None)
            row.extra.pop(key, None)
            row.extra[shown] = scanner.masked(value, key)


def _one_a_place(findings: list[Finding]) -> list[Finding]:
    """Return one finding for each place and kind, which is allowed only if all its values are."""
    by_place: dict[tuple[str, str], Finding] = {}
    for found in findings:
        if by_place.setdefault((found.path, found.kind), found).allowed_because:
            by_place[found.path, found.kind] = found
    return list(by_place.values())
