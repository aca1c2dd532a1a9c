"""Describe a case's questions for the browser, from the same record of its lanes as a sheet."""

from collections.abc import Iterator
from functools import partial

from goldcase.authoring.labelling.questions import how_to_answer, is_list
from goldcase.authoring.open_cases import OpenCase
from goldcase.core.results import Row
from goldcase.lanes.gold import GoldField
from goldcase.review.held_cases import HeldCases
from goldcase_schemas.fields import Field


def question(name: str, hint: str, options: list[str], kind: str = "one", **more: object) -> Row:
    """Return a question. Its `kind` takes "one" of the options, "many" of them, or "text"."""
    return {"name": name, "hint": hint, "options": options, "kind": kind} | more


def questions_of(held: HeldCases, case: OpenCase, refs: list[str]) -> Iterator[Row]:
    """Yield a case's questions. One with `ref` is a part of its answer, about that candidate."""
    for column in held.questions.columns(case):
        field, hint = case.field(column), how_to_answer(case, column)
        for lane in case.lanes:  # whose question is the title
            hint = hint.removeprefix(f"{lane.question} ")
        asked = partial(question, column, hint, title=_title(case, column, field))
        options, is_closed = held.questions.choices(case, column, refs)
        gold = field if isinstance(field, GoldField) else None
        offered = (refs or held.editor.cases.spec_ids(case)) if gold and gold.names_refs else []
        if gold and gold.grades_refs and refs:
            grades = list(map(str, gold.grades_refs))
            yield from (asked(grades, ref=ref) for ref in refs)
        elif offered:
            yield asked([*offered, *options], "many")
        elif is_closed:
            yield asked(options)
        elif gold and gold.offers_used_values:
            yield asked(options, "many" if is_list(field) else "one", open=True)
        else:
            yield asked(options, "text")


def _title(case: OpenCase, name: str, field: Field | None) -> str | None:
    """Return the question of a field's lane, with the field's key if that lane has several."""
    for lane in case.lanes:
        if field and field in lane.gold:
            return lane.question + f" ({field.name.partition('.')[2]})" * (len(lane.gold) > 1)
    return None if field else name
