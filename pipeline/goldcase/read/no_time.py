"""Explain a file that has records but no usable time."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import polars as pl

from goldcase.errors import InputError
from goldcase.names import listing, quote
from goldcase.read.paths import routes
from goldcase.read.reader import Reader
from goldcase.read.time_formats import format_advice
from goldcase.read.times import read_times

_SAMPLE_RECORDS = 50
_SAMPLE_FIELDS = 200
_SAMPLE_DEPTH = 4


def no_usable_time(reader: Reader, mapped: Sequence[str], zone: str, why: str) -> InputError:
    file = reader.file
    samples: dict[str, list[str]] = defaultdict(list)
    for record in islice(reader.records(), _SAMPLE_RECORDS):
        for name, value in _leaves(record.values, ""):
            samples[name].append(value)
    likely = [
        name
        for name, values in islice(samples.items(), _SAMPLE_FIELDS)
        if _look_like_times(values, zone)
    ]
    if others := [name for name in likely if name not in mapped]:
        verb = "looks like one" if len(others) == 1 else "look like times"
        fix = f"{listing(others)} {verb}. " + file.setting("columns.created_at", quote(others[0]))
    elif values := [
        value for name in mapped for key, _ in routes(name, samples) for value in samples[key]
    ]:
        fix = format_advice(file, values)
    elif samples:
        fix = f"No field of {listing(samples)} looks like one. "
        fix += file.setting("columns.created_at", '"COLUMN"') + "  and its time_format"
    else:
        fix = "Check that the file is whole, and that its header and delimiter match its rows."
    return InputError(f"{file.name} has no usable time in {listing(mapped)} ({why})", fix)


def _leaves(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and path.count(".") < _SAMPLE_DEPTH:
        for key, inner in value.items():
            yield from _leaves(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, str) and value.strip():
        yield path, value[:100].encode(errors="replace").decode()
    elif isinstance(value, int | float):
        yield path, json.dumps(value)


def _look_like_times(values: list[str], zone: str) -> bool:
    sample = pl.DataFrame({"text": values}).with_row_index("row")
    return read_times(sample, zone).frame["instant"].count() > len(values) / 2
