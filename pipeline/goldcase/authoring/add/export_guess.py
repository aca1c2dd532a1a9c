"""Guess an export's id, time and date."""

import re
from contextlib import suppress
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from goldcase.authoring.add.file_survey import FileSurvey
from goldcase.authoring.add.options import AddOptions
from goldcase.authoring.add.words import WORDS, named
from goldcase.compile.population.window import date_in_name
from goldcase.core.errors import InputError
from goldcase.core.names import listing, quote
from goldcase.read.samples import are_times, is_named_as_time

_ENDS_IN_ID = re.compile(r"(?:[_ -][iI][dD]|[^A-Z]I[dD]|[^\x00-\x7f]id)$")
_ZONES = {r"(?i)(?<![a-z])(?:utc|gmt)(?![a-z]| ?[-+])|Utc$": "UTC", "北京时间": "Asia/Shanghai"}
_CLOCK = re.compile(r"\W*\w{0,2} ?[0-9]{1,2}[:：][0-9]{2}[0-9:：.]*(?: ?[APap][Mm])?\s*")


def export_settings(survey: FileSurvey, request: AddOptions) -> dict[str, Any]:
    columns = {
        "task_id": request.id_column or request.columns.get("task_id") or _id(survey),
        "created_at": request.time_column
        or request.columns.get("created_at")
        or _time(survey, request),
    }
    settings: dict[str, Any] = {}
    if zone := next(
        (
            offset
            for words, offset in _ZONES.items()
            if re.search(words, str(columns["created_at"]))
        ),
        None,
    ):
        settings["timezone"] = zone
    with suppress(InputError):
        date_in_name(survey.file, ZoneInfo(survey.zone))
        settings["exported_on"] = "filename"
    return settings | {"columns": {name: column for name, column in columns.items() if column}}


def is_quiet_export(survey: FileSurvey) -> bool:
    """Return whether the file is empty and has a date in its name, as a quiet hour's export is."""
    if survey.own_columns or any(survey.reader.records()):
        return False
    with suppress(InputError):
        return bool(date_in_name(survey.file, ZoneInfo(survey.zone)))
    return False


def unusable_times(survey: FileSurvey) -> list[str]:
    """Return the columns that are named as times, but whose values are not."""
    names = named(survey.own_columns, WORDS.times)
    return [name for name in names if name in survey.samples or not survey.records]


def _id(survey: FileSurvey) -> str | None:
    if known := [name for name in survey.file.config.tool.task_id if survey.has(name)]:
        return known[0]
    if sure := named(survey.own_columns, WORDS.ids):
        return sure[0]
    never = named(survey.columns, WORDS.never_ids)
    likely = [
        *named(survey.samples, [*WORDS.maybe_ids, *WORDS.ids]),
        *(name for name in survey.own_columns if _ENDS_IN_ID.search(name)),
    ]
    # The id of an inner object, such as user.id, is that object's.
    likely = [
        name for name in likely if name not in never and not re.search(r"user\.|model\.", name)
    ]
    return next((name for name in likely if _is_unique(survey, name)), None)


def _is_unique(survey: FileSurvey, name: str) -> bool:
    """Return whether a column's values are unique in the whole file."""
    values = survey.values(name)
    if 2 * len(values) <= len(survey.records) or len(set(values)) < len(values):
        return False
    blocks = (block for block in survey.reader.blocks([name]) if name in block.cells)
    return bool(
        pl.concat(block.cells[name].drop_nulls().hash() for block in blocks).is_unique().all()
    )


def _time(survey: FileSurvey, request: AddOptions) -> str:
    if known := [name for name in survey.file.config.tool.created_at if survey.has(name)]:
        return known[0]
    if is_quiet_export(survey):
        raise InputError(
            f"{survey.file.name} is empty, so it cannot show what the export's columns are",
            "Add a file of this export that has records first.",
        )
    if headless := [name for name in survey.times if are_times([name], survey.zone)]:
        raise InputError(
            f"{survey.file.name} has no header: its first row has the time {quote(headless[0])}",
            "Put a line of column names above it, or name them with  --set 'header=[\"id\", ...]'",
        )
    if survey.times:
        return _with_clock(survey, request.one_time(survey, survey.times))
    if unusable := unusable_times(survey):
        return unusable[0]
    raise InputError(
        f"{survey.file.name} has no column of times, which an export needs; "
        f"it has {listing(survey.own_columns) or 'no columns'}",
        "Name it with  --time COLUMN, or add a file of test cases with  --kind catalog",
    )


def _with_clock(survey: FileSurvey, day: str) -> str:
    """Return the day's column together with a column of the time of day, if there is one."""
    clocks = [
        name
        for name, values in survey.samples.items()
        if is_named_as_time(name) and all(map(_CLOCK.fullmatch, values))
    ]
    if len(clocks) == 1:
        joined = f"{survey.samples[day][0]} {survey.samples[clocks[0]][0]}"
        if are_times([joined], survey.zone):
            return f"{{{day}}} {{{clocks[0]}}}"
    return day
