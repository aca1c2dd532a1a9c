"""Read CSV and other delimited text, with polars for clean records and Python for the others."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import polars as pl

from goldcase.core.config.case_source import CaseSourceConfig
from goldcase.core.pools.pool import on_threads
from goldcase.read import totals
from goldcase.read.csv.framing import FramedChunk, Framer
from goldcase.read.csv.header import find_header, rows_above
from goldcase.read.reader import ROWS, Block, Record
from goldcase.read.tabular import GridReader
from goldcase.read.text import DAMAGE, DAMAGED, as_series

_TEXT = pl.col("text")
_SAMPLE_BYTES = 50_000
_MAY_BE_TOTALS = rf'^[\s",;|\x1f]*(?i:{totals.LABEL})[^:]*:?[^:]*$'
_OPENS_NO_RECORD = rf'^[\s",;|\x1f]*(?:$|\ufeff|(?i:{totals.LABEL}))'
# A Chinese keyboard types this comma. polars needs a delimiter of one byte, so one stands in.
_WIDE_COMMA, _WIDE_COMMA_STAND_IN = "，", "\x1f"


class CsvReader(GridReader):
    FORMAT = "CSV"

    def open(self) -> None:
        self._first_chunk = next(self.text.chunks(), b"")
        # An export may be empty after a quiet hour, but an empty file of cases is an error.
        self._is_empty = not any(map(bytes.strip, chain([self._first_chunk], self.text.chunks())))
        if self._is_empty and not isinstance(self.file.config, CaseSourceConfig):
            return
        delimiter = self.file.config.delimiter
        self._header = find_header(self.file, self._first_chunk, self.count_known, delimiter)
        self._has_wide_commas = False
        if (
            not (self.file.config.header or self.count_known(self._header.names))
            and _WIDE_COMMA.encode() in self._first_chunk
        ):
            self._try_wide_commas()
        self.take_header(self._header, rows_above(self._header, self._first_chunk))

    def _try_wide_commas(self) -> None:
        chunk = _replace_wide_commas(self._first_chunk)
        header = find_header(self.file, chunk, self.count_known, _WIDE_COMMA_STAND_IN)
        if self.count_known(header.names):
            self._first_chunk, self._header, self._has_wide_commas = chunk, header, True

    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]:
        return iter(()) if self._is_empty else super().blocks(wanted)

    def records(self) -> Iterator[Record]:
        return iter(()) if self._is_empty else super().records()

    def tables(self, indexes: Sequence[int], *, sampling: bool = False) -> Iterator[pl.DataFrame]:
        first, end = self._first_chunk, self._header.end
        cut = first.find(b"\n", end + _SAMPLE_BYTES) + 1 if sampling else 0
        later = islice(self.text.chunks(), 1, None)
        chunks = chain(
            [first[end:cut], first[cut:]] if cut else [first[end:]],
            map(_replace_wide_commas, later) if self._has_wide_commas else later,
        )
        framer = Framer(self._header.dialect, first.count(b"\n", 0, end) + 1)
        for table in self._chunk_tables(framer, filter(None, chunks), indexes, sampling):
            cells = pl.exclude(*ROWS)
            if self._has_wide_commas:
                table = table.with_columns(cells.str.replace_all(_WIDE_COMMA_STAND_IN, _WIDE_COMMA))
            if self._header.is_spaced:
                table = table.with_columns(cells.str.strip_chars_start(" ").replace("", None))
            if table.height:
                yield table

    def _chunk_tables(
        self, framer: Framer, chunks: Iterable[bytes], indexes: Sequence[int], sampling: bool
    ) -> Iterator[pl.DataFrame]:
        def parse_chunk(chunk: bytes) -> tuple[bytes, pl.DataFrame | None]:
            return chunk, self._cells_if_clean(chunk, indexes)

        for chunk, cells in (
            map(parse_chunk, chunks) if sampling else on_threads(parse_chunk, chunks)
        ):
            if cells is None or framer.unfinished:
                yield self._table(framer.frame(chunk), indexes)
            else:
                rows = pl.int_range(framer.line, framer.line + cells.height)
                framer.line += cells.height
                yield pl.select(row=rows, fault=pl.lit(None, pl.String)).hstack(cells)
        if framer.unfinished:
            yield self._table(framer.frame(b"", more_to_come=False), indexes)

    def _cells_if_clean(self, chunk: bytes, indexes: Sequence[int]) -> pl.DataFrame | None:
        """Return a chunk's cells if each line is a clean record, or None if it needs framing."""
        if not as_series(chunk).str.contains(self._header.dialect.clean_lines).item():
            return None
        cells, name = self._cells(chunk, sorted({0, *indexes})), self._header.names[0]
        first = cells["0"]
        is_odd = first.str.contains(_OPENS_NO_RECORD) | (first == name)
        return None if first.has_nulls() or is_odd.any() else cells.select(map(str, indexes))

    def _table(self, framed: FramedChunk, indexes: Sequence[int]) -> pl.DataFrame:
        table = self._clean_rows(framed, indexes)
        if not framed.irregular:
            return table
        return pl.concat([table, self._irregular_rows(framed, indexes, table.schema)]).sort("row")

    def _drop_non_records(self, lines: pl.DataFrame) -> pl.DataFrame:
        """Return `lines` without blank rows, totals, and the headers that joined files repeat."""
        if lines.is_empty():
            return lines
        dialect = self._header.dialect
        names = (f'"?{pl.escape_regex(name)}"?' for name in self._header.names)
        header = "^\ufeff?" + pl.escape_regex(dialect.delimiter).join(names) + "\r?$"
        no_record = f"{dialect.blank_record}|{header}"
        candidates = lines.filter(_TEXT.str.contains(f"{no_record}|{_MAY_BE_TOTALS}"))
        if candidates.is_empty():
            return lines
        is_blank_or_header = candidates["text"].str.contains(no_record)
        rows = candidates["row"].filter(is_blank_or_header).to_list() + [
            row
            for row, text in candidates.filter(~is_blank_or_header).iter_rows()
            if self.is_totals(
                row, dialect.scan(f"{text}\n".encode(), 0).fields or [], self.headers[0]
            )
        ]
        return lines.filter(~pl.col("row").is_in(rows))

    def _clean_rows(self, framed: FramedChunk, indexes: Sequence[int]) -> pl.DataFrame:
        records = self._drop_non_records(framed.clean)
        data = records.select((_TEXT + "\n").str.join("").cast(pl.Binary)).item()
        fault = pl.when(_TEXT.str.contains(DAMAGE, literal=True)).then(pl.lit(DAMAGED))
        return records.select("row", fault=fault).hstack(self._cells(data, indexes))

    def _cells(self, records: bytes, indexes: Sequence[int]) -> pl.DataFrame:
        dialect = self._header.dialect
        numbered_header = dialect.delimiter.join(f'"{index}"' for index in range(dialect.width))
        cells = pl.read_csv(
            b"".join([numbered_header.encode(), b"\n", records]),
            columns=list(indexes),
            separator=dialect.delimiter,
            infer_schema=False,
        )
        # CSV cannot tell empty from null, and quoting every cell must not change a result.
        return cells.select(pl.when(pl.col(name) != "").then(name) for name in cells.columns)

    def _irregular_rows(
        self, framed: FramedChunk, indexes: Sequence[int], schema: pl.Schema
    ) -> pl.DataFrame:
        rows = []
        for record in framed.irregular:
            if self.is_totals(record.row, record.fields or [], self.headers[0]):
                continue
            fields = record.fields if record.fields and not record.fault else None
            fields = fields or [""] * self._header.dialect.width
            fault = DAMAGED if DAMAGE in "".join(fields) else record.fault
            if [fields[0].lstrip("\ufeff"), *fields[1:]] != self._header.names:
                rows.append((record.row, fault, *(fields[index] or None for index in indexes)))
        return pl.DataFrame(rows, schema=schema, orient="row")


def _replace_wide_commas(chunk: bytes) -> bytes:
    return chunk.replace(_WIDE_COMMA.encode(), _WIDE_COMMA_STAND_IN.encode())
