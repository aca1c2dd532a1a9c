"""CSV, TSV and their kin."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

import polars as pl

from goldcase.read import text
from goldcase.read.csv_framing import Framed, frame_records
from goldcase.read.csv_header import find_header, rows_above
from goldcase.read.paths import distinct_names
from goldcase.read.reader import ROWS, Block, Reader, Record
from goldcase.read.tabular import Selection

_TEXT = pl.col("text")


class CsvReader(Reader):
    def open(self) -> None:
        self._first_chunk = next(text.chunks(self.file), b"")
        self._header = find_header(self.file, self._first_chunk, self.key_columns)
        self.headers = [self._header.names]
        if not self.file.config.header_row and (
            rows := rows_above(self._header, self._first_chunk)
        ):
            self.warnings.append(
                f"{self.file.name}:{rows[0]} looks like data, but was taken for a title above the "
                f"header on line {self._header.line}. " + self.file.setting("header_row", "LINE")
            )

    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]:
        selection = Selection(self.file, self._header.names, wanted)
        for table in self._tables(selection.indexes or [0]):
            cells = {index: table[str(index)] for index in selection.indexes}
            yield selection.block(table.select(*ROWS), cells.__getitem__)

    def records(self) -> Iterator[Record]:
        names = distinct_names(self._header.names)
        for table in self._tables(range(len(names))):
            for row, fault, *cells in table.iter_rows():
                values = {name: cell or "" for name, cell in zip(names, cells, strict=True)}
                yield Record(row, fault=fault) if fault else Record(row, values)

    def _tables(self, indexes: Sequence[int]) -> Iterator[pl.DataFrame]:
        """`row`, `fault` and the chosen columns, each named by its index."""
        first, end = self._first_chunk, self._header.end
        chunks = chain([first[end:]], islice(text.chunks(self.file), 1, None))
        for framed in frame_records(chunks, self._header.dialect, first.count(b"\n", 0, end) + 1):
            table = self._clean_rows(framed, indexes)
            if framed.irregular:
                table = pl.concat([table, self._irregular_rows(framed, indexes, table.schema)])
                table = table.sort("row")
            if self._header.is_spaced:
                table = table.with_columns(
                    pl.exclude(*ROWS).str.strip_chars_start(" ").replace("", None)
                )
            if table.height:
                yield table

    def _clean_rows(self, framed: Framed, indexes: Sequence[int]) -> pl.DataFrame:
        dialect = self._header.dialect
        # Files that were joined end to end repeat their header.
        names = (f'"?{pl.escape_regex(name)}"?' for name in self._header.names)
        repeated_header = "^\ufeff?" + pl.escape_regex(dialect.delimiter).join(names) + "\r?$"
        records = framed.clean.filter(
            ~_TEXT.str.contains(f"{dialect.blank_record}|{repeated_header}")
        )
        data = framed.verbatim
        if data is None or records.height < framed.clean.height:
            data = records.select((_TEXT + "\n").str.join("").cast(pl.Binary)).item()
        numbered_header = dialect.delimiter.join(f'"{index}"' for index in range(dialect.width))
        cells = pl.read_csv(
            b"".join([numbered_header.encode(), b"\n", data]),
            columns=list(indexes),
            separator=dialect.delimiter,
            infer_schema=False,
        )
        is_damaged = _TEXT.str.contains(text.DAMAGE, literal=True)
        fault = pl.when(is_damaged).then(pl.lit(text.DAMAGED))
        # CSV cannot tell empty from null, and quoting every cell must not change a result.
        cells = cells.select(pl.when(pl.col(name) != "").then(name) for name in cells.columns)
        return records.select("row", fault=fault).hstack(cells)

    def _irregular_rows(
        self, framed: Framed, indexes: Sequence[int], schema: pl.Schema
    ) -> pl.DataFrame:
        rows = []
        for record in framed.irregular:
            fields = record.fields or [""] * self._header.dialect.width
            fault = text.DAMAGED if text.DAMAGE in "".join(fields) else record.fault
            if [fields[0].lstrip("\ufeff"), *fields[1:]] != self._header.names:
                rows.append((record.row, fault, *(fields[index] or None for index in indexes)))
        return pl.DataFrame(rows, schema=schema, orient="row")
