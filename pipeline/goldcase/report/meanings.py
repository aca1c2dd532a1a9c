"""The sentence that a report puts beside a word. `expired` has two, so each table asks its own."""

from goldcase_schemas import vocabulary as words
from goldcase_schemas.fields import FIELDS


def of_ledger_reason(reason: str) -> str:
    return _meaning(words.REJECTED_REASONS | words.SKIPPED_REASONS, reason)


def of_bundle_status(status: str) -> str:
    return _meaning(words.BUNDLE_FAILURES, status)


def of_kind_status(status: str) -> str:
    return _meaning(words.KIND_STATUSES, status)


def of_blocker(reason: str) -> str:
    family, _, subject = reason.partition(":")
    if reason == "missing:input":
        return "it needs input_text, or a clue in input_clues"
    if family == "missing" and (field := FIELDS.get(subject)):
        choices = f": {', '.join(field.choices)}" if field.choices else ""
        return _plain(f"it needs {subject} ({field.meaning}{choices})")
    known = words.BLOCKING_REASONS | words.SHADOW_REASONS
    return _meaning(known, reason, f"{family}:FIELD", f"{family}:VALUE")


def _meaning(known: dict[str, str], *forms: str) -> str:
    return next((_plain(known[form]) for form in forms if form in known), "")


def _plain(sentence: str) -> str:
    """Reports escape all markup, so the reference's code marks would show."""
    return sentence.replace("`", "")
