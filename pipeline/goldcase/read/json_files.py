"""JSON Lines, and JSON documents that hold a list of records."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from goldcase.read.encodings import DAMAGE, DAMAGED
from goldcase.read.files import RawFile
from goldcase.read.json_columns import NOT_AN_OBJECT, json_block
from goldcase.read.json_document import JsonTree, split_values, top_level_values
from goldcase.read.json_values import decode
from goldcase.read.reader import Block, Reader, Record
from goldcase.read.text import Text, split_lines, unfenced

_BLOCK_RECORDS = 100_000
_META_LINE = r'^\s*\{\s*"_meta"\s*:'
_TREE = JsonTree()


class JsonReader(Reader):
    """The content decides between the two, since tools put either under both suffixes."""

    FORMAT = "JSON"

    def open(self) -> None:
        self._document: pl.DataFrame | None = None
        config, lines = self.file.config, _first_lines(self.file, self.text)
        if lines is None:
            values = top_level_values(self.file, self.text.whole())
            self._document = numbered(_TREE.texts(_TREE.holders(self, values)))
        elif config.records or (lines and _TREE.preset_steps(config.tool.records, lines[0])):
            self._document = numbered(self._nested_in_lines())

    @classmethod
    def parts(cls, file: RawFile) -> list[dict[str, str]]:
        text = Text(file)
        values = _first_lines(file, text)
        return parts_at(
            _TREE.paths(top_level_values(file, text.whole()) if values is None else values)
        )

    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]:
        return (json_block(texts, wanted) for texts in self._texts())

    def records(self) -> Iterator[Record]:
        return (json_record(*pair) for texts in self._texts() for pair in texts.iter_rows())

    def _texts(self) -> Iterator[pl.DataFrame]:
        frames = (
            self._lines() if self._document is None else self._document.iter_slices(_BLOCK_RECORDS)
        )
        for frame in frames:
            notes = [
                row
                for row, line in frame.filter(pl.col("text").str.contains(_META_LINE)).iter_rows()
                if self._is_note(json_record(row, line))
            ]
            if (records := frame.filter(~pl.col("row").is_in(notes))).height:
                yield records

    def _is_note(self, record: Record) -> bool:
        return not record.fault and not self.has_key_column(record.values)

    def _lines(self) -> Iterator[pl.DataFrame]:
        first = 1
        for chunk in self.text.chunks():
            lines = split_lines(chunk).str.strip_prefix("\ufeff")
            yield numbered(lines, first).filter(pl.col("text").str.contains(r"\S"))
            first += lines.len()

    def _nested_in_lines(self) -> pl.Series:
        """A bad line stays one record, after the others, to be rejected."""
        whole, broken = [], []
        for line in filter(str.strip, re.split("[\r\n]", unfenced(self.text.whole()))):
            try:
                whole += split_values(line)
            except (ValueError, RecursionError):
                broken.append(line)
        found = _TREE.texts(_TREE.holders(self, whole) if whole else [])
        return found.append(pl.Series(broken, dtype=pl.String))


def _first_lines(file: RawFile, text: Text) -> list[str] | None:
    """The sound ones among the first lines, or None if the file is not one value a line."""
    lines = [line.strip() for line in text.head().split("\n")[:100] if line.strip()]
    sound = [line for line in lines[:5] if json_record(1, line).fault is None]
    if len(lines) > 1 and lines[0] in sound:
        return sound
    opens_document = re.match(r"\[\s*(\{|\]|$)|\{$", lines[0]) if lines else None
    # A line that holds many records may be longer than all that was looked at.
    is_nested = (file.config.records or file.config.tool.records) and not sound
    is_document = file.suffix == ".json" or opens_document or is_nested
    return None if is_document else sound


def parts_at(paths: Sequence[str]) -> list[dict[str, str]]:
    return [{}, *({"records": path} for path in paths if path != "[]")]


def numbered(texts: pl.Series, first: int = 1) -> pl.DataFrame:
    return pl.DataFrame(
        {"row": pl.int_range(first, first + texts.len(), eager=True), "text": texts}
    )


def json_record(row: int, line: str) -> Record:
    try:
        values = decode(line)
    except ValueError as error:
        return Record(row, fault=str(error))
    if DAMAGE in line:
        return Record(row, fault=DAMAGED)
    return Record(row, values) if isinstance(values, dict) else Record(row, fault=NOT_AN_OBJECT)
