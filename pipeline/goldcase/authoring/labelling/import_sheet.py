"""Add the answers of a filled sheet to the judgements."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path

import polars as pl

from goldcase.authoring.editor import Editor, json_lines
from goldcase.authoring.labelling.filled_sheet import Answer, FilledSheet
from goldcase.authoring.labelling.questions import Questions
from goldcase.authoring.open_cases import OpenCase
from goldcase.compile.cases.statements import SHEET_HASH, Statement
from goldcase.core.config.source import SourceConfig
from goldcase.core.errors import InputError
from goldcase.core.globs import portable
from goldcase.core.names import counted, listing, quote
from goldcase.core.results import Written
from goldcase.read.files import RawFile, reading


def import_sheet(editor: Editor, path: Path, by_model: bool) -> Written:
    if not path.is_file():
        raise InputError(f"there is no file {path}", "Check its name and folder.")
    file = RawFile(path, portable(str(path)), "", SourceConfig(kind="", path=["*"]), is_new=True)
    with reading(file) as sha256:
        sheet = FilledSheet(editor, file)
    if not sheet.answers:
        raise InputError(f"{file.name} has no answers", "Fill in its yellow cells, and save it.")
    kind = "model" if by_model else "human"
    for answer in sheet.answers:
        answer.row.fields["labeller_kind"] = kind
    new = [
        answer for answer in sheet.answers if _content(_earlier(answer)) != _content(answer.said)
    ]
    # An old sheet must not undo the corrections of a later one.
    imported = editor.cases.labelled.judgements.filter(
        pl.col(SHEET_HASH) == sha256.result(), labeller_kind=kind
    )
    if new and imported.height:
        why = f"it was imported as {imported['file'][0]}, and later answers stand"
        return Written(None, None, [], [why])
    warnings = [*sheet.warnings, *_warnings(editor, new), *_passed_over(sheet, file)]
    if not new:
        return Written(None, None, [], warnings)
    stamp = {"labelled_at": datetime.now(UTC).isoformat(), SHEET_HASH: sha256.result()}
    rows = ({"case_id": answer.row.case_id} | answer.row.fields | stamp for answer in new)
    name = f"{new[0].row.fields['labeller']}.jsonl"
    ids = dict.fromkeys(answer.row.case_id for answer in new)
    written = editor.add_file("judgements", "judgements", name, json_lines(rows), ids)
    return replace(written, warnings=warnings)


def _earlier(answer: Answer) -> Statement | None:
    """Return what this labeller last said of the case as the sheet showed it."""
    said = answer.said
    earlier = [
        judgement.said
        for judgement in answer.case.judgements
        if judgement.is_by(said.person, said.role)
        and said.input_sha256 == judgement.said.input_sha256
        and said.valid_until in (None, judgement.said.valid_until)
    ]
    if all(statement.made_at for statement in earlier):
        earlier.sort(key=attrgetter("made_at"))
    return earlier[-1] if earlier else None


def _content(said: Statement | None) -> object:
    return said and (said.answers, said.note, said.labeller_kind)


def _warnings(editor: Editor, answers: list[Answer]) -> Iterator[str]:
    questions = Questions(editor.cases)
    if stale := [answer.row.case_id for answer in answers if answer.is_stale]:
        yield (
            f"{counted(len(stale), 'case')} changed after the sheet was made, so the "
            f"answers are kept as stale: {listing(stale, most=3)}"
        )
    if changed := [answer.row for answer in answers if _earlier(answer)]:
        yield (
            f"this replaces what {quote(changed[0].fields['labeller'])} said of "
            f"{listing((row.case_id for row in changed), most=3)}. If someone else filled it in, "
            "delete the new file and make them a sheet of their own"
        )
    rulings = (answer for answer in answers if answer.said.role == "adjudicator")
    if own := [
        ruling.case.id for ruling in rulings if _has_labelled(ruling.case, ruling.said.person)
    ]:
        yield f"the adjudicator is a party to the dispute in {listing(own, most=3)}"
    partial = [
        answer.row
        for answer in answers
        if not answer.said.answers.keys() >= set(questions.fields(answer.case))
    ]
    if partial:
        places = partial[0].file.places([row.row for row in partial])
        yield f"{places} is answered only in part, and will be on the next sheet again"
    for name in sorted({answer.row.fields["labeller"] for answer in answers}):
        if not editor.config.gold.is_independent(name):
            yield f"{quote(name)} is in gold.not_owners, so these labels do not count"


def _passed_over(sheet: FilledSheet, file: RawFile) -> Iterator[str]:
    rows = sheet.unanswered
    if noted := [row for row, cells in rows.items() if "note" in cells]:
        yield f"{file.places(noted)} has a note but no answer, so it was not imported"
    cleared = [
        row
        for row, cells in rows.items()
        if cells.get("role") != "adjudicator"
        and _has_labelled(sheet.cases.get(cells.get("case_id", "")), cells.get("labeller", ""))
    ]
    if cleared:
        yield f"{file.places(cleared)} is empty, which withdraws nothing: the earlier answer stands"


def _has_labelled(case: OpenCase | None, person: str) -> bool:
    judgements = case.judgements if case else ()
    return any(
        judgement.is_by(person) and judgement.standing == "counted" for judgement in judgements
    )
