"""Make a blind sheet: a case's input, and nothing that hints at its answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from goldcase.authoring.editor import Editor, write_new
from goldcase.authoring.labelling import blind
from goldcase.authoring.labelling.due import Assignment, due_cases
from goldcase.authoring.labelling.questions import Questions, how_to_answer
from goldcase.authoring.labelling.workbook import SheetLayout, as_workbook, is_continued, spilled
from goldcase.authoring.naming import slug
from goldcase.authoring.open_cases import OpenCase
from goldcase.core.data_formats import as_csv
from goldcase.core.errors import ConfigError
from goldcase.core.globs import portable
from goldcase.core.names import counted, listing, quote
from goldcase.core.results import Written

_SHOWN_FIRST = ("case_id", "input", "candidates", "answers")


@dataclass(frozen=True)
class SheetOptions(Assignment):
    hide: Sequence[str]
    out: Path | None


def make_sheet(editor: Editor, options: SheetOptions) -> Written:
    name, questions = editor.person(options.labeller, "--labeller"), Questions(editor.cases)
    path = _place(editor.root, options)
    named = editor.cases.named(options.case_ids) or editor.cases.where(pl.lit(True))
    cases, warnings = due_cases(editor, named, options, questions)
    if not cases:
        due = "is disputed" if options.disputed else f"awaits a label from {quote(name)}"
        fix = "; ".join(warnings) or "Name cases by their ids, or ask for --all."
        raise ConfigError(f"no case that can be labelled {due}", fix)
    sheet = _sheet(editor, cases, options, questions)
    warnings += _too_long(sheet, is_workbook=path.suffix.lower() != ".csv")
    if path.suffix.lower() == ".csv":
        cells = ([row.get(column, "") for column in sheet.columns] for row in sheet.rows)
        write_new(path, as_csv(sheet.columns, cells).encode("utf-8-sig"))  # for Excel's sake
    else:
        write_new(path, as_workbook(sheet))
    shown = path.relative_to(editor.root) if path.is_relative_to(editor.root) else path
    return Written(portable(str(shown)), None, [case.id for case in cases], warnings)


def _place(root: Path, options: SheetOptions) -> Path:
    if options.out is None:
        stem = (slug(options.labeller) or "sheet") + "-disputed" * options.disputed
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        return next(path for name in names if not (path := root / f"sheets/{name}.xlsx").exists())
    if options.out.suffix.lower() not in (".xlsx", ".csv"):
        raise ConfigError(
            f"--out: {quote(options.out.name)} is no sheet", "End it in .xlsx or .csv."
        )
    if options.out.exists():
        cause = f"--out: {options.out} exists, and may have answers in it"
        raise ConfigError(cause, "Delete it, or give another name.")
    return options.out.resolve()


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


def _sheet(
    editor: Editor, cases: list[OpenCase], options: SheetOptions, questions: Questions
) -> SheetLayout:
    rows, choices, asked, snapshots = [], [], dict[str, str](), editor.cases.snapshots(cases)
    for case in cases:
        case_id, columns = case.id, questions.columns(case)
        shuffled = blind.shuffled(case, snapshots[case_id], options.labeller)
        row: dict[str, Any] = {"case_id": case_id, "input": blind.input_of(case, options.hide)}
        row |= blind.candidate_cells(shuffled, options.hide)
        if options.disputed:
            row["answers so far"] = editor.scanner.masked(blind.answers_of(case.judgements))
        signed = {"labeller": options.labeller.strip(), "role": options.role}
        seen = {"valid_until": case.values["expiry"], "input_sha256": case.values["input_sha256"]}
        rows.append(spilled(row) | signed | {name: value for name, value in seen.items() if value})
        choices.append(
            {column: questions.choices(case, column, list(shuffled)) for column in columns}
        )
        asked |= {column: how_to_answer(case, column) for column in columns}
    dated = ["valid_until"] * any("valid_until" in row for row in rows)
    ours = ["labeller", "role", *dated, "input_sha256"]
    columns_of_rows = (column for row in sorted(rows, key=len)[::-1] for column in row)
    shown = [column for column in dict.fromkeys(columns_of_rows) if column not in ours]
    shown.sort(key=lambda column: _SHOWN_FIRST.index(column.partition(" ")[0]))
    order_of = {column: index for index, column in enumerate(("gold_target", "expected_action"))}
    hints = {
        column: asked[column]
        for column in sorted(asked, key=lambda column: order_of.get(column, 2))
    }
    hints["note"] = "Why you rule so. Required." if options.disputed else "Anything worth saying."
    return SheetLayout(shown, hints, ours, rows, choices)
