"""Guess whether a file is an export, a catalog, an overlay or judgements."""

import shlex
from collections.abc import Callable

from goldcase.authoring.add.catalog_guess import CatalogGuess
from goldcase.authoring.add.export_guess import is_quiet_export, unusable_times
from goldcase.authoring.add.file_survey import FileSurvey
from goldcase.authoring.add.options import AddOptions
from goldcase.authoring.add.words import WORDS, named
from goldcase.core.errors import InputError
from goldcase.core.names import listing, quote


def guess_kind(survey: FileSurvey, request: AddOptions, known_ids: Callable[[], set[str]]) -> str:
    """Return the kind of source. Rows with a time and no gold are an export, or else questions."""
    if request.kind:
        return request.kind
    if survey.file.config.tool.labelling_tool:
        return "judgements"
    if kind := survey.file.config.tool.kind:
        return kind
    if request.inputs:
        return "catalog"
    if is_quiet_export(survey):
        return "export"
    _refuse_columns_among_other_keys(survey)
    cases = CatalogGuess(survey, request)
    if cases.has_answer and named(survey.own_columns, WORDS.labellers):
        judged = _values(survey, cases.judged_ids)
        repeat = "case_id" in cases.columns and 4 * len(set(judged)) < 3 * len(judged)
        if repeat or (not cases.has_input and _are_known(judged, known_ids())):
            return "judgements"
    has_time = bool(survey.times or request.time_column or "created_at" in request.columns)
    is_timed = has_time or bool(unusable_times(survey))
    is_typed = cases.has_answer or survey.reader.FORMAT in ("Markdown", "YAML")
    is_log = not (cases.has_input and is_typed) or bool(named(survey.times, WORDS.log_times))
    if is_timed and is_log and not (survey.has_gold or request.gold):
        return "export"
    ids = _values(survey, cases.columns.get("case_id", []))
    if ids and not cases.has_input and _are_known(ids, known_ids()):
        return "overlay"
    if cases.has_input or survey.has_gold or request.id_column:
        return "catalog"
    if not survey.own_columns:
        fix = "Check that the file is whole, and has the suffix of its format."
        raise InputError(f"{survey.file.name} has no readable record", fix)
    header = """. If it has no header, pass  --set 'header=["NAME", ...]'"""
    raise InputError(
        f"{survey.file.name} has neither a time, as an export has, nor a case's input; "
        f"it has {listing(survey.own_columns)}",
        "Name its time with  --time COLUMN, or its input with  --input COLUMN"
        + (header if survey.reader.FORMAT == "CSV" else ""),
    )


def _refuse_columns_among_other_keys(survey: FileSurvey) -> None:
    """Refuse a single object with a list of questions, which would be taken for one case."""
    values = survey.records[0].values if len(survey.records) == 1 else {}
    for name in named(values, WORDS.of("input_text")):
        texts = values[name]
        if isinstance(texts, list) and len(texts) > 1 and isinstance(texts[0], str):
            others = [key for key, value in values.items() if not isinstance(value, list)]
            raise InputError(
                f"{survey.file.name} looks like a table by columns, since {quote(name)} is a "
                f"list, but it also has {listing(others) or 'lists that are no columns'}",
                f"Leave only the columns. If it is one case, pass  --input {shlex.quote(name)}",
            )


def _values(survey: FileSurvey, columns: list[str]) -> list[str]:
    return [text.strip() for name in columns for text in survey.values(name)]


def _are_known(ids: list[str], known: set[str]) -> bool:
    return 2 * len(known.intersection(ids)) > len(set(ids))
