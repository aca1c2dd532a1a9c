"""Find the tables in Markdown as GitHub shows them, and keep the rows that it would lose."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from markdown_it.token import Token

from goldcase.read.markdown.cells import CONTAINER_MARKS, WIDE_BAR, cells_of
from goldcase.read.text import DAMAGE, DAMAGED

_FIELD_AND_VALUE = re.compile(r"(?i)(?:field|key|property|字段|项目|属性)\|(?:value|值|内容)")
_RULE_CELL = re.compile(":?-+:?")


@dataclass
class MarkdownTable:
    line: int
    header: list[str]
    is_shown: bool  # as a table, by GitHub
    rows: dict[int, list[str]] = field(default_factory=dict)

    @property
    def is_one_record(self) -> bool:
        return bool(_FIELD_AND_VALUE.fullmatch("|".join(self.header)))

    def cells(self) -> Iterator[tuple[int, str | None, list[str]]]:
        """Yield each row's number, fault and cells.

        A short row is padded, and a long one is a fault.
        """
        width = len(self.header)
        for row, cells in self.rows.items():
            fault = DAMAGED if DAMAGE in "".join(cells) else None
            if any(cells[width:]):
                fault = f"it has {len(cells)} cells where the header has {width}; write | as \\|"
            if any(cells) and cells != self.header:
                yield row, fault, (cells + [""] * width)[:width]


def find_tables(
    lines: list[str], tokens: Sequence[Token], has_key: Callable[[list[str]], bool]
) -> list[MarkdownTable]:
    """Return the tables, including those that GFM misses for a wrong rule or no blank line."""
    starts, numbers = _table_lines(lines, tokens)
    rows = {row: cells_of(lines[row - 1]) for row in numbers}
    tables: list[MarkdownTable] = []
    for row, cells in rows.items():
        signs = (row - 1 not in rows, _is_rule(rows.get(row + 1, [])), has_key(cells))
        if row in starts or sum(signs) > 1:
            tables.append(MarkdownTable(row, cells, row in starts))
        elif tables and not _is_rule(cells):
            width = len(tables[-1].header)
            # A full-width bar is text, unless it is just what a short row lacks.
            if len(cells) < width and WIDE_BAR in lines[row - 1]:
                mended = cells_of(lines[row - 1].replace(WIDE_BAR, "|"))
                cells = mended if len(mended) == width else cells
            tables[-1].rows[row] = cells
    return tables


def _table_lines(lines: list[str], tokens: Sequence[Token]) -> tuple[set[int], list[int]]:
    """Return the lines that GFM takes for headers, and every line that is part of a table."""
    starts: set[int] = set()
    rows: list[int] = []
    for token in tokens:
        start, end = token.map or (0, 0)
        if token.type == "table_open":
            starts.add(start + 1)
            rows += range(start + 1, end + 1)
        elif token.type in ("paragraph_open", "html_block", "code_block"):
            rows += _stray_rows(lines[start:end], start + 1)
    return starts, rows


def _stray_rows(block: list[str], first: int) -> Iterator[int]:
    """Yield the rows that a blank line or a comment cut off from their table."""
    commented = False
    for row, line in enumerate(block, first):
        if not commented and line.lstrip(CONTAINER_MARKS).startswith("|"):
            yield row
        for mark in re.findall("<!--|-->", line):
            commented = mark == "<!--"


def _is_rule(cells: list[str]) -> bool:
    return bool(cells) and all(map(_RULE_CELL.fullmatch, cells))
