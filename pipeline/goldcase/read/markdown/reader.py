"""Read Markdown records from table rows, or from the fields under headings and list items."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl
from markdown_it import MarkdownIt

from goldcase.core import limits
from goldcase.core.errors import InputError
from goldcase.core.json_values import quoted
from goldcase.core.names import fold, listing
from goldcase.read.column_paths import distinct_names
from goldcase.read.json.columns import json_block
from goldcase.read.json.reader import json_record
from goldcase.read.markdown.cells import links_in, markup_warnings, raw_cells, with_ascii_bars
from goldcase.read.markdown.fields import MarkdownField, as_object
from goldcase.read.markdown.record_choice import may_hold_records, record_sections
from goldcase.read.markdown.sections import LABEL, Outline, Section
from goldcase.read.markdown.tables import MarkdownTable, find_tables
from goldcase.read.reader import HEADING, ROWS, Block, Reader, Record, merge_blocks
from goldcase.read.tabular import Selection
from goldcase.read.text import DAMAGE, DAMAGED, line_too_long

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")


class MarkdownReader(Reader):
    FORMAT = "Markdown"

    def open(self) -> None:
        self._lines = self._read_lines()
        tokens = _BLOCKS.parse("\n".join(self._lines))
        tables = find_tables(self._lines, tokens, self.has_key_column)
        self._outline = outline = Outline(tokens, lambda key: self.has_key_column([key]))
        # A table with the columns Field and Value is one record, with a field in each row.
        sideways = [table for table in tables if table.is_one_record]
        for table in (table for table in sideways if not self.has_key_column(table.header)):
            tables.remove(table)
            for row, fault, (key, value) in table.cells():
                section = outline.section_at(row)
                section.fields.append(MarkdownField(row, key, quoted(value)))
                section.fault = section.fault or fault
        self._tables = [table for table in tables if self.has_key_column(table.header)]
        self._sections = record_sections(self, outline, tables)
        if not (self._tables or self._sections):
            self._tables = tables
        if not (self._sections or any(table.is_shown for table in tables)):
            raise InputError(
                f"{self.file.name} has no Markdown table, list or heading with fields under it",
                "A table needs a line such as |---|---| under its header, with as many cells. "
                "Or give each case a heading, and bullets such as  - input_text: Who is she?",
            )
        self.headers = [table.header for table in self._tables]
        if unread := [table for table in tables if table not in self._tables]:
            self._leave_out(unread)
        rows_by_warning = defaultdict(list)
        for row in (row for table in self._tables for row in table.rows):
            for warning in dict.fromkeys(markup_warnings(self._lines[row - 1])):
                rows_by_warning[warning].append(row)
        self.warn(
            *(f"{self.file.places(rows)}: {warning}" for warning, rows in rows_by_warning.items())
        )

    def _leave_out(self, tables: Sequence[MarkdownTable]) -> None:
        """Add the rows of unread tables to `left_out`, as rejected records or as notes."""
        names = {fold(name) for header in self.headers for name in header}
        names |= {key for section in self._sections for key in section.keys}
        ids, lack = set(self._ids()), f"has no column {listing(self.key_columns)}"
        for table in tables:
            if may_hold_records(self, table, names, ids):
                fix = "Name its id column so, or put the table inside <!-- --> if it has no records"
                disposition = "unread_table", f"its table, at line {table.line}, {lack}. {fix}"
            else:
                disposition = (
                    "note",
                    f"its table, at line {table.line}, {lack} and is unlike the records",
                )
            self.left_out |= {row: disposition for row, _, _ in table.cells()}
            self.warn(f"{self.file.name}:{table.line}: this table was not read, since it {lack}")

    def _ids(self) -> Iterator[str]:
        for table in self._tables:
            keys = self.key_indexes(table.header)
            yield from (cells[index] for _, _, cells in table.cells() for index in keys)
        for section in self._sections:
            ids = [field.value for field in section.fields if self.has_key_column([field.key])]
            label = LABEL.fullmatch(section.heading)
            yield ids[0].strip('"') if ids else label["id"] if label else section.heading

    def _read_lines(self) -> list[str]:
        lines = re.split(r"\r\r\n|\r\n?|\n", self.text.whole())
        for number, line in enumerate(lines, 1):
            if len(line) > limits.RECORD_BYTES:
                raise line_too_long(self.file, number)
        return list(map(with_ascii_bars, lines))

    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]:
        if blocks := list(self._tables_then_sections(wanted)):
            yield merge_blocks(*blocks)

    def _tables_then_sections(self, wanted: Sequence[str]) -> Iterator[Block]:
        for table in self._tables:
            if rows := list(self._rows(table)):
                contexts = [self._row_context(table, row) for row, _, _ in rows]
                context_keys = list(dict.fromkeys(key for context in contexts for key in context))
                grid = [
                    [*cells, *map(context.get, context_keys)]
                    for (_, _, cells), context in zip(rows, contexts, strict=True)
                ]
                numbers = pl.DataFrame([row[:2] for row in rows], schema=ROWS, orient="row")
                selection = Selection(self.file, [*table.header, *context_keys], wanted)
                yield selection.block(numbers, partial(_column, grid))
        if self._sections:
            texts = [
                (
                    section.row,
                    as_object([*section.fields, *_context_fields(section)]),
                    section.fault,
                )
                for section in self._sections
            ]
            frame = pl.DataFrame(texts, {"row": pl.Int64, "text": pl.String, **ROWS}, orient="row")
            block = json_block(frame.drop("fault"), wanted)
            faults = frame["fault"].fill_null(block.rows["fault"])
            yield replace(block, rows=block.rows.with_columns(faults))

    def records(self) -> Iterator[Record]:
        records = list(map(_section_record, self._sections))
        for table in self._tables:
            names = distinct_names(table.header)
            for row, fault, cells in self._rows(table):
                values = {} if fault else dict(zip(names, cells, strict=True))
                records.append(Record(row, values, fault, self._row_context(table, row)))
        return iter(sorted(records, key=lambda record: record.row))

    def _rows(self, table: MarkdownTable) -> Iterator[tuple[int, str | None, list[str]]]:
        return (row for row in table.cells() if not self.is_totals(row[0], row[2], table.header))

    def _row_context(self, table: MarkdownTable, row: int) -> dict[str, str]:
        section = self._outline.section_at(row)
        line = self._lines[row - 1]
        cells = zip(table.header, raw_cells(line), strict=False) if "](" in line else ()
        context = _headings(section) | _links(dict(cells))
        taken = set(map(fold, table.header))
        return {key: value for key, value in context.items() if fold(key) not in taken}


def _section_record(section: Section) -> Record:
    if section.fault:
        return Record(section.row, fault=section.fault)
    if any(DAMAGE in text for text in (section.heading, *section.prose)):
        return Record(section.row, fault=DAMAGED)
    record = json_record(section.row, as_object(section.fields))
    title = section.heading if section.is_titled else None
    return replace(record, context=_section_context(section), title=title)


def _section_context(section: Section) -> dict[str, str]:
    context = _headings(section) | _links({field.key: field.typed for field in section.fields})
    if section.prose:
        context["text"] = "\n".join(section.prose)
    return {key: value for key, value in context.items() if fold(key) not in section.keys}


def _context_fields(section: Section) -> Iterator[MarkdownField]:
    return (MarkdownField(0, key, quoted(text)) for key, text in _section_context(section).items())


def _headings(section: Section) -> dict[str, str]:
    label = LABEL.fullmatch(section.heading)
    values = {
        HEADING: section.heading,
        f"{HEADING}.id": label and label["id"],
        f"{HEADING}.title": label and label["title"],
        f"{HEADING}.parent": section.parent and section.parent.heading,
    }
    return {key: value for key, value in values.items() if value}


def _links(markdown: dict[str, str]) -> dict[str, str]:
    return {
        f"{name}.link": " ".join(links)
        for name, text in markdown.items()
        if (links := links_in(text))
    }


def _column(grid: list[list[str | None]], index: int) -> pl.Series:
    return pl.Series([cells[index] or None for cells in grid], dtype=pl.String)
