"""Check one value against its field. Each function raises ValueError with the cause."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from goldcase.cases.canonical import canonical
from goldcase.cases.cells import as_text
from goldcase.names import fold, quote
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
            _require(_is_list_of(value, (str, int)), value, "a list of text")
        case "objects":
            _require(_is_list_of(value, dict), value, "a JSON list of objects")
    return value


def text(value: Any) -> str:
    typed = as_text(value)
    if typed is None:
        raise ValueError(f"{quote(value, 40)} is not text")
    if not typed.isascii():
        canonical(typed)
    return typed


def vocabulary_word(typed: str) -> str:
    return fold(typed).replace("labelled", "labeled")


def choice(value: Any, choices: tuple[str, ...]) -> str:
    word = vocabulary_word(value) if isinstance(value, str) else ""
    _require(word in choices, value, f"one of {', '.join(choices)}")
    return word


def instant(value: Any, instants: Instants) -> datetime:
    typed = as_text(value) or ""
    _require(typed in instants, value, "a full date or time")
    return instants[typed]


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
            for key in ("candidate_ref", "retrieved_at"):
                if candidate.get(key) is None or not str(candidate[key]).strip():
                    raise ValueError(f"it has no {key}")
            ref = text(candidate["candidate_ref"])
            if ref in found:
                raise ValueError(f"the candidate_ref {quote(ref)} is used twice")
            found[ref] = instant(candidate["retrieved_at"], instants), canonical(candidate)
        except ValueError as error:
            raise ValueError(f"candidate {position}: {error}") from None
    return found


def _is_list_of(value: Any, kind: type | tuple[type, ...]) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def _require(holds: bool, value: Any, wanted: str) -> None:
    if not holds:
        raise ValueError(f"{quote(value, 40)} is not {wanted}")
