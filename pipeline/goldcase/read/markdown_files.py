"""Tables in Markdown, as GitHub shows them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import polars as pl
from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit

from goldcase.errors import InputError
from goldcase.names import listing
from goldcase.read import text
from goldcase.read.json_values import decode
from goldcase.read.paths import distinct_names, routes
from goldcase.read.reader import ROWS, Block, Reader, Record
from goldcase.read.tabular import Selection

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark")
_MARKUP = re.compile(r"[\\`*_\[<&]")
_CONTAINER_MARKS = " \t>"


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
        tables = _tables(text.whole_text(self.file))
        if not tables:
            raise InputError(
                f"{self.file.name} has no Markdown table",
                "A table needs a line such as |---|---| under its header, with as many cells.",
            )
        keyed = [t for t in tables if any(routes(name, t.header) for name in self.key_columns)]
        self._tables = keyed or tables
        self.headers = [table.header for table in self._tables]
        self.warnings += [
            f"{self.file.name}:{table.line}: this table was not read, "
            f"since it has no column {listing(self.key_columns)}"
            for table in tables
            if table not in self._tables
        ]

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


def _tables(document: str) -> list[_Table]:
    lines = re.split(r"\r\r\n|\r\n?|\n", document)
    tables: list[_Table] = []
    heading_row = False
    for token in _BLOCKS.parse("\n".join(lines)):
        start, end = token.map or (0, 0)
        if token.type in ("thead_open", "thead_close"):
            heading_row = token.type == "thead_open"
        elif token.type == "tr_open" and heading_row:
            tables.append(_Table(start + 1, _cells(lines[start])))
        elif token.type == "tr_open":
            tables[-1].rows[start + 1] = _cells(lines[start])
        elif token.type in ("paragraph_open", "html_block", "code_block"):
            _adopt_stray_rows(tables, {at + 1: lines[at] for at in range(start, end)})
    return tables


def _adopt_stray_rows(tables: list[_Table], block: dict[int, str]) -> None:
    """A blank line or a comment ends a table, and the rows after it would vanish into prose."""
    commented = False
    for row, line in block.items():
        if tables and not commented and line.lstrip(_CONTAINER_MARKS).startswith("|"):
            tables[-1].rows[row] = _cells(line)
        for mark in re.findall("<!--|-->", line):
            commented = mark == "<!--"


def _cells(line: str) -> list[str]:
    """From the line itself, because markdown-it drops the cells that a header has no room for."""
    cells = escapedSplit(line.lstrip(_CONTAINER_MARKS).strip())
    if cells and not cells[0]:
        cells.pop(0)
    if cells and not cells[-1]:
        cells.pop()
    return [_plain_text(cell.strip()) for cell in cells]


def _plain_text(cell: str) -> str:
    if not _MARKUP.search(cell):
        return cell
    with suppress(ValueError):
        decode(cell)
        return cell  # the backslashes and brackets of JSON are not markup
    pieces = _INLINE.parseInline(cell)[0].children or []
    return "".join(re.sub(r"^<br\s*/?>$", "\n", piece.content) for piece in pieces)
