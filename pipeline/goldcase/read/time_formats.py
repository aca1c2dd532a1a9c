"""Suggest a `time_format` for a message. Nothing here decides how a time is read."""

from collections.abc import Sequence
from itertools import product

import polars as pl

from goldcase.names import quote
from goldcase.read.files import RawFile
from goldcase.read.time_spellings import by_format

_DATES = ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d")
_CLOCKS = (" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", "")


def format_advice(file: RawFile, values: Sequence[str]) -> str:
    sample = pl.DataFrame({"text": values}, schema={"text": pl.String})
    formats = (
        date.replace("/", mark) + clock for date, mark, clock in product(_DATES, "/.-", _CLOCKS)
    )
    fitting = [
        quote(spec) for spec in formats if by_format(sample, spec)["wall"].is_not_null().all()
    ]
    if values and fitting:
        return file.setting("time_format", "  or  ".join(fitting))
    return file.setting("time_format", '"%d/%m/%Y %H:%M"') + "  or what matches your values"
