"""Make a blind sheet: a case's input, and nothing that hints at its answer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from goldcase.authoring.labelling import blind
from goldcase.authoring.labelling.questions import Questions, how_to_answer
from goldcase.authoring.labelling.workbook import SheetLayout, as_workbook, is_continued, spilled
from goldcase.authoring.naming import slug
from goldcase.authoring.sampling import lot
from goldcase.authoring.session import Desk, write_new
from goldcase.compile.cases.case import Case
from goldcase.compile.cases.statements import current_value
from goldcase.core.data_formats import as_csv
from goldcase.core.errors import ConfigError
from goldcase.core.globs import portable
from goldcase.core.names import counted, fold, listing, quote, suggest
from goldcase.core.results import Written

_SHOWN_FIRST = ("case_id", "input", "candidates", "answers")
_SETTLED = ("double_labeled", "adjudicated", "disputed")


@dataclass(frozen=True)
class SheetOptions:
    labeller: str
    case_ids: Sequence[str]
    lanes: Sequence[str]
    disputed: bool
    everything: bool
    hide: Sequence[str]
    out: Path | None

    @property
    def role(self) -> str:
        return "adjudicator" if self.disputed else "labeller"


def make_sheet(desk: Desk, order: SheetOptions) -> Written:
    name, questions = desk.person(order.labeller, "--labeller"), Questions(desk.cases)
    path = _place(desk.root, order)
    for lane in (lane for lane in order.lanes if lane not in desk.config.lanes):
        raise ConfigError(f"--lane: {quote(lane)} is not a lane", suggest(lane, desk.config.lanes))
    wanted = [
        case
        for case in desk.named(order.case_ids) or desk.cases.by_id.values()
        if not order.lanes or any(lane.name in order.lanes for lane in case.lanes)
        if order.case_ids or order.everything or _is_due(desk, case, order, questions)
    ]
    window_end = desk.window_end
    obstacles = {case.row.case_id: _obstacle(case, window_end) for case in wanted}
    cases = [case for case in wanted if not obstacles[case.row.case_id]]
    warnings = list(_left_out(obstacles))
    if not cases:
        due = "is disputed" if order.disputed else f"awaits a label from {quote(name)}"
        fix = "; ".join(warnings) or "Name cases by their ids, or ask for --all."
        raise ConfigError(f"no case that can be labelled {due}", fix)
    if not desk.config.gold.is_independent(name):
        warnings.append(f"{quote(name)} is in gold.not_owners, so these labels will not count")
    # Like questions go together, but shuffled: a catalog is often sorted by its answers.
    cases.sort(key=lambda case: (questions.columns(case), lot(fold(name), case.row.case_id)))
    sheet = _sheet(desk, cases, order, questions)
    warnings += _too_long(sheet, is_workbook=path.suffix.lower() != ".csv")
    if path.suffix.lower() == ".csv":
        cells = ([row.get(column, "") for column in sheet.columns] for row in sheet.rows)
        write_new(path, as_csv(sheet.columns, cells).encode("utf-8-sig"))  # for Excel's sake
    else:
        write_new(path, as_workbook(sheet))
    shown = path.relative_to(desk.root) if path.is_relative_to(desk.root) else path
    return Written(portable(str(shown)), None, [case.row.case_id for case in cases], warnings)


def _place(root: Path, order: SheetOptions) -> Path:
    if order.out is None:
        stem = (slug(order.labeller) or "sheet") + "-disputed" * order.disputed
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        return next(path for name in names if not (path := root / f"sheets/{name}.xlsx").exists())
    if order.out.suffix.lower() not in (".xlsx", ".csv"):
        raise ConfigError(f"--out: {quote(order.out.name)} is no sheet", "End it in .xlsx or .csv.")
    if order.out.exists():
        cause = f"--out: {order.out} exists, and may have answers in it"
        raise ConfigError(cause, "Delete it, or give another name.")
    return order.out.resolve()


def _is_due(desk: Desk, case: Case, order: SheetOptions, questions: Questions) -> bool:
    value, gold = case.values.get, desk.config.gold
    if order.disputed:
        return value("adjudication.status") == "disputed"
    answered = {
        path
        for one in desk.cases.judgements.get(case.row.case_id, ())
        if one.is_by(order.labeller) and one.standing != "replaced" and one.is_of(case)
        for path in one.answers
    }
    settled = (*_SETTLED, "single_labeled") if gold.min_labellers == 1 else _SETTLED
    needs_people = value("adjudication.labeller_kind") == "model" and not gold.allow_model_labels
    lacks_gold = any(map(case.gap, questions.fields(case))) and not case.disputed
    is_open = value("adjudication.status") not in settled or needs_people or lacks_gold
    return is_open and not (answered and answered.issuperset(questions.fields(case)))


def _obstacle(case: Case, window_end: datetime | None) -> str | None:
    if case.withheld:
        return "personal data"
    if not case.needed_gold:
        return "no lane"
    if not (case.input_sha256 and case.values.keys() & {"input_text", "input_clues"}):
        return "no valid input"
    # A label given now would go stale as soon as the new date or the snapshot came.
    valid_until = current_value(case, "valid_until") and case.values["valid_until"]
    if valid_until and window_end and valid_until < window_end:
        return "a valid_until that has passed, which `goldcase edit` renews"
    needs_snapshot = any("candidate_snapshot" in lane.requires for lane in case.lanes)
    return "no snapshot yet" if needs_snapshot and case.gap("candidate_snapshot") else None


def _left_out(obstacles: dict[str, str | None]) -> Iterator[str]:
    for obstacle, cases in Counter(filter(None, obstacles.values())).items():
        names = (case_id for case_id, own in obstacles.items() if own == obstacle)
        yield f"left out {counted(cases, 'case')} with {obstacle}: {listing(names, most=3)}"


def _too_long(sheet: SheetLayout, *, is_workbook: bool) -> Iterator[str]:
    if spilt := [row["case_id"] for row in sheet.rows if any(map(is_continued, row))]:
        yield (
            f"the text of {counted(len(spilt), 'case')} is too long for one cell, so it goes on in "
            f"the columns marked (continued): {listing(spilt, most=3)}"
        )
    if tall := [row["case_id"] for row in sheet.rows if is_workbook and sheet.overflows(row)]:
        yield (
            f"a row is too short to show all of {counted(len(tall), 'case')}: "
            f"{listing(tall, most=3)}. Tell the labeller to open those cells and read to the end"
        )


def _sheet(desk: Desk, cases: list[Case], order: SheetOptions, questions: Questions) -> SheetLayout:
    rows, choices, asked = [], [], dict[str, None]()
    for case in cases:
        case_id, columns = case.row.case_id, questions.columns(case)
        snapshot = zip(case.candidates, case.values.get("candidate_snapshot", []), strict=True)
        # By the ref and not by its place, so that the provider's order leaves no trace.
        shuffled = dict(sorted(snapshot, key=lambda at: lot(fold(order.labeller), case_id, at[0])))
        row: dict[str, Any] = {"case_id": case_id, "input": blind.input_of(case, order.hide)}
        row |= blind.candidate_cells(shuffled, order.hide)
        if order.disputed:
            said = desk.cases.judgements.get(case_id, [])
            row["answers so far"] = desk.scanner.masked(blind.answers_of(said))
        signed = {"labeller": order.labeller.strip(), "role": order.role}
        seen = {name: current_value(case, name) for name in ("valid_until", "input_sha256")}
        rows.append(spilled(row) | signed | {name: at for name, at in seen.items() if at})
        choices.append({at: questions.choices(case, at, list(shuffled)) for at in columns})
        asked |= dict.fromkeys(columns)
    dated = ["valid_until"] * any("valid_until" in row for row in rows)
    ours = ["labeller", "role", *dated, "input_sha256"]
    columns_of_rows = (column for row in sorted(rows, key=len)[::-1] for column in row)
    shown = [column for column in dict.fromkeys(columns_of_rows) if column not in ours]
    shown.sort(key=lambda column: _SHOWN_FIRST.index(column.partition(" ")[0]))
    order_of = {column: at for at, column in enumerate(("gold_target", "expected_action"))}
    hints = {at: how_to_answer(at) for at in sorted(asked, key=lambda at: order_of.get(at, 2))}
    hints["note"] = "Why you rule so. Required." if order.disputed else "Anything worth saying."
    return SheetLayout(shown, hints, ours, rows, choices)
