"""Read a filled sheet into judgements, or say which of its cells are wrong."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl
from xlsxwriter.utility import xl_col_to_name

from goldcase.authoring.editor import Editor
from goldcase.authoring.labelling.cells import as_it_was, fill_in
from goldcase.authoring.open_cases import OpenCase
from goldcase.compile.cases.mapping import canonical_name
from goldcase.compile.cases.rows import CaseRow
from goldcase.compile.cases.statements import Statement, parse_judgement
from goldcase.core.data_formats import without_guard
from goldcase.core.errors import InputError
from goldcase.core.names import counted, fold, listing, quote, suggest
from goldcase.core.person_names import first_spellings
from goldcase.read.files import RawFile
from goldcase.read.formats import open_reader
from goldcase.read.reader import Record
from goldcase_schemas.fields import JUDGEMENT_FIELDS, is_gold

_NEEDED = ("case_id", "labeller", "input_sha256")
_SIGNED = ("labeller", "role", "input_sha256", "valid_until", "note")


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
        own = {name: text for name, text in cells.items() if name in _SIGNED or is_gold(name)}
        garbled = {
            name: f"{quote(text)} is garbled; open and save CSV as UTF-8"
            for name, text in own.items()
            if _LOST_LETTERS.search(text) or (self._is_garbled and not text.isascii())
        }
        faults = fill_in(row, case, own, case.refs or self._cases.spec_ids(case))
        for name, why in [*garbled.items(), *(pair for pair in faults if pair[0] not in garbled)]:
            self._fault(row.row, name, why)
        if len(self._faults) == before:
            yield Answer(case, row)

    def _case(self, row: int, cells: dict[str, str]) -> OpenCase | None:
        known, typed = self.cases, cells["case_id"]
        seen = fold(cells["input_sha256"])
        if typed not in known or known[typed].values["input_sha256"] != seen:
            shown = [name for name, case in known.items() if case.values["input_sha256"] == seen]
            typed = as_it_was(typed, shown) or typed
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
