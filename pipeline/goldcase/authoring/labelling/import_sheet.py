"""Add the answers of a filled sheet to the judgements."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from goldcase.authoring.labelling.filled_sheet import Answer, FilledSheet
from goldcase.authoring.labelling.questions import Questions
from goldcase.authoring.session import Desk, json_lines
from goldcase.compile.cases.statements import Judgement, judgement_of, latest
from goldcase.core.config.source import SourceConfig
from goldcase.core.errors import InputError
from goldcase.core.globs import portable
from goldcase.core.names import counted, listing, quote
from goldcase.core.results import Written
from goldcase.read.files import RawFile, reading

_SHEET = "sheet_sha256"


def import_sheet(desk: Desk, path: Path, by_model: bool) -> Written:
    if not path.is_file():
        raise InputError(f"there is no file {path}", "Check its name and folder.")
    file = RawFile(path, portable(str(path)), "", SourceConfig(kind="", path=["*"]), is_new=True)
    with reading(file) as sha256:
        sheet = FilledSheet(desk, file)
    if not sheet.answers:
        raise InputError(f"{file.name} has no answers", "Fill in its yellow cells, and save it.")
    kind = "model" if by_model else "human"
    for answer in sheet.answers:
        answer.row.fields["labeller_kind"] = kind
    new = [answer for answer in sheet.answers if _is_news(desk, answer)]
    # An old sheet must not undo the corrections of a later one.
    for earlier in (one for said in desk.cases.judgements.values() for one in said):
        if new and (earlier.row.extra.get(_SHEET), earlier.labeller_kind) == (
            sha256.result(),
            kind,
        ):
            why = f"it was imported as {earlier.row.file.name}, and later answers stand"
            return Written(None, None, [], [why])
    warnings = [*sheet.warnings, *_doubts(desk, new), *_passed_over(desk, file, sheet.unanswered)]
    if not new:
        return Written(None, None, [], warnings)
    stamp = {"labelled_at": datetime.now(UTC).isoformat(), _SHEET: sha256.result()}
    rows = ({"case_id": answer.row.case_id} | answer.row.fields | stamp for answer in new)
    name = f"{new[0].row.fields['labeller']}.jsonl"
    ids = dict.fromkeys(answer.row.case_id for answer in new)
    written = desk.keep("judgements", "judgements", name, json_lines(rows), ids)
    return replace(written, warnings=warnings)


def _is_news(desk: Desk, answer: Answer) -> bool:
    earlier = _earlier(desk, answer)
    return not earlier or _content(earlier) != _content(judgement_of(answer.row))


def _earlier(desk: Desk, answer: Answer) -> Judgement | None:
    """What this labeller last said of the case as the sheet showed it."""
    said = judgement_of(answer.row)
    earlier = [
        one
        for one in desk.cases.judgements.get(answer.row.case_id, ())
        if one.is_by(said.person, said.role)
        if all(seen in (None, one.seen[name]) for name, seen in said.seen.items())
    ]
    return latest(earlier) if earlier else None


def _content(said: Judgement) -> object:
    return said.answers, said.note, said.labeller_kind


def _doubts(desk: Desk, answers: list[Answer]) -> Iterator[str]:
    questions = Questions(desk.cases)
    if stale := [answer.row.case_id for answer in answers if answer.is_stale]:
        yield (
            f"{counted(len(stale), 'case')} changed after the sheet was made, so the "
            f"answers are kept as stale: {listing(stale, most=3)}"
        )
    if changed := [answer.row for answer in answers if _earlier(desk, answer)]:
        yield (
            f"this replaces what {quote(changed[0].fields['labeller'])} said of "
            f"{listing((row.case_id for row in changed), most=3)}. If someone else filled it in, "
            "delete the new file and make them a sheet of their own"
        )
    rulings = (at.row for at in answers if at.row.fields.get("role") == "adjudicator")
    if own := [
        row.case_id for row in rulings if _has_labelled(desk, row.case_id, row.fields["labeller"])
    ]:
        yield f"the adjudicator is a party to the dispute in {listing(own, most=3)}"
    partial = [
        answer.row
        for answer in answers
        if not judgement_of(answer.row).answers.keys() >= set(questions.fields(answer.case))
    ]
    if partial:
        places = partial[0].file.places([row.row for row in partial])
        yield f"{places} is answered only in part, and will be on the next sheet again"
    for name in sorted({answer.row.fields["labeller"] for answer in answers}):
        if not desk.config.gold.is_independent(name):
            yield f"{quote(name)} is in gold.not_owners, so these labels do not count"


def _passed_over(desk: Desk, file: RawFile, rows: dict[int, dict[str, str]]) -> Iterator[str]:
    if noted := [row for row, cells in rows.items() if "note" in cells]:
        yield f"{file.places(noted)} has a note but no answer, so it was not imported"
    cleared = [
        row
        for row, cells in rows.items()
        if cells.get("role") != "adjudicator"
        and _has_labelled(desk, cells.get("case_id", ""), cells.get("labeller", ""))
    ]
    if cleared:
        yield f"{file.places(cleared)} is empty, which withdraws nothing: the earlier answer stands"


def _has_labelled(desk: Desk, case_id: str, person: str) -> bool:
    said = desk.cases.judgements.get(case_id, ())
    return any(one.is_by(person) and one.standing == "counted" for one in said)
