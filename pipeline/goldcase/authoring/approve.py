"""Record who answers for a case, and that they checked it for personal data."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from goldcase.authoring.session import Desk, json_lines
from goldcase.compile.cases.case import Case
from goldcase.core.cells import missing_kind
from goldcase.core.errors import ConfigError
from goldcase.core.names import counted, listing, quote
from goldcase.core.results import Written


def approve(desk: Desk, case_ids: Sequence[str], owner: str, privacy: bool) -> Written:
    owner = desk.person(owner, "--owner")
    if missing_kind("adjudication.owner", owner):
        raise ConfigError(f"--owner: {quote(owner)} is a placeholder", "Say who it is.")
    if not desk.config.gold.is_independent(owner):
        raise ConfigError(
            f"{quote(owner)} is in gold.not_owners, so cannot own a case",
            "Name someone who did not build the system under test.",
        )
    cases = desk.named(case_ids)
    for case in cases:
        _check(case, privacy)
    same = {at.row.case_id: at for at in cases if _is_approved(desk, at, owner, privacy)}
    new = [case for case in cases if case.row.case_id not in same]
    warnings = [f"{counted(len(same), 'case')} had this approval: {listing(same, most=3)}"]
    written = Written(None, None, [], [])
    if new:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        said = {"owner": owner, "privacy_checked": privacy, "approved_at": now}
        rows = (
            {"case_id": case.row.case_id, **said}
            | {"input_sha256": case.input_sha256, "content_sha256": case.content_sha256}
            for case in new
        )
        ids = (case.row.case_id for case in new)
        written = desk.keep("approvals", "approvals", f"{owner}.jsonl", json_lines(rows), ids)
    return replace(written, warnings=warnings if same else [])


def _check(case: Case, privacy: bool) -> None:
    name, fix = quote(case.row.case_id), "Nothing was approved. `goldcase explain` has the details."
    if not case.input_sha256:
        raise ConfigError(f"the input of {name} is invalid, so it has no hash to approve", fix)
    if case.has_finding:
        raise ConfigError(f"{name} has personal data in {listing(sorted(case.withheld))}", fix)
    if privacy and case.has_failed_check:
        raise ConfigError(
            f"{case.row.place}: {name} is declared to have failed its privacy check",
            "If that is mended, set privacy_check.passed where it is declared, or in an overlay.",
        )


def _is_approved(desk: Desk, case: Case, owner: str, privacy: bool) -> bool:
    approvals = desk.cases.approvals.get(case.row.case_id, [])
    counted_ones = [one for one in approvals if one.standing == "counted"]
    is_checked = any(one.answers["privacy_checked"] for one in counted_ones)
    is_owner = bool(counted_ones) and case.values.get("adjudication.owner") == owner
    return is_owner and (is_checked or not privacy)
