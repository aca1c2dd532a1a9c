"""What one person does in the app: which cases they get, what they see, and what they write."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import ClassVar

import polars as pl

from goldcase.authoring.approve import CAN_BE_APPROVED, is_settled
from goldcase.authoring.labelling import blind
from goldcase.authoring.labelling.cells import fill_in
from goldcase.authoring.labelling.due import Assignment, due_cases
from goldcase.authoring.open_cases import OpenCase
from goldcase.compile.cases.rows import CaseRow
from goldcase.core.config.source import SourceConfig
from goldcase.core.results import Row
from goldcase.read.files import RawFile
from goldcase.review.forms import question, questions_of
from goldcase.review.held_cases import HeldCases

Cells = Mapping[str, str]  # an answer's text for each question, and perhaps a `note`

_FORM = RawFile(Path(), "the form", "", SourceConfig(kind="", path=["*"]))


class BadAnswer(ValueError):
    """An answer cannot be saved. Its arguments are the question and the cause."""


@dataclass(frozen=True)
class Item:
    """One screen of work. Its `key` changes with anything that would make its answer stale."""

    key: str
    case: OpenCase


@dataclass(frozen=True)
class Role(ABC):
    person: str
    hide: Sequence[str]

    KIND: ClassVar[str]  # of the source that reads what it writes
    FOLDER: ClassVar[str]

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def due(self, held: HeldCases) -> tuple[list[Item], list[str]]:
        """Return the items that await this person, in their order, and warnings."""

    @abstractmethod
    def screen(self, held: HeldCases, item: Item) -> Row:
        """Return all that the browser gets of an item, with its `questions`."""

    @abstractmethod
    def line(self, held: HeldCases, item: Item, cells: Cells) -> Row:
        """Return the line to write for an answer that has every question, or raise BadAnswer."""

    def mark_answered(self, item: Item) -> None:
        """Note that this person's answer is on disk, if that matters to others."""
        return

    def is_taken(self, item: Item) -> bool:
        """Return whether someone else's answer has made this person's needless."""
        return False


@dataclass(frozen=True)
class Labeller(Role):
    assignment: Assignment

    KIND, FOLDER = "judgements", "labels"

    @property
    def name(self) -> str:
        return self.assignment.role

    def due(self, held: HeldCases) -> tuple[list[Item], list[str]]:
        cases, warnings = due_cases(
            held.editor, held.by_id.values(), self.assignment, held.questions
        )
        return [Item(key_of(case, "input_sha256", "expiry"), case) for case in cases], warnings

    def screen(self, held: HeldCases, item: Item) -> Row:
        shown = held.shown(item.case, self.person, self.hide)
        refs = [card["ref"] for card in shown["cards"]]
        shown["questions"] = list(questions_of(held, item.case, refs))
        if self.assignment.disputed:
            shown["rivals"] = held.masked(blind.rival_answers(item.case.judgements))
        return shown

    def line(self, held: HeldCases, item: Item, cells: Cells) -> Row:
        case, row = item.case, CaseRow(_FORM, 1)
        signed = {"labeller": self.person, "role": self.name, "valid_until": case.values["expiry"]}
        signed["input_sha256"] = case.values["input_sha256"]
        filled = {name: text for name, text in {**cells, **signed}.items() if text}
        if faults := fill_in(row, case, filled, case.refs or held.editor.cases.spec_ids(case)):
            raise BadAnswer(*faults[0])
        return {"case_id": case.id} | row.fields | {"labelled_at": now()}


@dataclass(frozen=True)
class Owner(Role):
    lanes: Sequence[str]

    KIND, FOLDER = "approvals", "approved"

    @property
    def name(self) -> str:
        return "owner"

    def due(self, held: HeldCases) -> tuple[list[Item], list[str]]:
        is_open = pl.col("adjudication.owner").is_null() | pl.col("privacy_check.passed").is_null()
        rules = is_settled(held.editor.config.gold), CAN_BE_APPROVED, is_open | pl.col("is_stale")
        cases = map(held.by_id.__getitem__, held.editor.cases.frame.filter(*rules)["case_id"])
        return [
            Item(key_of(case, "case_sha256", "expiry"), case)
            for case in cases
            if not self.lanes or any(lane.name in self.lanes for lane in case.lanes)
        ], []

    def screen(self, held: HeldCases, item: Item) -> Row:
        case = item.case
        # The owner checks all that an export would carry, so no key is hidden.
        cards = [
            {"ref": ref, "fields": one} for ref, one in held.candidates(case, self.person).items()
        ]
        whole = {name: case.json_value(name) for name in ("input", "input_clues")} | {
            "cards": cards
        }
        gold = {name: case.values[name] for name in ("gold_target", "expected_action")}
        gold |= {
            f"expected.{key}": value for key, value in (case.json_value("expected") or {}).items()
        }
        asked = question("approval", "", ["approve_and_check", "approve_only"])
        return (
            held.shown(case, self.person, ())
            | whole
            | {
                "gold": {name: value for name, value in gold.items() if value is not None},
                "questions": [asked],
            }
        )

    def line(self, held: HeldCases, item: Item, cells: Cells) -> Row:
        return {
            "case_id": item.case.id,
            "owner": self.person,
            "privacy_checked": cells["approval"] == "approve_and_check",
            "input_sha256": item.case.values["input_sha256"],
            "content_sha256": held.content_sha256(item.case),
            "approved_at": now(),
        } | note_of(cells)


def key_of(case: OpenCase, *columns: str) -> str:
    return json.dumps([case.id, *(case.values[name] for name in columns)])


def note_of(cells: Cells) -> Row:
    return {"note": cells["note"]} if cells.get("note") else {}


def now() -> str:
    return datetime.now(UTC).isoformat()
