"""Read a file as compile would, and say what came of it."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

import polars as pl

from goldcase.adding.survey import Survey
from goldcase.cases.mapping import canonical_name
from goldcase.cases.rows import CaseRow
from goldcase.config.tables import WindowConfig
from goldcase.errors import ConfigError
from goldcase.names import counted, fold, listing, quote
from goldcase.population.timed_source import TimedFile
from goldcase.population.window import resolve_window
from goldcase.progress import Progress
from goldcase.read import templates
from goldcase.read.files import RawFile
from goldcase.read.paths import ABSENT, dig
from goldcase.read.times import read_times
from goldcase.results import Rows
from goldcase.sources.base import Context, Source
from goldcase_schemas.fields import FIELDS

_SAMPLES = 3


@dataclass
class Trial:
    records: int = 0
    case_ids: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def try_source(
    file: RawFile, name: str, source: Source, window: WindowConfig, progress: Progress
) -> Trial:
    trial = Trial()
    with tempfile.TemporaryDirectory() as scratch:
        context = Context(window.timezone, Path(scratch), progress, trial.warnings)
        loaded = source.load(name, [replace(file, source=name, config=source)], context)
        for timed in loaded.timed:
            _describe_export(trial, timed.files[0], window)
    for found in (*loaded.catalogs, *loaded.overlays):
        trial.records = len(found.rows)
        trial.case_ids = {row.case_id for row in found.rows if row.case_id}
        trial.notes += _lost(Counter(row.rejection[0] for row in found.rows if row.rejection))
        trial.warnings += _unknown_words(file, name, found.rows)
        if loaded.catalogs and not any(
            row.fields.keys() & {"claim_scope", "lanes"} for row in found.rows
        ):
            trial.notes.append(
                "Nothing says what these cases test, so their lane is unassigned. Give the source "
                'defaults = { claim_scope = "routing" }, or another scope'
            )
    return trial


def shown_columns(survey: Survey, source: Source) -> tuple[Rows, list[str]]:
    """Each field with its column and some of its values, and the columns that fill no field."""
    mapped: dict[str, list[str]] = dict(getattr(source, "columns", {}))
    if source.kind == "export":
        usual = {"task_id": source.tool.task_id, "created_at": source.tool.created_at}
        for path, names in usual.items():
            mapped.setdefault(path, [name for name in (*names, path) if survey.has(name)][:1])
    else:
        taken = {fold(name) for names in mapped.values() for name in names}
        for name in (name for name in survey.own_columns if fold(name) not in taken):
            if canonical := canonical_name(name):
                mapped.setdefault(canonical, [name])
    rows = [
        {"field": path, "column": " or ".join(names), "samples": _samples(survey, names)}
        for path, names in mapped.items()
        if names
    ]
    used = {fold(name) for names in mapped.values() for name in templates.columns_in(names)}
    return rows, [name for name in survey.own_columns if fold(name) not in used]


def zone_note(columns: Rows, zone: str) -> Iterator[str]:
    """Only if the zone matters: if the samples would be other instants in another."""
    for row in (row for row in columns if row["field"] in ("created_at", "observed_at")):
        times = pl.DataFrame({"text": row["samples"]}, {"text": pl.String}).with_row_index("row")
        here, there = (read_times(times, at).frame["instant"] for at in ("UTC", "Asia/Tokyo"))
        if here.has_nulls() or not here.equals(there):
            yield f"Its times have no offset, so they are read as {zone}"


def _samples(survey: Survey, names: list[str]) -> list[str]:
    columns = templates.columns_in(names)
    texts = [
        text for name in columns for text in survey.values(name)[: 1 if columns != names else None]
    ]
    if not texts:
        whole = (record.values.get(names[0]) for record in survey.records)
        texts = [json.dumps(value, ensure_ascii=False)[:100] for value in whole if value]
    return list(dict.fromkeys(texts))[:_SAMPLES]


def _describe_export(trial: Trial, file: TimedFile, config: WindowConfig) -> None:
    parsed = file.parsed
    trial.records = parsed.records
    if not parsed.span:
        return
    records = pl.concat(part.scan() for part in parsed.parts)
    reason = pl.col("reason")
    if parsed.has_ids:
        lacks_id = pl.col("task_id").is_null() & reason.ne_missing("malformed_row")
        reason = pl.when(lacks_id).then(pl.lit("missing_id")).otherwise(reason)
    else:
        trial.notes.append("It has no id, so a row is known by its file and line. --id names one")
    reasons = records.select(reason.drop_nulls()).collect().to_series().value_counts()
    trial.notes += _lost(Counter(dict(reasons.iter_rows())))
    if file.exported_on:
        trial.notes.append(f"Its name says that it was exported on {file.exported_on}")
    try:
        window = resolve_window(config, None, filter(None, [file.exported_on]))
        span = window.span
    except ConfigError as error:
        trial.warnings.append(". ".join(error.args))
        return
    first, last = (time.astimezone(window.zone) for time in parsed.span)
    is_inside = pl.col("created_at").is_between(span.start, span.end, closed="left")
    inside = records.select(is_inside.sum()).collect().item()
    trial.notes += [
        f"Its times run from {first:%F %R} to {last:%F %R} ({window.zone.key}), "
        f"with {counted(inside, 'row')} inside the window",
    ]
    if not inside:
        trial.warnings.append(
            f"no row of {parsed.file.name} is inside the window, {window.local(span.start)[:10]} "
            f"up to {window.local(span.end)[:10]}. For this file's period, set  "
            f"end = {last.date() + timedelta(days=1)}  under [window] in goldcase.toml"
        )


def _lost(reasons: Counter[str]) -> list[str]:
    counts = ", ".join(f"{count:,} {reason}" for reason, count in sorted(reasons.items()))
    return [f"Compile will set aside {counts}"] if counts else []


def _unknown_words(file: RawFile, source: str, rows: list[CaseRow]) -> Iterator[str]:
    for path, spec in FIELDS.items():
        values = (dig(row.fields, path) for row in rows if spec.choices)
        words = dict.fromkeys(str(value) for value in values if value not in (ABSENT, None))
        if unknown := [
            at for at in words if fold(at).replace("labelled", "labeled") not in spec.choices
        ]:
            yield (
                f"{file.name} has {listing(unknown, most=5)} for {path}, which takes "
                f"{', '.join(spec.choices)}. Say which is meant in sources.{source}.values.{path}, "
                f"as in  {quote(unknown[0])} = {quote(spec.choices[0])}"
            )
