"""Load a sheet's cells as text, without rounding numbers or inventing dates."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, partial

import fastexcel
import polars as pl

_SHORT_NUMBER = r"^-?[0-9]+(?:\.[0-9]{1,9})?$"
_LONG_NUMBER = r"^-?[0-9]{16,}$"
# A sheet counts days from here, so a bare time of day comes with this date.
_DAY_ZERO = r"^(?:1899-12-3[01]|1904-01-01) "
_DATE_TIME = r"^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-9]{2}"
_MIDNIGHT = " 00:00:00"
_DAYS_TO_1904 = 1_462
_ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?"}


@dataclass(frozen=True)
class Cells:
    columns: list[pl.Series]  # from column A and row 1
    long_numbers: dict[int, list[int]]  # by column, the rows whose number has over 15 digits


def load_cells(book: fastexcel.ExcelReader, name: str) -> Cells:
    def load(dtype: fastexcel.DType) -> fastexcel.ExcelSheet:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)

    @cache
    def table(dtype: fastexcel.DType) -> pl.DataFrame:
        return load(dtype).to_polars()

    def typed(dtype: fastexcel.DType, index: int) -> pl.Series:
        return table(dtype).to_series(index)

    sheet = load("string")
    if not sheet.width:
        return Cells([], {})
    batch, errors = sheet.to_arrow_with_errors()
    columns = pl.DataFrame(batch).get_columns()
    for error in errors.errors if errors else ():
        kind = error.detail.rpartition("(")[2].rstrip(")'")
        columns[error.position[1]].scatter(
            error.position[0], _ERRORS.get(kind, f"#{kind.upper()}!")
        )
    left, long_numbers = sheet.selected_columns[0].absolute_index, {}
    for index, text in enumerate(columns):
        if text.str.contains(_SHORT_NUMBER).any():
            # Text is given nine decimals at most. Only numeric cells load as booleans.
            numbers = typed("float", index)
            inexact = numbers != text.cast(pl.Float64, strict=False)
            if (is_long := text.str.contains(_LONG_NUMBER)).any():
                is_long &= typed("boolean", index).is_not_null()
                long_numbers[left + index] = (is_long.arg_true() + 1).to_list()
            rows = (inexact | is_long).arg_true()
            exact = [format(Decimal(repr(n)).normalize(), "f") for n in numbers.gather(rows)]
            text = text.scatter(rows, pl.Series(exact, dtype=pl.String))
        columns[index] = _trim_date_cells(text, partial(typed, "datetime", index)).replace("", None)
    empty = pl.repeat(None, sheet.height, dtype=pl.String, eager=True)
    return Cells([empty] * left + columns, long_numbers)


def counted_from_1900(times: pl.Expr) -> pl.Expr:
    """Convert serial dates that count from 1904 to count from 1900, leaving other times alone."""
    parts = times.str.extract_groups(r"^\s*([2-5][0-9]{4})([.,][0-9]+|)\s*$").struct
    days = parts[0].cast(pl.Int64) + _DAYS_TO_1904
    return pl.coalesce(days.cast(pl.String) + parts[1], times).name.keep()


def _trim_date_cells(text: pl.Series, as_dates: Callable[[], pl.Series]) -> pl.Series:
    """Remove the day or the clock that fastexcel adds to a date cell which has only one of them."""
    times = text.filter(text.str.contains(_DATE_TIME))
    shown = text.str.replace(_DAY_ZERO, "")
    if times.str.ends_with(_MIDNIGHT).all():
        shown = shown.str.strip_suffix(_MIDNIGHT)
    return text if shown.equals(text) else shown.zip_with(as_dates().is_not_null(), text)
