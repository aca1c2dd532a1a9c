"""Guess what a preset leaves open: the rest of the question, and the way its gold is read."""

from typing import Any

from goldcase.authoring.add.file_survey import FileSurvey
from goldcase.authoring.add.gold_guess import GoldReading, path_to_text
from goldcase.authoring.add.options import AddOptions
from goldcase.authoring.add.question_guess import QuestionGuess, best_first, options_of
from goldcase.authoring.add.words import WORDS, named
from goldcase.compile.cases.mapping import HASH, ROW, mapped_value
from goldcase.core.cells import ANSWER, CHOICES
from goldcase_schemas.fields import INPUT_FIELDS


def beyond_the_preset(survey: FileSurvey, request: AddOptions) -> tuple[dict[str, Any], list[str]]:
    """Return the settings that a source needs besides its preset, and any warnings."""
    survey, tool = survey.converted(), survey.file.config.tool
    usual = {field: list(filter(survey.filled, names))[:1] for field, names in tool.columns.items()}
    given = {"case_id": request.id_column, "observed_at": request.time_column}
    columns = {field: [name] for field, name in given.items() if name}
    if request.gold:
        is_calls = named([request.gold], WORDS.of("expected.calls")) or tool.lanes == ["tool_calls"]
        field = "expected.calls" if is_calls else ANSWER
        columns[field] = [request.gold if is_calls else path_to_text(survey, request.gold)]
    settings: dict[str, Any] = {}
    warnings: list[str] = []
    is_mapped = any(map(_is_input, request.columns))
    if request.inputs or (tool.has_free_columns and not is_mapped):
        question = _question(survey, usual.get("input", []))
        choices = options_of(survey, request, question)
        guess = QuestionGuess(survey, request, question, choices, usual | columns)
        columns |= guess.columns("input_text" if "input_text" in usual else "input")
        warnings += guess.warnings
        if answers := (usual | columns).get(ANSWER):
            reading = GoldReading(survey, request, answers[0], choices)
            settings, warnings = reading.settings, warnings + reading.warnings
    if HASH in tool.columns.get("case_id", ()) and not (usual | columns).get("case_id"):
        inputs = [
            name for field, names in (usual | columns).items() if _is_input(field) for name in names
        ]
        if _has_rival_cases(survey, [*inputs, "input", CHOICES]):
            columns["case_id"] = [ROW]
    new = {field: names[0] for field, names in columns.items() if names != usual.get(field)}
    return ({"columns": new} if new else {}) | settings, warnings


def _is_input(field: str) -> bool:
    return field.startswith(INPUT_FIELDS)


def _has_rival_cases(survey: FileSurvey, inputs: list[str]) -> bool:
    """Return whether two different records have one input, so its hash cannot be their id."""
    first: dict[int, int] = {}
    for record in survey.every_record():
        key = hash(repr([mapped_value(record, name) for name in inputs]))
        whole = hash(repr(record.values))
        if first.setdefault(key, whole) != whole:
            return True
    return False


def _question(survey: FileSurvey, usual: list[str]) -> list[str]:
    """Return the preset's own input if it is named as one, or else the likeliest column."""
    if named(usual, WORDS.of("input_text")):
        return usual
    found = named(survey.samples, WORDS.of("input_text"))
    return best_first(survey, found)[:1] or usual
