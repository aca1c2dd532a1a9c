"""Say what each reason means, roughly how much work its fix is, and how to do it."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from goldcase_schemas import vocabulary as words
from goldcase_schemas.fields import Field


def of_ledger_reason(reason: str) -> str:
    return _meaning(words.REJECTED_REASONS | words.SKIPPED_REASONS, reason)


def of_bundle_status(status: str) -> str:
    return _meaning(words.BUNDLE_FAILURES, status)


def of_kind_status(status: str) -> str:
    return _meaning(words.KIND_STATUSES, status)


def of_blocker(reason: str) -> str:
    family, _, subject = reason.partition(":")
    if reason == "missing:input":
        return "it needs input, input_text, or a clue in input_clues"
    if family == "missing" and (field := _field(subject)):
        choices = f": {', '.join(field.choices)}" if field.choices else ""
        return _plain(f"it needs {subject} ({field.meaning}{choices})")
    known = words.BLOCKING_REASONS | words.SHADOW_REASONS
    return _meaning(known, reason, f"{family}:FIELD", f"{family}:VALUE")


def _field(name: str) -> Field | None:
    # The lanes import polars, which a compile that has nothing to do must not wait for.
    from goldcase.lanes.registry import DOCUMENTED_FIELDS

    return DOCUMENTED_FIELDS.get(name)


def _meaning(known: dict[str, str], *forms: str) -> str:
    return next((_plain(known[form]) for form in forms if form in known), "")


def _plain(sentence: str) -> str:
    """Return a sentence of the reference without its code marks, which reports would escape."""
    return sentence.replace("`", "")


_MOST_IDS = 24
_IDS = "ID..."
_EDIT = f"goldcase edit {_IDS}"
APPROVE = f"goldcase approve {_IDS} --owner NAME --privacy"
_LABEL = (
    "goldcase review --labeller NAME  or  goldcase label sheet --labeller NAME, for each labeller"
)


class Remedy(NamedTuple):
    needs: str
    effort: int  # 1 is a word or a command, 2 a decision, 4 some research, 8 and up a new case
    fix: str = _EDIT


_REMEDIES = {
    "missing:input": Remedy("an input", 4),
    "missing:candidate_snapshot": Remedy(
        "a snapshot", 4, "goldcase freeze  if you have a provider, or else  " + _EDIT
    ),
    "missing:gold_target": Remedy("a target", 2),
    "missing:expected_action": Remedy("an expected action", 2),
    "gold_not_in_corpus": Remedy("gold that the corpus has", 2),
    "excluded": Remedy("an end to the exclusion", 16, "take `exclude` out of its overlay"),
    "nothing_used": Remedy("a used item", 32, "nothing: such turns are counted, and not scored"),
    "missing:note": Remedy("a note on the dispute", 1),
    "missing:claim_scope": Remedy("a claim_scope, to have a lane", 1),
    "missing:observed_at": Remedy("a time of observation", 1),
    "missing:source_tier": Remedy("a source tier", 1),
    "missing:valid_until": Remedy("an expiry date", 1),
    "empty_snapshot": Remedy("candidates to rank", 8),
    "snapshot_hash_mismatch": Remedy("the snapshot that was pinned, or its hash", 2),
    "gold_not_in_snapshot": Remedy(
        "the target among the candidates",
        8,
        f"{_EDIT}  or, if judgements give the target, label it again",
    ),
    "contradictory_gold": Remedy("an action that fits the target", 2),
    "synthetic_snapshot": Remedy(
        "a real snapshot", 16, f"{_EDIT} --field lanes  to take it out of this lane"
    ),
    "expired": Remedy(
        "a renewed role",
        4,
        f"{_EDIT}  to set a new valid_until; the case then needs new labels and a new approval",
    ),
    "overlay_conflict": Remedy(
        "gold that its overlay and its labellers agree on",
        2,
        f"take the gold out of the overlay, or have it judged again:  goldcase label sheet {_IDS} "
        "--labeller NAME",
    ),
    "observed_in_future": Remedy("a past time of observation", 1, f"{_EDIT} --field observed_at"),
    "task_leaked": Remedy(
        "an export that rightly has the task", 8, "add an export whose period has the task"
    ),
    "disputed": Remedy(
        "a ruling",
        2,
        "goldcase label sheet --disputed --labeller NAME  and then  goldcase label import FILE",
    ),
    "privacy_failed": Remedy(
        "a privacy check that passes", 4, f"{_EDIT} --field privacy_check.passed  once it is mended"
    ),
    "privacy_finding": Remedy(
        "personal data taken out",
        2,
        "take it out of the file, or use privacy.redact_keys, a [[privacy.allow]] with a new "
        f"reason, or  {_EDIT}",
    ),
    "no_independent_owner": Remedy("an owner", 1, APPROVE),
    "privacy_unchecked": Remedy("a privacy check", 1, APPROVE),
    "not_double_labeled": Remedy("more labellers", 3, _LABEL),
    "model_labelled": Remedy("labels by people", 4, _LABEL),
    "stale_labels": Remedy(
        "a second look at what changed", 1, "label or approve it again, or undo the change"
    ),
    "weak_labels": Remedy(
        "better than weak labels", 16, f"{_EDIT} --field provenance  once people have labelled it"
    ),
}


def remedy_for(reason: str) -> Remedy:
    kind, _, subject = reason.partition(":")
    from goldcase.lanes.gold import GoldField

    field = _field(subject) if kind == "missing" else None
    if isinstance(field, GoldField) and field.needs:
        return Remedy(field.needs, field.effort)
    usual = {
        "invalid": Remedy(f"a valid {subject}", 1),
        "maturity": Remedy(f"a maturity past {subject}", 4),
    }
    return _REMEDIES.get(reason) or usual.get(kind) or Remedy(subject or reason, 2)


def for_cases(fix: str, case_ids: Sequence[str]) -> str:
    """Return a fix with the ids filled in, unless they are many or could be read as options."""
    is_safe = len(case_ids) <= _MOST_IDS and not any(name.startswith("-") for name in case_ids)
    return fix.replace(_IDS, shlex.join(case_ids)) if is_safe else fix
