"""Tables in Markdown, as GitHub shows them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl
from markdown_it import MarkdownIt

from goldcase.errors import InputError
from goldcase.names import listing
from goldcase.read import text
from goldcase.read.markdown_cells import CONTAINER_MARKS, cells_of, doubts_about
from goldcase.read.paths import distinct_names
from goldcase.read.reader import ROWS, Block, Reader, Record
from goldcase.read.tabular import Selection

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_RULE_CELL = re.compile(":?-+:?")


@dataclass
class _Table:
    line: int
    header: list[str]
    rows: dict[int, list[str]] = field(default_factory=dict)

    def cells(self) -> Iterator[tuple[int, str | None, list[str]]]:
        """Each row with its fault. A short row is padded, as GFM says; a long one loses text."""
        width = len(self.header)
        for row, cells in self.rows.items():
            fault = text.DAMAGED if text.DAMAGE in "".join(cells) else None
            if any(cells[width:]):
                fault = f"it has {len(cells)} cells where the header has {width}; write | as \\|"
            if any(cells) and cells != self.header:
                yield row, fault, (cells + [""] * width)[:width]


class MarkdownReader(Reader):
    def open(self) -> None:
        lines = re.split(r"\r\r\n|\r\n?|\n", text.whole_text(self.file))
        starts, rows = _table_lines(lines)
        if not starts:
            raise InputError(
                f"{self.file.name} has no Markdown table",
                "A table needs a line such as |---|---| under its header, with as many cells.",
            )
        tables = self._split({row: cells_of(lines[row - 1]) for row in rows}, starts)
        self._tables = [table for table in tables if self.has_key_column(table.header)] or tables
        self.headers = [table.header for table in self._tables]
        self.warnings += [
            f"{self.file.name}:{table.line}: this table was not read, "
            f"since it has no column {listing(self.key_columns)}"
            for table in tables
            if table not in self._tables
        ]
        doubted = defaultdict(list)
        for row in (row for table in self._tables for row in table.rows):
            for doubt in dict.fromkeys(doubts_about(lines[row - 1])):
                doubted[doubt].append(row)
        self.warnings += [f"{self.file.places(at)}: {doubt}" for doubt, at in doubted.items()]

    def _split(self, rows: dict[int, list[str]], starts: set[int]) -> list[_Table]:
        """A header that GFM misses, for a wrong rule or no blank line, must not become a row."""
        tables: list[_Table] = []
        for row, cells in rows.items():
            signs = (
                row - 1 not in rows,
                _is_rule(rows.get(row + 1, [])),
                self.has_key_column(cells),
            )
            if row in starts or sum(signs) > 1:
                tables.append(_Table(row, cells))
            elif tables and not _is_rule(cells):
                tables[-1].rows[row] = cells
        return tables

    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]:
        for table in self._tables:
            if rows := list(table.cells()):
                columns = [
                    pl.Series([cells[index] or None for _, _, cells in rows], dtype=pl.String)
                    for index in range(len(table.header))
                ]
                places = pl.DataFrame([row[:2] for row in rows], schema=ROWS, orient="row")
                yield Selection(self.file, table.header, wanted).block(places, columns.__getitem__)

    def records(self) -> Iterator[Record]:
        for table in self._tables:
            names = distinct_names(table.header)
            for row, fault, cells in table.cells():
                yield Record(row, {} if fault else dict(zip(names, cells, strict=True)), fault)


def _table_lines(lines: list[str]) -> tuple[set[int], list[int]]:
    """The lines that GFM takes for headers, and every line that is part of a table."""
    starts: set[int] = set()
    rows: list[int] = []
    for token in _BLOCKS.parse("\n".join(lines)):
        start, end = token.map or (0, 0)
        if token.type == "table_open":
            starts.add(start + 1)
            rows += range(start + 1, end + 1)
        elif token.type in ("paragraph_open", "html_block", "code_block"):
            rows += _stray_rows(lines[start:end], start + 1)
    return starts, rows


def _stray_rows(block: list[str], first: int) -> Iterator[int]:
    """A blank line or a comment ends a table, and the rows after it would vanish into prose."""
    commented = False
    for row, line in enumerate(block, first):
        if not commented and line.lstrip(CONTAINER_MARKS).startswith("|"):
            yield row
        for mark in re.findall("<!--|-->", line):
            commented = mark == "<!--"


def _is_rule(cells: list[str]) -> bool:
    return bool(cells) and all(map(_RULE_CELL.fullmatch, cells))
