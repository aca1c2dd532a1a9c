"""The privacy steps of a case: redact before it is hashed, and scan once it is whole."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from goldcase.cases.canonical import canonical, sha256
from goldcase.cases.case import Case, Finding, Gap
from goldcase.cases.rows import CaseFiles, CaseRow
from goldcase.names import fold, listing, storable
from goldcase.privacy.scanner import Scanner

# It names a colleague on purpose, who may well go by an e-mail address.
_UNSCANNED = ("adjudication",)


def hide_ids(files: CaseFiles, scanner: Scanner) -> dict[str, str]:
    """Give a pseudonym to each case whose id is personal data. Returns their ids as typed."""
    hidden = {}
    for row in (row for file in files.catalogs for row in file.rows):
        shown = scanner.pseudonym(row.case_id)
        allowed = scanner.config.reason_to_allow(row.file.source, "case_id", row.case_id, shown)
        if shown != row.case_id and not allowed:
            hidden[row.case_id] = shown
    for row in (row for file in files.all for row in file.rows):
        row.case_id = hidden.get(row.case_id, row.case_id)
    return {shown: typed for typed, shown in hidden.items()}


def idle_allowances(case_ids: Collection[str], scanner: Scanner) -> Iterator[str]:
    named = (name for entry in scanner.config.allow for name in entry.case_id)
    if unknown := [name for name in dict.fromkeys(named) if name not in case_ids]:
        yield f"[[privacy.allow]] names {listing(unknown, most=3)}, which no catalog has"


def redact(row: CaseRow, scanner: Scanner) -> None:
    whole = row.fields.get("candidate_snapshot")
    row.fields, row.extra, row.context = map(scanner.without, (row.fields, row.extra, row.context))
    if "snapshot_sha256" in row.fields and whole != row.fields.get("candidate_snapshot"):
        with suppress(ValueError):  # a pin may be of the snapshot as the file has it
            if fold(str(row.fields["snapshot_sha256"])) == sha256(canonical(whole)):
                del row.fields["snapshot_sha256"]


def screen(case: Case, typed_id: str, scanner: Scanner) -> None:
    row = case.row
    fields = {"case_id": typed_id} | row.fields
    places = [(name, name, value) for name, value in fields.items() if name not in _UNSCANNED]
    for key, value in (row.extra | row.context).items():
        shown = scanner.pseudonym(key, "")
        places.append((f"extra.{shown}", key, value if shown == key else {key: value}))
    for name, key, value in places:
        for path, kind in dict.fromkeys(scanner.findings(value, name, key)):
            reason = scanner.config.reason_to_allow(row.file.source, path, row.case_id, typed_id)
            case.findings.append(Finding(name, storable(path), kind, reason))
    withheld = case.withheld
    for path, gap in case.gaps.items():
        if gap.detail:
            detail = None if path.partition(".")[0] in withheld else scanner.masked(gap.detail)
            case.gaps[path] = Gap(gap.kind, detail)
    for name, key, _ in places:
        if name in withheld and name.startswith("extra."):
            row.context.pop(key, None)
            row.extra.pop(key, None)
            row.extra[name.removeprefix("extra.")] = None
