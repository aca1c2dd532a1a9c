"""Turn what a labeller typed or chose, on a sheet or in the app, into a judgement's fields."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from goldcase.authoring.labelling.questions import PARTS, is_list, parts_of
from goldcase.authoring.open_cases import OpenCase
from goldcase.compile.cases.rows import CaseRow, merged, nested
from goldcase.compile.cases.statements import answers_in
from goldcase.compile.cases.values import choice, is_answer
from goldcase.core.cells import answer_in_cell, cell_value, missing_kind
from goldcase.core.names import fold, listing, quote
from goldcase.lanes.gold import NONE, GoldField
from goldcase_schemas.fields import JUDGEMENT_FIELDS, is_gold
from goldcase_schemas.vocabulary import NO_TARGET

_FORMULA_ERROR = re.compile("#(N/A|[A-Z/0]+[!?])")


def fill_in(
    row: CaseRow, case: OpenCase, cells: Mapping[str, str], refs: list[str]
) -> list[tuple[str, str]]:
    """Set the row's fields from the filled cells, and return each bad one with its cause."""
    faults, seen = [], fold(cells["input_sha256"])
    for name, text in cells.items():
        try:
            if not (name in PARTS and fold(text) == NONE):
                value = _value(name, text, row, case, seen, refs)
                row.fields = merged(row.fields, nested(name, value))
        except ValueError as error:
            faults.append((name, str(error)))
    parts = [part for name in cells if name in PARTS for part in parts_of(PARTS[name].name)]
    lacking = (part for part in dict.fromkeys(parts) if part not in cells)
    faults += ((part, f"it is empty; fill it in, or write {NONE}") for part in lacking)
    said = row.fields.get
    if not (faults or any(map(is_gold, row.fields))):
        faults.append((parts[0], f"it needs a {' or a '.join(PARTS[parts[0]].parts)}"))
    if said("role") == "adjudicator" and not said("note"):
        faults.append(("note", "a ruling needs a note that says why"))
    if said("expected_action") == "confirm" and said("gold_target") in NO_TARGET:
        faults.append(("expected_action", f"one cannot confirm {said('gold_target')}"))
    return faults


def _value(name: str, text: str, row: CaseRow, case: OpenCase, seen: str, refs: list[str]) -> Any:
    """Return the value that a cell spells, or raise ValueError with the cause."""
    if name == "input_sha256" and not re.fullmatch("[0-9a-f]{64}", seen):
        raise ValueError("it was changed; restore what the sheet had")
    if name == "valid_until":
        row.instants[name] = {text: _instant(text)}
    if name == "role":
        return choice(text, JUDGEMENT_FIELDS[name].choices)
    if not is_gold(name):
        return seen if name == "input_sha256" else text
    if name == "gold_target" and seen == case.values["input_sha256"]:
        options = [*case.refs, *NO_TARGET]
        if target := as_it_was(text.removeprefix("[").removesuffix("]"), options, text):
            return target
        raise ValueError(f"{quote(text)} is not one of {listing(sorted(options), most=20)}")
    if missing_kind(name, text) or _FORMULA_ERROR.fullmatch(text):
        raise ValueError(f"{quote(text)} is no answer; leave the cell empty to skip it")
    field = case.field(name)
    value: Any = text
    if is_list(field) and fold(text) == NONE:
        value = []
    elif field:
        value = answer_in_cell(text) if is_answer(field) else cell_value(field, text)
    names_refs = isinstance(field, GoldField) and field.names_refs
    if isinstance(value, list) and NONE in value:
        raise ValueError(f"{NONE} cannot be one of several")
    if isinstance(value, list) and names_refs and seen == case.values["input_sha256"]:
        value = _known_refs(text, value, refs)
    try:
        answers = answers_in(CaseRow(row.file, row.row, fields=nested(name, value)), case.lanes)
    except ValueError as error:
        raise ValueError(str(error).partition(": ")[2]) from None
    return answers.get(name, value)


def _instant(text: str) -> datetime:
    with suppress(ValueError):
        if (instant := datetime.fromisoformat(text)).tzinfo:
            return instant.astimezone(UTC)
    raise ValueError("it was changed; restore what the sheet had")


def _known_refs(text: str, typed: list[Any], options: list[str]) -> list[Any]:
    """Return the refs as the case spells them. Raises ValueError for one that it lacks."""
    if not options:
        return typed
    if text in options:  # one ref, with a comma in it
        return [text]
    refs = [
        as_it_was(ref.removeprefix("[").removesuffix("]"), options, ref) for ref in map(str, typed)
    ]
    if None in refs:
        known = listing(sorted(options), most=20)
        raise ValueError(f"{quote(typed[refs.index(None)])} is not one of {known}")
    return refs


def as_it_was(typed: str, options: Collection[str], whole: str = "") -> str | None:
    """Return the option that was typed, though a spreadsheet turned 007 into 7 or c1 into C1."""
    for exact in (whole, typed):
        if exact in options:
            return exact
    alike = [option for option in options if _loosely(option) == _loosely(typed)]
    return alike[0] if len(alike) == 1 else None


def _loosely(text: str) -> object:
    with suppress(ArithmeticError):
        if (number := Decimal(text)).is_finite():
            return number
    return fold(text)
