"""Settle which of a labelling tool's questions fills which field of a judgement."""

from collections.abc import Callable, Collection, Mapping, Sequence

from goldcase.compile.cases.mapping import canonical_name
from goldcase.compile.sources.labelling_tools.annotations import ToolExport
from goldcase.core.errors import InputError
from goldcase.core.names import fold, listing, quote
from goldcase.read.files import RawFile
from goldcase_schemas.fields import JUDGEMENT_FIELDS, is_gold

Choose = Callable[[Sequence[str]], str]

_FIELD_BY_NAME = {
    "labels": "expected.labels",
    "class": "expected.class",
    "action": "expected_action",
} | dict.fromkeys(["notes", "comment", "comments"], "note")
_INPUTS = {"text", "input", "question", "query", "prompt", "content", "title", "image", "audio"}


def question_columns(
    file: RawFile,
    exports: Sequence[ToolExport],
    given: Mapping[str, Collection[str]],
    choose: Choose | None = None,
) -> dict[str, str]:
    """Return the question for each field that `given`, the source's own columns, leaves open.

    A question fills the field that it is named for. If that gives no gold, the question `label`
    or the only one left is the gold. Of several, `choose` picks one, or else it is an error.
    """
    taken = {fold(name) for names in given.values() for name in names}
    sure = [
        question
        for export in exports
        for question in export.questions
        if fold(question) not in taken
    ]
    unsure = [
        possible_question
        for export in exports
        for possible_question in export.possible_questions
        if fold(possible_question) not in taken
    ]
    columns = {field: name for name in sure if (field := _field_named(name)) and field not in given}
    if any(map(is_gold, [*given, *columns])) or not any(export.submitted for export in exports):
        return columns
    unnamed = [name for name in sure if not _field_named(name)]
    # A column that may be the task's own gold is never preferred for its name.
    rivals = [
        question
        for question in unsure
        if _may_be_gold(question) and (not unnamed or _is_named_as_gold(question))
    ]
    others = [name for name in unnamed if _is_named_as_gold(name)] or [*unnamed, *rivals]
    others = list(dict.fromkeys(others))
    if len(others) > 1 and choose:
        others = [choose(others)]
    if len(others) != 1:
        raise _no_gold(file, others)
    answers = (one.value(others) for export in exports for one in export.submitted)
    by_shape = (
        "expected.labels"
        if any(isinstance(answer, list) for answer in answers)
        else "expected.class"
    )
    return columns | {_field_named(others[0]) or by_shape: others[0]}


def _field_named(name: str) -> str | None:
    field = canonical_name(name, JUDGEMENT_FIELDS) or _FIELD_BY_NAME.get(fold(name))
    return field if field and (is_gold(field) or field == "note") else None


def _is_named_as_gold(name: str) -> bool:
    return fold(name) == "label" or is_gold(_field_named(name) or "")


def _may_be_gold(name: str) -> bool:
    field = _field_named(name) or canonical_name(name, JUDGEMENT_FIELDS)
    return is_gold(field) if field else fold(name) not in _INPUTS


def _no_gold(file: RawFile, names: Sequence[str]) -> InputError:
    cause = f"any of {listing(names)} could be" if names else "no question seems to be"
    example = quote(names[0] if names else "QUESTION")
    return InputError(
        f"{file.name}: {cause} the labellers' answer",
        file.setting("columns.expected.class", example)
        + "  or whichever it is. For a choice of several, set columns.expected.labels",
    )
