"""Check one value against its field. Each function raises ValueError with the cause."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from goldcase.core.canonical import canonical
from goldcase.core.cells import as_text
from goldcase.core.names import fold, is_text, listing, quote
from goldcase_schemas.fields import EVIDENCE_CHOICES, Field

Instants = Mapping[str, datetime]


def checked(field: Field, value: Any, instants: Instants) -> Any:
    """The value to store: as it came, but for a vocabulary's letter case and an id's padding."""
    match field.shape:
        case "id":
            return text(value).strip()
        case "text":
            return text(value)
        case "choice":
            return choice(value, field.choices)
        case "instant":
            return instant(value, instants)
        case "flag":
            _require(isinstance(value, bool), value, "true or false")
        case "number":
            _require(type(value) is int or isinstance(value, float), value, "a number")
        case "object":
            _require(isinstance(value, dict), value, "a JSON object")
        case "texts":
            kinds = (str, int, float) if field.name == "expected.labels" else (str, int)
            _require(_is_list_of(value, kinds), value, "a list of text")
        case "objects":
            _require(_is_list_of(value, dict), value, "a JSON list of objects")
    return value


def text(value: Any) -> str:
    typed = as_text(value)
    if typed is None:
        raise ValueError(f"{quote(value, 40)} is not text")
    if not (typed.isascii() or is_text(typed)):
        canonical(typed)  # which says why
    return typed


def vocabulary_word(typed: str) -> str:
    return fold(typed).replace("labelled", "labeled")


def choice(value: Any, choices: tuple[str, ...]) -> str:
    word = vocabulary_word(value) if isinstance(value, str) else ""
    if word not in choices:
        raise ValueError(f"{quote(value, 40)} is not one of {', '.join(choices)}")
    return word


def instant(value: Any, instants: Instants) -> datetime:
    if found := instants.get(as_text(value) or ""):
        return found
    raise ValueError(f"{quote(value, 40)} is not a full date or time")


def check_keys(gold: dict[str, Any], known: tuple[str, ...], what: str) -> None:
    """Refuse a key that scoring would not compare, since any answer would be right about it."""
    if unknown := [key for key in gold if key not in known and gold[key] is not None]:
        raise ValueError(
            f"{what} has {listing(unknown, most=3)}, but only {', '.join(known)} are compared"
        )


def check_evidence(evidence: dict[str, Any]) -> None:
    for entry in (evidence, *evidence.values()):
        for key, choices in EVIDENCE_CHOICES.items():
            if isinstance(entry, dict) and entry.get(key) is not None:
                choice(entry[key], choices)


def candidates(
    snapshot: list[dict[str, Any]], instants: Instants
) -> dict[str, tuple[datetime, str]]:
    """By ref, in order: when each candidate was retrieved, and its canonical text."""
    found: dict[str, tuple[datetime, str]] = {}
    for position, candidate in enumerate(snapshot, 1):
        try:
            ref, time = _filled(candidate, "candidate_ref"), _filled(candidate, "retrieved_at")
            if (ref := text(ref)) in found:
                raise ValueError(f"the candidate_ref {quote(ref)} is used twice")
            found[ref] = instant(time, instants), canonical(candidate)
        except ValueError as error:
            raise ValueError(f"candidate {position}: {error}") from None
    return found


def _filled(candidate: dict[str, Any], key: str) -> Any:
    if (value := candidate.get(key)) is None or not str(value).strip():
        raise ValueError(f"it has no {key}")
    return value


def _is_list_of(value: Any, kind: type | tuple[type, ...]) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def _require(holds: bool, value: Any, wanted: str) -> None:
    if not holds:
        raise ValueError(f"{quote(value, 40)} is not {wanted}")
