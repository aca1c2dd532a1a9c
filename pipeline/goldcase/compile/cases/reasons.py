"""Why a case is blocked, or only shadow, in a lane. The readiness views just add these up."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from goldcase.compile.cases.case import Case, Gap
from goldcase.core.canonical import sha256
from goldcase.core.cells import is_yes
from goldcase.core.config.tables import GoldConfig
from goldcase.core.names import fold
from goldcase_schemas.lanes import ALTERNATIVES, UNASSIGNED, Lane
from goldcase_schemas.vocabulary import NO_TARGET, SYNTHETIC

_NEEDED_TO_GATE = ("observed_at", "source_tier")


@dataclass(frozen=True)
class Rules:
    gold: GoldConfig
    window_end: datetime | None
    leaked_tasks: set[str]


def reasons(case: Case, rules: Rules) -> Iterator[tuple[str, str, str]]:
    """`(lane, reason, severity)` for each lane of the case."""
    everywhere = list(_faults(case, rules))
    doubts = list(_doubts(case, rules.gold))
    for lane in case.lanes:
        for reason in dict.fromkeys([*everywhere, *_unmet_needs(case, lane, rules)]):
            yield lane.name, reason, "blocked"
        for reason in doubts:
            yield lane.name, reason, "shadow"


def missing_fields(case: Case) -> dict[str, Gap]:
    """Each field that is there but unusable, and each absent one that readiness asks for."""
    asked = [*(path for lane in case.lanes for path in _required(case, lane)), *_NEEDED_TO_GATE]
    asked += ["adjudication", "privacy_check", *["note"] * _owes_a_note(case)]
    if not case.has_input:
        asked += ["input_text", "input_clues"]
    return {path: gap for path in asked if (gap := case.gap(path))} | case.gaps


def _faults(case: Case, rules: Rules) -> Iterator[str]:
    """What blocks a case in every lane."""
    value = case.values.get
    yield from (f"invalid:{path}" for path in case.gaps if case.is_invalid(path))
    if not (case.has_input or case.is_invalid("input_text") or case.is_invalid("input_clues")):
        yield "missing:input"
    # These two have trusting defaults, which must not settle what a person left undecided.
    for path in ("provenance", "adjudication.labeller_kind"):
        if case.gaps.get(path) == Gap("placeholder"):
            yield f"missing:{path}"
    declared, snapshot = value("snapshot_sha256"), case.stored_json.get("candidate_snapshot")
    if declared and snapshot and fold(declared) != sha256(snapshot):
        yield "snapshot_hash_mismatch"
    if value("expected_action") == "confirm" and value("gold_target") in NO_TARGET:
        yield "contradictory_gold"
    if value("task_id") in rules.leaked_tasks:
        yield "task_leaked"
    if value("adjudication.status") == "disputed":
        yield "disputed"
    if case.overlay_conflicts:
        yield "overlay_conflict"
    if value("exclude"):
        yield "excluded"
    if _owes_a_note(case) and case.gap("note"):
        yield "missing:note"
    if case.has_failed_check:
        yield "privacy_failed"
    if case.has_finding:
        yield "privacy_finding"
    if (maturity := value("maturity")) and fold(maturity) in case.row.terms.blocking_maturity:
        yield f"maturity:{maturity.strip()}"


def _unmet_needs(case: Case, lane: Lane, rules: Rules) -> Iterator[str]:
    value = case.values.get
    for path in _required(case, lane):
        if (gap := case.gap(path)) and gap.kind != "invalid":
            yield f"missing:{path}"
    if lane is UNASSIGNED and value("lanes") == []:
        yield "missing:lanes"
    if lane.ranks_snapshot and value("candidate_snapshot") == []:
        yield "empty_snapshot"
    if lane.ranks_snapshot and case.candidates:
        target = value("gold_target")
        if target and target not in NO_TARGET and target not in case.candidates:
            yield "gold_not_in_snapshot"
    if "expected.used" in lane.requires and (used := value("expected.used")) is not None:
        if not used:
            yield "nothing_used"
        elif case.candidates and not any(map(case.has_candidate, used)):
            yield "gold_not_in_snapshot"
    if lane.needs_real_snapshot and value("provenance") in SYNTHETIC:
        yield "synthetic_snapshot"
    valid_until = value("valid_until")
    if lane.expires and valid_until and rules.window_end and valid_until < rules.window_end:
        yield "expired"


def _doubts(case: Case, gold: GoldConfig) -> Iterator[str]:
    """What keeps a case that can be scored from gating."""
    value = case.values.get
    owner, status = value("adjudication.owner"), value("adjudication.status")
    if not (owner and gold.is_independent(owner)):
        yield "no_independent_owner"
    one_is_enough = status == "single_labeled" and gold.min_labellers == 1
    if status not in ("double_labeled", "adjudicated", "disputed") and not one_is_enough:
        yield "not_double_labeled"
    if value("adjudication.labeller_kind") == "model" and not gold.allow_model_labels:
        yield "model_labelled"
    if value("provenance") == "weak":
        yield "weak_labels"
    if case.lacks_specs:
        yield "gold_not_in_corpus"
    if case.is_stale:
        yield "stale_labels"
    if value("privacy_check.passed") is None:
        yield "privacy_unchecked"
    for path in _NEEDED_TO_GATE:
        if value(path) is None and not case.is_invalid(path):
            yield f"missing:{path}"


def _required(case: Case, lane: Lane) -> list[str]:
    if lane is UNASSIGNED and case.is_invalid("lanes"):
        return []
    return [
        path
        for path in lane.requires
        if (path not in ALTERNATIVES or case.gap(ALTERNATIVES[path]) is not None)
        and case.disputed.isdisjoint([path, ALTERNATIVES.get(path)])
    ]


def _owes_a_note(case: Case) -> bool:
    """For a dispute that the catalog declares. Judgements have notes of their own."""
    if not case.row.terms.disputes_need_note:
        return False
    marks = (mark for key, mark in case.row.extra.items() if fold(key).strip("_") == "disputed")
    is_declared = case.values.get("adjudication.status") == "disputed" and not case.disputed
    return is_declared or any(map(is_yes, marks))
