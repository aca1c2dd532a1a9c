"""Group a delimited file's lines into records, and separate the clean ones from the irregular.

polars pads short rows and stumbles over stray quotes, so it is only ever given records that
match the dialect's pattern. Just the other lines are scanned in Python.
"""

from dataclasses import dataclass, field

import polars as pl

from goldcase.core import limits
from goldcase.read.csv.dialect import Dialect
from goldcase.read.text import split_lines

_TEXT = pl.col("text")
_UNCLOSED = "a quote is opened and never closed"


@dataclass(frozen=True)
class IrregularRecord:
    row: int
    fields: list[str] | None
    fault: str | None = None


@dataclass(frozen=True)
class FramedChunk:
    clean: pl.DataFrame  # row, text
    irregular: list[IrregularRecord] = field(default_factory=list)
    unfinished: bytes = b""  # the start of a record that the next chunk may end


class Framer:
    """Groups lines into records, carrying an unfinished record over from one chunk to the next."""

    def __init__(self, dialect: Dialect, line: int) -> None:
        self._dialect = dialect
        self.line = line  # the number of the first line that is not framed yet
        self.unfinished = b""

    def frame(self, chunk: bytes, *, more_to_come: bool = True) -> FramedChunk:
        data = self.unfinished + chunk
        lines = _lines(data, self._dialect, self.line)
        framed = _frame(data, lines, self._dialect, more_to_come=more_to_come)
        self.unfinished = framed.unfinished
        self.line += lines.height - framed.unfinished.count(b"\n")
        return framed


def _lines(data: bytes, dialect: Dialect, first: int) -> pl.DataFrame:
    text = split_lines(data)
    rows = pl.int_range(first, first + text.len(), eager=True)
    clean = text.str.contains(dialect.clean_record)
    return pl.DataFrame({"row": rows, "text": text, "clean": clean})


def _frame(
    data: bytes, lines: pl.DataFrame, dialect: Dialect, *, more_to_come: bool
) -> FramedChunk:
    if lines["clean"].all():
        return FramedChunk(lines.drop("clean"))
    lines = lines.with_columns(
        blank=_TEXT.str.contains(dialect.blank_record),
        start=(_TEXT.str.len_bytes().cast(pl.Int64) + 1).cum_sum().shift(1, fill_value=0),
    )
    by_quotes = _frame_by_quotes(data, lines, dialect, more_to_come)
    return by_quotes or _frame_by_scanning(data, lines, dialect, more_to_come)


def _may_continue_in_next_chunk(data: bytes, start: int, more_to_come: bool) -> bool:
    return more_to_come and len(data) - start <= limits.RECORD_BYTES


def _frame_by_quotes(
    data: bytes, lines: pl.DataFrame, dialect: Dialect, more_to_come: bool
) -> FramedChunk | None:
    """Join lines until their quotes balance. Return None unless every record is then clean."""
    still_open = lines["text"].str.count_matches('"', literal=True).cum_sum() % 2 == 1
    record = (~still_open).shift(1, fill_value=True).cum_sum().alias("record")
    records = lines.group_by(record, maintain_order=True).agg(
        pl.first("row", "start"), _TEXT.str.join("\n")
    )
    unfinished = b""
    if still_open[-1]:
        start = records["start"][-1]
        if not (
            _may_continue_in_next_chunk(data, start, more_to_come)
            and dialect.scan(data, start).ran_out
        ):
            return None
        records, unfinished = records.head(-1), data[start:]
    records = records.filter(~_TEXT.str.contains(dialect.blank_record))
    if not records["text"].str.contains(dialect.clean_record).all():
        return None
    return FramedChunk(records.select("row", "text"), unfinished=unfinished)


def _frame_by_scanning(
    data: bytes, lines: pl.DataFrame, dialect: Dialect, more_to_come: bool
) -> FramedChunk:
    irregular: list[IrregularRecord] = []
    continuation_rows: list[int] = []
    first, resume, stop = lines["row"][0], 0, len(data)
    clean = lines["clean"] & ~lines["blank"]
    unclean = lines.filter(~pl.col("clean"), ~pl.col("blank"))
    for row, start in unclean.select("row", "start").iter_rows():
        if start < resume:
            continue
        scan = dialect.scan(data, start)
        if scan.ran_out and _may_continue_in_next_chunk(data, start, more_to_come):
            stop = start
            break
        more_lines = data.count(b"\n", start, scan.end) - 1 if scan.fields else 0
        ragged = scan.fields is not None and len(scan.fields) != dialect.width
        # A ragged record that holds whole rows is an unclosed quote which met a later quote.
        if not scan.fields or (ragged and clean.slice(row - first + 1, more_lines).any()):
            irregular.append(IrregularRecord(row, None, _UNCLOSED))
            continue
        fault = f"it has {len(scan.fields)} fields where the header has {dialect.width}"
        irregular.append(IrregularRecord(row, scan.fields, fault if ragged else None))
        continuation_rows += range(row + 1, row + 1 + more_lines)
        resume = scan.end
    kept = lines.filter(clean, pl.col("start") < stop, ~pl.col("row").is_in(continuation_rows))
    return FramedChunk(kept.select("row", "text"), irregular, data[stop:])
