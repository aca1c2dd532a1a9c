"""Read JSON Lines, and JSON documents that hold a list of records."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice

import polars as pl

from goldcase.core import limits
from goldcase.core.json_values import decode
from goldcase.core.pools.pool import on_threads
from goldcase.read.column_paths import routes
from goldcase.read.files import RawFile
from goldcase.read.json.column_layouts import records_of_table
from goldcase.read.json.columns import (
    NOT_AN_OBJECT,
    faultless_block,
    first_shape,
    json_block,
    routes_of,
)
from goldcase.read.json.cursor import Cursor
from goldcase.read.json.document import (
    JsonTree,
    StreamTree,
    is_json,
    outlines,
    pieces,
    reporting_broken_json,
    top_level_values,
)
from goldcase.read.json.pagination import Page, has_paging_keys
from goldcase.read.json.record_paths import EXPLORED_ITEMS
from goldcase.read.json.record_walk import SHARED, BadLine, Parents, RecordWalk
from goldcase.read.json.shapes import Shape
from goldcase.read.reader import BATCH_RECORDS, ROWS, Block, Reader, Record
from goldcase.read.text import CHUNK_BYTES, DAMAGE, DAMAGED, Text, as_series, split_lines

BLOCK_RECORDS = 100_000

_OPENING_LINES = 5
_TEXT = pl.col("text")
_META_LINE = r'^\s*\{\s*"_meta"\s*:'
_TREE, _STREAM = JsonTree(), StreamTree()


class JsonReader(Reader):
    """Reads JSON Lines or a JSON document, chosen by content since tools mix up the suffixes."""

    FORMAT = "JSON"

    pages: Sequence[Page] = ()  # the replies that its records are in, once it has been read
    _is_json_lines = False
    _parents: Mapping[int, Parents] = {}  # by row, once the records have been read

    def open(self) -> None:
        config = self.file.config
        self._first_lines = lines = _first_lines(self.file, self.text)
        self._table: list[str] | None = None
        with reporting_broken_json(self.file):
            self._uses_preset = not config.records and _STREAM.matches_preset(
                config.tool.records, self._first_values()
            )
            if not self._uses_preset:
                self.records_path = config.records or self._infer_records_path()
        is_nested = self._uses_preset or self.records_path or self._table is not None
        self._is_json_lines = not (lines is None or is_nested)
        if not self._is_json_lines:
            # A short document that is broken is refused now, and a long one as it is read.
            list(islice(self._nested_texts(with_shared=False), BATCH_RECORDS))

    @classmethod
    def parts(cls, file: RawFile) -> list[dict[str, str]]:
        text = Text(file)
        with reporting_broken_json(file):
            values = _first_values(file, text, _first_lines(file, text))
            return parts_at(_TREE.paths(list(islice(outlines(values), EXPLORED_ITEMS))))

    @cached_property
    def is_a_reply(self) -> bool:
        """Return whether the file begins with a page of an API's reply."""
        with reporting_broken_json(self.file):
            return self.FORMAT == "JSON" and has_paging_keys(_TREE.members(self._outline))

    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]:
        if not self._is_json_lines:
            yield from on_threads(lambda texts: self._block(texts, wanted), self._texts(wanted))
            return
        lines_before = 0
        for block, lines in on_threads(
            lambda chunk: self._chunk_block(chunk, wanted), self.text.chunks()
        ):
            if block.rows.height:
                yield Block(block.rows.with_columns(pl.col("row") + lines_before), block.cells)
            lines_before += lines

    def records(self) -> Iterator[Record]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[Iterable[Record]]:
        frames: Iterable[pl.DataFrame] = self._texts()
        if self.carries_parents:  # a parent's field may come after its records
            frames = list(frames)
        for piece in (piece for texts in frames for piece in texts.iter_slices(BATCH_RECORDS)):
            rows = piece["row"].to_list()
            parents = {row: self._parents[row] for row in rows} if self._parents else {}
            yield _UndecodedBatch(rows, piece["text"].to_list(), parents)

    @property
    def carries_parents(self) -> bool:
        """Return whether each record gets the fields of the objects that it is nested in."""
        return self.file.config.kind == "catalog" and bool(self.records_path)

    def _first_values(self) -> Iterator[Cursor]:
        return _first_values(self.file, self.text, self._first_lines)

    @cached_property
    def _outline(self) -> str:
        return next(outlines(self._first_values()), "")

    def _infer_records_path(self) -> str:
        lines = self._first_lines
        if lines is None or (len(lines) == 1 and lines == _opening_lines(self.text)):
            self._table = records_of_table(self, self._outline)
        if self._table is not None or lines == []:
            return ""
        values = [self._outline] if lines is None else list(outlines(self._first_values()))
        return _TREE.infer_records_path(self, values, self.is_a_reply)

    def _texts(self, wanted: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """Yield the `row` and `text` of each record, with at least what `wanted` needs."""
        frames = self._frames(wanted)
        return (records for frame in frames if (records := self._drop_non_records(frame)).height)

    def _frames(self, wanted: Sequence[str] | None) -> Iterator[pl.DataFrame]:
        if self._is_json_lines:
            return self._lines()
        with_shared = wanted is None or any(routes(name, SHARED.values()) for name in wanted)
        texts = self._nested_texts(with_shared=with_shared)
        return _in_frames(texts, BATCH_RECORDS if wanted is None else BLOCK_RECORDS)

    def _nested_texts(self, *, with_shared: bool) -> Iterator[str]:
        """Yield the records of a document, or those that are nested in each line."""
        if self._table is not None:
            yield from self._table
            return
        walk = RecordWalk(
            self,
            _STREAM,
            self._uses_preset,
            with_shared=with_shared,
            with_parents=self.carries_parents,
        )
        with reporting_broken_json(self.file):
            yield from (text for _, text in walk.records(self._top_level_values))
        self.pages, self._parents = walk.pages, dict(enumerate(walk.parents, 1))

    def _top_level_values(self) -> Iterator[Cursor | BadLine]:
        if self._first_lines is None:
            yield from top_level_values(self.file, self.text)
            return
        for chunk in self.text.chunks():
            for line in map(bytes.decode, chunk.splitlines()):
                if is_json(line := line.removeprefix("\ufeff")):
                    cursor = Cursor([line])
                    yield from (cursor for _ in cursor.values())
                elif line.strip() and not line.startswith("```"):
                    yield BadLine(line)

    def _chunk_block(self, chunk: bytes, wanted: Sequence[str]) -> tuple[Block, int]:
        """Return a chunk's block, with rows counted from the chunk's start, and its line count."""
        shape = _shape_of(chunk, wanted)
        if shape and as_series(chunk).str.contains(rf"^(?:{shape.pattern}\n)*$").item():
            cells = shape.cells(chunk)
            lines = len(next(iter(cells.values()))) if cells else chunk.count(b"\n")
            return faultless_block(pl.int_range(1, lines + 1, eager=True), cells), lines
        texts = _numbered_lines(chunk, 1)
        records = self._drop_non_records(texts)
        return self._block(records, wanted), texts.height

    def _block(self, records: pl.DataFrame, wanted: Sequence[str]) -> Block:
        if records.is_empty():
            return Block(pl.DataFrame(schema=ROWS), {})
        return json_block(records, wanted, self.optional_columns)

    def _drop_non_records(self, texts: pl.DataFrame) -> pl.DataFrame:
        notes = [
            row
            for row, line in texts.filter(_TEXT.str.contains(_META_LINE)).iter_rows()
            if self._is_note(json_record(row, line))
        ]
        return texts.filter(_TEXT.str.contains(r"\S"), ~pl.col("row").is_in(notes))

    def _is_note(self, record: Record) -> bool:
        return not record.fault and not self.has_key_column(record.values)

    def _lines(self) -> Iterator[pl.DataFrame]:
        first = 1
        for chunk in self.text.chunks():
            yield (lines := _numbered_lines(chunk, first))
            first += lines.height


def is_a_reply(reader: Reader) -> bool:
    return isinstance(reader, JsonReader) and reader.is_a_reply


def pages_of(reader: Reader) -> list[Page]:
    return list(reader.pages) if isinstance(reader, JsonReader) else []


@dataclass(frozen=True)
class _UndecodedBatch:
    rows: list[int]
    texts: list[str]
    parents: Mapping[int, Parents]

    def __iter__(self) -> Iterator[Record]:
        records = map(json_record, self.rows, self.texts)
        return map(self._with_parents, records) if self.parents else records

    def _with_parents(self, record: Record) -> Record:
        inherited = {
            key: value
            for fields in self.parents[record.row]
            for key, value in fields.items()
            if key not in record.values
        }
        return replace(record, context=inherited) if inherited else record


def _numbered_lines(chunk: bytes, first: int) -> pl.DataFrame:
    return numbered(split_lines(chunk).str.strip_prefix("\ufeff"), first)


def _shape_of(chunk: bytes, wanted: Sequence[str]) -> Shape | None:
    return first_shape(map(bytes.decode, io.BytesIO(chunk)), partial(routes_of, wanted))


def _in_frames(texts: Iterable[str], max_records: int) -> Iterator[pl.DataFrame]:
    first, size = 1, 0
    held: list[str] = []
    for text in texts:
        held.append(text)
        size += len(text)
        if len(held) == max_records or size > CHUNK_BYTES:
            yield numbered(pl.Series(held, dtype=pl.String), first)
            first, held, size = first + len(held), [], 0
    yield numbered(pl.Series(held, dtype=pl.String), first)


def _first_values(file: RawFile, text: Text, lines: list[str] | None) -> Iterator[Cursor]:
    return top_level_values(file, text) if lines is None else (Cursor([line]) for line in lines)


def _opening_lines(text: Text) -> list[str]:
    """Return the first lines that are not blank. The last one may be cut short."""
    start, ends = [], 0
    for piece in pieces(text):
        start.append(piece.replace("\r", "\n"))
        ends += len(re.findall(r"[^\n]\n", start[-1]))
        is_list = start[0].lstrip().startswith("[")
        if is_list or ends >= _OPENING_LINES or sum(map(len, start)) > limits.RECORD_BYTES:
            break
    lines = (match[0].strip() for match in re.finditer(r"\S[^\n]*", "".join(start)))
    return list(islice(lines, _OPENING_LINES))


def _first_lines(file: RawFile, text: Text) -> list[str] | None:
    """Return the valid objects among the first lines, or None if the file is not JSON Lines."""
    lines = _opening_lines(text)
    valid = [line for line in lines if line[0] == "{" and line[-1] == "}" and is_json(line)]
    if len(lines) > 1 and lines[0] in valid:
        return valid
    opens_document = re.match(r"\[\s*(\{|\]|$)|\{$", lines[0]) if lines else None
    # A line that holds many records may be longer than a line of JSON Lines can be.
    is_nested = (file.config.records or file.config.tool.records) and not valid
    is_document = file.suffix == ".json" or opens_document or is_nested
    return None if is_document else valid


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
