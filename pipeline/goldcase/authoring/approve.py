"""Record who answers for a case, and that they checked it for personal data."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

import polars as pl

from goldcase.authoring.editor import Editor, json_lines
from goldcase.authoring.open_cases import OpenCase
from goldcase.core.cells import missing_kind
from goldcase.core.config.tables import GoldConfig
from goldcase.core.errors import ConfigError
from goldcase.core.names import counted, listing, quote, suggest
from goldcase.core.results import Written

CAN_BE_APPROVED = (
    pl.col("input_sha256").is_not_null()
    & ~pl.col("has_finding")
    & ~pl.col("has_overlay_conflict")
    & pl.col("privacy_check.passed").fill_null(True)
)


def is_settled(gold: GoldConfig) -> pl.Expr:
    """Return a filter for the cases on whose gold enough labellers agree, or that have a ruling."""
    statuses = ["double_labeled", "adjudicated", *["single_labeled"] * (gold.min_labellers == 1)]
    return pl.col("adjudication.status").is_in(statuses)


def checked_owner(editor: Editor, owner: str | None) -> str:
    """Return the name of someone who may own a case, or raise ConfigError."""
    if owner is None:
        raise ConfigError("an approval needs an owner", "Give --owner, or the lane an  owner")
    owner = editor.person(owner, "--owner")
    if missing_kind("adjudication.owner", owner):
        raise ConfigError(f"--owner: {quote(owner)} is a placeholder", "Say who it is.")
    if not editor.config.gold.is_independent(owner):
        raise ConfigError(
            f"{quote(owner)} is in gold.not_owners, so cannot own a case",
            "Name someone who did not build the system under test.",
        )
    return owner


def approve_settled(editor: Editor, lane: str, owner: str | None, privacy: bool) -> Written:
    """Approve each settled case of a lane, by default as the lane's own owner."""
    lanes, gold = editor.config.lanes, editor.config.gold
    if lane not in lanes:
        raise ConfigError(f"--lane: {quote(lane)} is not a lane", suggest(lane, lanes))
    settled = editor.cases.frame.filter(pl.col("lanes").list.contains(lane), is_settled(gold))
    fit, unfit = (
        settled.filter(rule)["case_id"].to_list() for rule in (CAN_BE_APPROVED, ~CAN_BE_APPROVED)
    )
    written = approve(editor, fit, owner or lanes[lane].owner, privacy)
    if unfit:
        names = listing(unfit, most=3)
        written.warnings.append(
            f"left out {names}, which `goldcase explain ID` shows to be blocked"
        )
    return written


def approve(editor: Editor, case_ids: Sequence[str], owner: str | None, privacy: bool) -> Written:
    owner = checked_owner(editor, owner)
    cases = editor.cases.named(case_ids)
    for case in cases:
        _check(case, privacy)
    same = {case.id: case for case in cases if _is_approved(case, owner, privacy)}
    new = [case for case in cases if case.id not in same]
    warnings = [f"{counted(len(same), 'case')} had this approval: {listing(same, most=3)}"]
    written = Written(None, None, [], [])
    if new:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        said = {"owner": owner, "privacy_checked": privacy, "approved_at": now}
        indexes = pl.Series([case.values["index"] for case in new])
        hashes = dict(editor.cases.labelled.frames.content_hashes(indexes).iter_rows())
        rows = (
            {"case_id": case.id, **said}
            | {
                "input_sha256": case.values["input_sha256"],
                "content_sha256": hashes[case.values["index"]],
            }
            for case in new
        )
        ids = (case.id for case in new)
        written = editor.add_file("approvals", "approvals", f"{owner}.jsonl", json_lines(rows), ids)
    return replace(written, warnings=warnings if same else [])


def _check(case: OpenCase, privacy: bool) -> None:
    name, fix = quote(case.id), "Nothing was approved. `goldcase explain` has the details."
    if not case.values["input_sha256"]:
        raise ConfigError(f"the input of {name} is invalid, so it has no hash to approve", fix)
    if case.values["has_finding"]:
        raise ConfigError(f"{name} has personal data in {listing(case.values['withheld'])}", fix)
    if privacy and case.values["privacy_check.passed"] is False:
        raise ConfigError(
            f"{case.place}: {name} is declared to have failed its privacy check",
            "If that is mended, set privacy_check.passed where it is declared, or in an overlay.",
        )


def _is_approved(case: OpenCase, owner: str, privacy: bool) -> bool:
    standing = [approval for approval in case.approvals if approval["standing"] == "counted"]
    is_checked = any(approval["privacy_checked"] for approval in standing)
    is_owner = bool(standing) and case.values["adjudication.owner"] == owner
    return is_owner and (is_checked or not privacy)
