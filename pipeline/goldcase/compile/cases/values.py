"""Check one value against its field. Each function raises ValueError with the cause."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from goldcase.core.canonical import canonical
from goldcase.core.cells import ANSWER, as_text, cell_value
from goldcase.core.names import fold, is_text, quote
from goldcase.lanes.gold import GoldField
from goldcase.lanes.labels import label_name
from goldcase.lanes.registry import ANY_FIELDS
from goldcase_schemas.fields import EVIDENCE_CHOICES, Field

Instants = Mapping[str, datetime]


def checked(field: Field, value: Any, instants: Instants) -> Any:
    """Return the value to store. Only a choice's letter case and an id's padding change."""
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
            kinds = field.item_types if isinstance(field, GoldField) else (str, int)
            _require(_is_list_of(value, kinds), value, "a list of text")
        case "objects":
            _require(_is_list_of(value, dict), value, "a JSON list of objects")
    return value


def from_cell(path: str, value: Any) -> Any:
    """Return the value that a cell's text spells for the field at `path`."""
    return cell_value(ANY_FIELDS[path], value) if path in ANY_FIELDS else value


def is_answer(field: Field) -> bool:
    """Return whether a field is the gold of the answer lane, whose text may look like anything."""
    return field.name == ANSWER and isinstance(field, GoldField) and field.parse is not None


def typed_gold(field: GoldField, value: Any) -> Any:
    """Return gold in the shape that its lane declares, whether it came as JSON or in a cell."""
    if not field.choices:
        # An answer was read from its cell, if it had one, when its row was mapped.
        typed = value if is_answer(field) else cell_value(field, value)
        typed = field.parse(typed) if field.parse else checked(field, typed, {})
        canonical(typed)  # which refuses NaN and integers that it would round
        return typed
    for option in field.choices:
        if fold(label_name(option)) == fold(label_name(value)):
            return option
    raise ValueError(f"{quote(value, 40)} is not one of {', '.join(map(str, field.choices))}")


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


def check_evidence(evidence: dict[str, Any]) -> None:
    for entry in (evidence, *evidence.values()):
        for key, choices in EVIDENCE_CHOICES.items():
            if isinstance(entry, dict) and entry.get(key) is not None:
                choice(entry[key], choices)


def candidates(
    snapshot: list[dict[str, Any]], instants: Instants
) -> dict[str, tuple[datetime, str]]:
    """Return each candidate's time of retrieval and canonical text, by ref and in order."""
    found: dict[str, tuple[datetime, str]] = {}
    for position, candidate in enumerate(snapshot, 1):
        try:
            ref, time = candidate.get("candidate_ref"), candidate.get("retrieved_at")
            # The usual candidate has text in both, which saves four calls.
            if (
                type(ref) is type(time) is str
                and ref.strip()
                and ref not in found
                and time in instants
            ):
                found[ref] = instants[time], canonical(candidate)
                continue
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
