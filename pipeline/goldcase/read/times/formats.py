"""Suggest a `time_format`, for a message or for `add`. A compile never applies one by itself."""

import re
from collections.abc import Sequence
from itertools import product

import polars as pl

from goldcase.core.names import quote
from goldcase.read.files import RawFile
from goldcase.read.times.spellings import by_format

_DATES = ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d/%b/%y")
_CLOCKS = (" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", "")
_DATE_START = re.compile(r"\s*[0-9]{1,2}([-/.])\w{1,3}\1[0-9]{2}")


def fitting_formats(values: Sequence[str]) -> list[str]:
    if not (values and (start := _DATE_START.match(values[0]))):
        return []
    sample = pl.DataFrame({"text": values})
    formats = (date.replace("/", start[1]) + clock for date, clock in product(_DATES, _CLOCKS))
    return [spec for spec in formats if by_format(sample, spec)["wall"].is_not_null().all()]


def format_advice(file: RawFile, values: Sequence[str]) -> str:
    if fitting := fitting_formats(values):
        return file.setting("time_format", "  or  ".join(map(quote, fitting)))
    return file.setting("time_format", '"%d/%m/%Y %H:%M"') + "  or what matches your values"
