"""Parse judgements and approvals into frames.

A statement is either of the two: what one person said of one case, as the case then was.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl

from goldcase.compile.cases import values
from goldcase.compile.cases.batches import (
    INDEX,
    ORIGIN,
    RECORDS,
    Frames,
    Schemas,
    as_frames,
    origin,
    record_of,
)
from goldcase.compile.cases.privacy import redact
from goldcase.compile.cases.rows import CaseRow
from goldcase.compile.cases.validation import comparable, gold_answers, validate_gold
from goldcase.core.canonical import canonical
from goldcase.core.cells import as_text
from goldcase.core.names import fold, quote
from goldcase.core.privacy.prefilter import may_have_findings
from goldcase.core.privacy.scanner import Scanner
from goldcase.lanes.base import Lane
from goldcase.lanes.registry import ANY_FIELDS
from goldcase_schemas.fields import GOLD_FIELDS
from goldcase_schemas.tables import INSTANT

# What a statement saw of its case. It is stale once the case has another value.
SEEN = ("input_sha256", "content_sha256", "valid_until")
SHEET_HASH = "sheet_sha256"  # the column that says which sheet a judgement was imported from


class Statement(NamedTuple):
    person: str
    role: str  # labeller, adjudicator or owner
    made_at: datetime | None
    input_sha256: str | None
    content_sha256: str | None
    valid_until: str | None
    labeller_kind: str | None
    note: str | None
    privacy_checked: bool
    answers: dict[str, Any]  # by dotted field


ANSWER_COLUMNS = dict.fromkeys(("value", "compared", "shown"), pl.String)
SCHEMAS: Schemas = {
    "records": RECORDS,
    "statements": INDEX
    | ORIGIN
    | dict.fromkeys(("pseudonym", *Statement._fields[:-1]), pl.String)
    | {"made_at": INSTANT, "privacy_checked": pl.Boolean}
    | dict.fromkeys(("shown_note", "content", SHEET_HASH), pl.String),
    "answers": INDEX | dict.fromkeys(("field", "shown_field"), pl.String) | ANSWER_COLUMNS,
    "private": INDEX,
}


@dataclass(frozen=True)
class StatementParser:
    """The function from a batch of judgement or approval rows to the frames of `SCHEMAS`."""

    parse: Callable[[CaseRow], Statement]
    scanner: Scanner
    failed_cases: Collection[str]  # the pseudonyms of those whose privacy check failed

    def __call__(self, rows: list[CaseRow]) -> Frames:
        tuples: dict[str, list[tuple[Any, ...]]] = {name: [] for name in SCHEMAS}
        suspects = may_have_findings(
            self.scanner, [[{"case_id": row.case_id}, row.fields, row.extra] for row in rows]
        )
        for index, (given, is_suspect) in enumerate(zip(rows, suspects, strict=True)):
            scanner = self.scanner if is_suspect else None
            row = replace(
                given, case_id=scanner.pseudonym(given.case_id) if scanner else given.case_id
            )
            if statement := self._statement(row):
                note = scanner.masked(statement.note) if scanner else statement.note
                sheet = as_text(row.extra.get(SHEET_HASH))
                cells = row.case_id, *statement[:-1], note, _content(statement), sheet
                tuples["statements"].append((index, *origin(row), *cells))
                tuples["answers"] += (
                    (
                        index,
                        path,
                        scanner.masked(path) if scanner else path,
                        *answer_cells(path, value, scanner),
                    )
                    for path, value in statement.answers.items()
                )
                has_finding = scanner and scanner.masked([row.fields, sheet]) != [row.fields, sheet]
                if has_finding or row.case_id in self.failed_cases:
                    tuples["private"].append((index,))
            tuples["records"].append(record_of(index, row, self.scanner))
        return as_frames(SCHEMAS, tuples)

    def _statement(self, row: CaseRow) -> Statement | None:
        """Return the row's statement, or else reject the row."""
        if not row.rejection:
            redact(row, self.scanner)
            try:
                return self.parse(row)
            except ValueError as error:
                row.rejection = ("invalid_value", str(error))
        return None


def parse_judgement(row: CaseRow) -> Statement:
    """Return a row as a judgement, or raise ValueError with the cause."""
    valid_until = _value(row, "valid_until")
    return Statement(
        person=_required(row, "labeller"),
        role=_value(row, "role") or "labeller",
        made_at=_value(row, "labelled_at"),
        input_sha256=_hash(row, "input_sha256"),
        content_sha256=None,
        valid_until=valid_until and valid_until.isoformat(),
        answers=answers_in(row),
        labeller_kind=_value(row, "labeller_kind") or "human",
        note=_value(row, "note"),
        privacy_checked=False,
    )


def parse_approval(row: CaseRow) -> Statement:
    """Return a row as an approval, or raise ValueError with the cause."""
    return Statement(
        privacy_checked=bool(_value(row, "privacy_checked")),
        input_sha256=_hash(row, "input_sha256"),
        content_sha256=_hash(row, "content_sha256"),
        made_at=_value(row, "approved_at"),
        person=_required(row, "owner"),
        role="owner",
        valid_until=None,
        labeller_kind=None,
        note=None,
        answers={},
    )


def answers_in(row: CaseRow, lanes: Sequence[Lane[Any]] = ()) -> dict[str, Any]:
    """Return a row's gold by dotted field, or raise ValueError if it has none or it is invalid."""
    gold = {name: row.fields[name] for name in GOLD_FIELDS if name in row.fields}
    case = validate_gold(CaseRow(row.file, row.row, fields=gold), list(lanes), ())
    for path, gap in case.gaps.items():
        if gap.kind == "invalid":
            raise ValueError(f"{path}: {gap.detail}")
    if not (answers := gold_answers(case.values)):
        raise ValueError(f"it has none of {', '.join(GOLD_FIELDS)}")
    return answers


def answer_cells(path: str, value: Any, scanner: Scanner | None) -> tuple[str, str, str]:
    """Return an answer as JSON: as it was given, as it is compared, and as a build shows it."""
    compared = comparable(path, value)
    shown = scanner.masked(compared, path.removeprefix("expected.")) if scanner else compared
    return canonical(value), canonical(compared), canonical(shown)


def _content(statement: Statement) -> str:
    """Return the text by which the lock knows a statement, wherever its row is moved."""
    said = statement.answers or {"privacy_checked": statement.privacy_checked}
    made_at = statement.made_at and statement.made_at.isoformat()
    voice = [fold(statement.person), statement.role]
    return canonical([voice, said, made_at, *filter(None, [statement.input_sha256])])


def _value(row: CaseRow, name: str) -> Any:
    if row.empty_cells.get(name) == "placeholder" and ANY_FIELDS[name].choices:
        raise ValueError(f"its {name} is a placeholder")
    if name not in row.fields:
        return None
    try:
        return values.checked(ANY_FIELDS[name], row.fields[name], row.instants.get(name, {}))
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _required(row: CaseRow, name: str) -> str:
    if not (value := _value(row, name)):
        raise ValueError(f"it has no {name}")
    return str(value)


def _hash(row: CaseRow, name: str) -> str | None:
    typed = _value(row, name)
    if typed and not re.fullmatch("[0-9a-f]{64}", fold(typed)):
        raise ValueError(f"{name}: {quote(typed, 20)} is not a SHA-256")
    return fold(typed) if typed else None
