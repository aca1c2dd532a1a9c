"""JSON Lines, and JSON documents that hold a list of records."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from goldcase.read import text
from goldcase.read.json_columns import NOT_AN_OBJECT, json_block
from goldcase.read.json_document import record_texts
from goldcase.read.json_values import decode
from goldcase.read.reader import Block, Reader, Record

_BLOCK_RECORDS = 100_000
_META_LINE = r'^\s*\{\s*"_meta"\s*:'


class JsonReader(Reader):
    """The content decides between the two, since tools put either under both suffixes."""

    def open(self) -> None:
        self._document: pl.DataFrame | None = None
        if not self._is_lines():
            self._document = _numbered(record_texts(self.file, self.has_key_column), 1)

    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]:
        return (json_block(texts, wanted) for texts in self._texts())

    def records(self) -> Iterator[Record]:
        return (_record(*pair) for texts in self._texts() for pair in texts.iter_rows())

    def _texts(self) -> Iterator[pl.DataFrame]:
        frames = (
            self._lines() if self._document is None else self._document.iter_slices(_BLOCK_RECORDS)
        )
        for frame in frames:
            notes = [
                row
                for row, line in frame.filter(pl.col("text").str.contains(_META_LINE)).iter_rows()
                if self._is_note(_record(row, line))
            ]
            if (records := frame.filter(~pl.col("row").is_in(notes))).height:
                yield records

    def _is_note(self, record: Record) -> bool:
        return not record.fault and not self.has_key_column(record.values)

    def _lines(self) -> Iterator[pl.DataFrame]:
        first = 1
        for chunk in text.chunks(self.file):
            lines = text.split_lines(chunk).str.strip_prefix("\ufeff")
            numbered = _numbered(lines, first)
            first += lines.len()
            yield numbered.filter(pl.col("text").str.contains(r"\S"))

    def _is_lines(self) -> bool:
        if self.file.config.records:
            return False
        lines = [line.strip() for line in text.head(self.file).split("\n")[:100] if line.strip()]
        if len(lines) > 1 and _record(1, lines[0]).fault is None:
            return True
        named_lines = self.file.path.suffix.lower() != ".json"
        opens_document = re.match(r"\[\s*(\{|\]|$)|\{$", lines[0]) if lines else None
        return named_lines and not opens_document


def _numbered(texts: pl.Series, first: int) -> pl.DataFrame:
    return pl.DataFrame(
        {"row": pl.int_range(first, first + texts.len(), eager=True), "text": texts}
    )


def _record(row: int, line: str) -> Record:
    try:
        values = decode(line)
    except ValueError as error:
        return Record(row, fault=str(error))
    if text.DAMAGE in line:
        return Record(row, fault=text.DAMAGED)
    return Record(row, values) if isinstance(values, dict) else Record(row, fault=NOT_AN_OBJECT)
