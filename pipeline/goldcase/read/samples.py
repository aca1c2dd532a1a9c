"""Sample a file's first records as columns of text, and find the columns that hold times."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import polars as pl

from goldcase.core.json_values import TypedFloat, decode
from goldcase.core.names import is_text
from goldcase.read.reader import Reader, Record
from goldcase.read.times.formats import fitting_formats
from goldcase.read.times.parse import is_no_time, read_times

Samples = dict[str, list[str]]  # by dotted name, the values that are not blank

_MAX_FIELDS = 400
_MAX_DEPTH = 4
_VALUE_LENGTH = 100
_TIME_VALUES = 50
_TIME_NAME = re.compile(
    r"(?i)time|date|stamp|epoch|created|updated|observed|when|时间|日期|时刻"
    r"|(?:^|[_. ])(?:at|on|ts|dt|ds|day)$|(?-i:[a-z]At$)"
)
_DURATION_NAME = re.compile(
    r"(?i)[_ (]ms\)?$|(?-i:[a-z]Ms$)|latency|duration|elapsed|timeout|耗时|时长"
)
_ID_NAME = re.compile(
    r"(?i)(?:^|[_. ])(?:id|no|number|phone)$|(?-i:[a-z]I[dD]$)|号$|[^\x00-\x7f]id$"
)
_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
_LONG_NUMBER = re.compile(r"[12][0-9]{9,18}(?:\.[0-9]+)?")
_PATH = re.compile(r"://|[0-9]\.[a-z]{2,7}$")  # which often has a date in it
_HAS_DATE = re.compile(
    r"(?i)\d ?[-/.年－／] ?\w{1,9} ?[-/.月－／] ?\d|\d{8}T|月[ ,].{0,4}\d{4}"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.{1,24}\d{4}"
)


def columns_of(records: Iterable[Record]) -> Samples:
    samples: Samples = defaultdict(list)
    for record in records:
        for name, value in _leaves(record.context | record.values, "", 0):
            if name in samples or len(samples) < _MAX_FIELDS:
                samples[name].append(value)
    return dict(samples)


def first_columns(reader: Reader, records: int = 50) -> Samples:
    """Return the columns of a file's first records."""
    return columns_of(islice(reader.records(), records))


def possible_times(samples: Samples) -> list[str]:
    """Return the columns that may hold times, judging quickly without parsing them.

    A bare number counts only if its length or its column's name suggests a time.
    """
    return [name for name, values in samples.items() if _may_be_times(name, values[:_TIME_VALUES])]


def time_columns(samples: Samples, zone: str, time_format: str | None = None) -> list[str]:
    return [name for name in possible_times(samples) if are_times(samples[name], zone, time_format)]


def is_named_as_time(name: str) -> bool:
    return bool(_TIME_NAME.search(name))


def are_times(values: list[str], zone: str, time_format: str | None = None) -> bool:
    values = [value for value in values if not is_no_time(value)][:_TIME_VALUES]
    sample = pl.DataFrame({"text": values}, {"text": pl.String}).with_row_index("row")
    return any(
        read_times(sample, zone, order, time_format).frame["instant"].count() >= len(values) / 2 > 0
        for order in ("day_first", "month_first")
    ) or bool(fitting_formats(values))


def _may_be_times(name: str, values: list[str]) -> bool:
    for value in (value.strip() for value in values if len(value) < 80):
        if not _NUMBER.fullmatch(value):
            if _HAS_DATE.search(value) and not _PATH.search(value):
                return True
        elif _LONG_NUMBER.fullmatch(value):
            if not _ID_NAME.search(name):
                return True
        elif len(value) > 4 and is_named_as_time(name) and not _DURATION_NAME.search(name):
            return True
    return False


def _leaves(value: Any, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and depth == 1 and value.startswith("{") and len(value) < 10_000:
        with suppress(ValueError):
            value = decode(value)
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        for key, inner in value.items():
            if is_text(key):
                yield from _leaves(inner, f"{path}.{key}" if path else key, depth + 1)
    elif isinstance(value, str) and value.strip():
        yield path, value[:_VALUE_LENGTH].encode(errors="replace").decode()
    elif isinstance(value, int | float):
        yield path, value.spelling if isinstance(value, TypedFloat) else json.dumps(value)
