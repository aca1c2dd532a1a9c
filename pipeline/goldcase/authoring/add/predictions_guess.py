"""Guess the table of a scorer whose predictions are in a file."""

import shlex
from collections import Counter

from goldcase.authoring.add.file_survey import FileSurvey, survey_file
from goldcase.authoring.add.options import AddOptions
from goldcase.authoring.add.words import WORDS, named
from goldcase.core.errors import InputError
from goldcase.core.json_values import dig
from goldcase.core.names import listing
from goldcase.core.results import Row
from goldcase.lanes.metrics import MEASUREMENTS
from goldcase.lanes.registry import LANES
from goldcase.read.files import RawFile
from goldcase.read.tool_outputs import is_from_a_tool


def scorer_table(
    file: RawFile, request: AddOptions, zone: str, known_ids: set[str]
) -> tuple[Row, list[str]]:
    """Return the settings beside `predictions`, and notes on what was guessed."""
    settings = dict(request.settings)
    if is_from_a_tool(file):
        return settings, []
    surveys, _ = survey_file(file, {"preset": None}, zone)
    survey, columns = surveys[0], dict(request.columns)
    if request.id_column:
        columns["case_id"] = request.id_column
    keys = {key for lane in LANES.values() for key in lane.keys}
    is_native = (
        survey.has("case_id")
        and keys.intersection(survey.own_columns)
        and not named(survey.own_columns, WORDS.predictions["answer"])
    )
    if columns or not is_native:
        if columns.keys().isdisjoint(["case_id", "input"]):
            columns = _address(survey, known_ids) | columns
        if columns.keys() <= {"case_id", "input", "lane"}:
            columns |= _answer(survey, request)
        settings["columns"] = {
            key: key for key in (*MEASUREMENTS, "lane", "error") if survey.has(key)
        } | columns
    address = columns.get("case_id") or columns.get("input") or "case_id"
    seen = Counter(
        (str(dig(record.values, address)), str(record.values.get("lane")))
        for record in survey.records
    )
    if max(seen.values(), default=1) == 1 or "deterministic" in settings:
        return settings, []
    note = (
        "A case has several rows, which are taken as repeats. If they are of different "
        'systems, choose one with  where = { COLUMN = "VALUE" }'
    )
    return settings | {"deterministic": False}, [note]


def _address(survey: FileSurvey, known_ids: set[str]) -> Row:
    inputs = named(survey.own_columns, WORDS.of("input_text"))
    for name in named(survey.own_columns, [*WORDS.of("case_id"), *WORDS.ids, "item_id"]):
        if name == "case_id" or known_ids.intersection(survey.values(name)):
            return {"case_id": name} | ({"input": inputs[0]} if inputs else {})
    if inputs:
        return {"input": inputs[0]}
    raise InputError(
        f"no column of {survey.file.name} has the cases' ids or their inputs; it "
        f"has {listing(survey.own_columns)}",
        "Add the cases first, or name the column with  --id COLUMN  or  --set columns.input=COLUMN",
    )


def _answer(survey: FileSurvey, request: AddOptions) -> Row:
    """Return the prediction's column. One called "answer" is not assumed: it may be the gold."""
    found = [
        (key, name)
        for key, words in WORDS.predictions.items()
        for name in named(survey.own_columns, words)
    ]
    found = found or [
        (key, name)
        for key, words in WORDS.predictions.items()
        for name in named(survey.columns, words)
    ]
    if len(found) == 1:
        return dict(found)
    found = found or [("answer", name) for name in survey.own_columns]
    names = [name for _, name in found]
    if request.ask:
        return dict(
            [found[request.ask(f"Which column of {survey.file.name} is the prediction?", names)]]
        )
    raise InputError(
        f"the prediction in {survey.file.name} could be any of {listing(names)}",
        f"Name it, as in  --set columns.{found[-1][0]}={shlex.quote(names[-1])}",
    )
