"""Read a filled sheet into judgements, or say which of its cells are wrong."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import polars as pl
from xlsxwriter.utility import xl_col_to_name

from goldcase.authoring.editor import Editor
from goldcase.authoring.labelling.questions import PARTS, is_list, parts_of
from goldcase.authoring.open_cases import OpenCase
from goldcase.compile.cases import values
from goldcase.compile.cases.mapping import canonical_name
from goldcase.compile.cases.rows import CaseRow, merged, nested
from goldcase.compile.cases.statements import Statement, answers_in, parse_judgement
from goldcase.core.cells import cell_value, missing_kind
from goldcase.core.data_formats import without_guard
from goldcase.core.errors import InputError
from goldcase.core.names import counted, fold, listing, quote, suggest
from goldcase.core.person_names import first_spellings
from goldcase.lanes.gold import NONE, GoldField
from goldcase.read.files import RawFile
from goldcase.read.formats import open_reader
from goldcase.read.reader import Record
from goldcase_schemas.fields import JUDGEMENT_FIELDS, is_gold
from goldcase_schemas.vocabulary import NO_TARGET

_NEEDED = ("case_id", "labeller", "input_sha256")
_SIGNED = ("labeller", "role", "input_sha256", "valid_until", "note")

_FORMULA_ERROR = re.compile("#(N/A|[A-Z/0]+[!?])")
_GARBLED_MARK = "ï»¿"  # a byte-order mark, in a CSV that was opened as Western European
_LOST_LETTERS = re.compile(r"\A\?\?[? ]*\Z|\ufffd")
_OPTION = ". Pass  --set"  # which `add` has, and this command has not
_FAULTS_SHOWN = 20


@dataclass(frozen=True)
class Answer:
    case: OpenCase
    row: CaseRow  # with a judgement's fields

    @property
    def is_stale(self) -> bool:
        return not self.case.is_as_seen(self.said)

    @property
    def said(self) -> Statement:
        return parse_judgement(self.row)


class FilledSheet:
    def __init__(self, editor: Editor, file: RawFile) -> None:
        self._cases, self._file = editor.cases, file
        try:
            reader = open_reader(file, _NEEDED)
        except InputError as error:
            cause, fix = error.args
            usual = "Save it as .xlsx or as CSV in UTF-8, with the header that it came with."
            raise InputError(cause, usual if "--set" in fix else fix) from None
        header = reader.headers[0] if reader.headers else []
        names = list(map(_field_of, header))
        self._is_garbled = any(column.startswith(_GARBLED_MARK) for column in header)
        self._letters = {name: xl_col_to_name(index) for index, name in enumerate(names) if name}
        if lacking := [name for name in _NEEDED if name not in names]:
            raise InputError(
                f"{file.name} is not a label sheet: it has no column {listing(lacking)}",
                "`goldcase label sheet` makes one. Other judgements go in with `goldcase add`.",
            )
        if twice := [name for name in self._letters if names.count(name) > 1]:
            raise InputError(f"{file.name} has the column {listing(twice)} twice", "Delete one.")
        self._faults: list[str] = []
        self.unanswered: dict[int, dict[str, str]] = {}  # the cells, by row
        records = list(reader.records())
        typed = [
            without_guard(cell).strip()
            for record in records
            for cell in record.values.values()
            if cell
        ]
        is_named = pl.col("case_id").is_in(typed) | pl.col("input_sha256").is_in(
            list(map(fold, typed))
        )
        self.cases = {case.id: case for case in editor.cases.where(is_named)}
        self.answers = [found for record in records for found in self._read(record)]
        self._check_repeats()
        self.warnings = [warning.partition(_OPTION)[0] for warning in reader.warnings]
        if faults := self._faults:
            more = [f"and {len(faults) - _FAULTS_SHOWN} more"] * (len(faults) > _FAULTS_SHOWN)
            lines = [*faults[:_FAULTS_SHOWN], *more, "Correct them, and import it again."]
            cause = f"{file.name} has {counted(len(faults), 'bad cell')}, so nothing was imported"
            raise InputError(cause, "\n  ".join(lines))

    def _fault(self, row: int, column: str, why: str) -> None:
        self._faults.append(f"{self._letters.get(column, 'row ')}{row} ({column}): {why}")

    def _read(self, record: Record) -> Iterator[Answer]:
        if record.fault:
            self._faults.append(f"row {record.row}: {record.fault}")
            return
        named = ((_field_of(key), cell) for key, cell in record.values.items())
        cells = {
            name: without_guard(cell).strip()
            for name, cell in named
            if name and cell and cell.strip()
        }
        if not any(map(is_gold, cells)):
            self.unanswered[record.row] = cells
            return
        row, before = CaseRow(self._file, record.row), len(self._faults)
        for name in (name for name in _NEEDED if name not in cells):
            self._fault(row.row, name, "it is empty; restore what the sheet had")
        if len(self._faults) > before or not (case := self._case(row.row, cells)):
            return
        row.case_id = case.id
        for name, text in cells.items():
            if name in PARTS and fold(text) == NONE:
                continue
            try:
                if name in _SIGNED or is_gold(name):
                    if _LOST_LETTERS.search(text) or (self._is_garbled and not text.isascii()):
                        raise ValueError(f"{quote(text)} is garbled; open and save CSV as UTF-8")
                    refs = case.refs or self._cases.spec_ids(case)
                    value = _value(name, text, row, case, fold(cells["input_sha256"]), refs)
                    row.fields = merged(row.fields, nested(name, value))
            except ValueError as error:
                self._fault(row.row, name, str(error))
        parts = [part for name in cells if name in PARTS for part in parts_of(PARTS[name].name)]
        for part in dict.fromkeys(parts):
            if part not in cells:
                self._fault(row.row, part, f"it is empty; fill it in, or write {NONE}")
        said = row.fields.get
        if not any(map(is_gold, row.fields)) and len(self._faults) == before:
            keys = " or a ".join(PARTS[parts[0]].parts)
            self._fault(row.row, parts[0], f"it needs a {keys}")
        if said("role") == "adjudicator" and not said("note"):
            self._fault(row.row, "note", "a ruling needs a note that says why")
        if said("expected_action") == "confirm" and said("gold_target") in NO_TARGET:
            self._fault(row.row, "expected_action", f"one cannot confirm {said('gold_target')}")
        if len(self._faults) == before:
            yield Answer(case, row)

    def _case(self, row: int, cells: dict[str, str]) -> OpenCase | None:
        known, typed = self.cases, cells["case_id"]
        seen = fold(cells["input_sha256"])
        if typed not in known or known[typed].values["input_sha256"] != seen:
            shown = [name for name, case in known.items() if case.values["input_sha256"] == seen]
            typed = _as_it_was(typed, shown) or typed
        if typed not in known:
            advice = suggest(typed, self._cases.frame["case_id"])
            self._fault(row, "case_id", f"there is no case {quote(typed)}. {advice}")
        return known.get(typed)

    def _check_repeats(self) -> None:
        first: dict[tuple[str, str], CaseRow] = {}
        person = first_spellings(answer.row.fields["labeller"] for answer in self.answers)
        for row in (answer.row for answer in self.answers):
            other = first.setdefault((row.case_id, person[row.fields["labeller"]]), row)
            if other.fields != row.fields:
                self._fault(row.row, "case_id", f"row {other.row} answers this case differently")


def _field_of(column: str) -> str | None:
    return canonical_name(column.removeprefix(_GARBLED_MARK), JUDGEMENT_FIELDS)


def _value(name: str, text: str, row: CaseRow, case: OpenCase, seen: str, refs: list[str]) -> Any:
    """Return the value that a cell spells, or raise ValueError with the cause."""
    if name == "input_sha256" and not re.fullmatch("[0-9a-f]{64}", seen):
        raise ValueError("it was changed; restore what the sheet had")
    if name == "valid_until":
        row.instants[name] = {text: _instant(text)}
    if name == "role":
        return values.choice(text, JUDGEMENT_FIELDS[name].choices)
    if not is_gold(name):
        return seen if name == "input_sha256" else text
    if name == "gold_target" and seen == case.values["input_sha256"]:
        options = [*case.refs, *NO_TARGET]
        if target := _as_it_was(text.removeprefix("[").removesuffix("]"), options, text):
            return target
        raise ValueError(f"{quote(text)} is not one of {listing(sorted(options), most=20)}")
    if missing_kind(name, text) or _FORMULA_ERROR.fullmatch(text):
        raise ValueError(f"{quote(text)} is no answer; leave the cell empty to skip it")
    field = case.field(name)
    value = (
        [] if is_list(field) and fold(text) == NONE else cell_value(field, text) if field else text
    )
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
        _as_it_was(ref.removeprefix("[").removesuffix("]"), options, ref) for ref in map(str, typed)
    ]
    if None in refs:
        known = listing(sorted(options), most=20)
        raise ValueError(f"{quote(typed[refs.index(None)])} is not one of {known}")
    return refs


def _as_it_was(typed: str, options: Collection[str], whole: str = "") -> str | None:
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
