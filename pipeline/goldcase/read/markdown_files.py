"""Markdown: records as the rows of tables, or each under a heading or a list item of its own."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl
from markdown_it import MarkdownIt

from goldcase import limits
from goldcase.errors import InputError
from goldcase.names import fold, listing
from goldcase.read.json_columns import json_block
from goldcase.read.json_files import json_record
from goldcase.read.markdown_cells import doubts_about, links_in, typed_cells, with_narrow_bars
from goldcase.read.markdown_fields import Field, as_object, quoted
from goldcase.read.markdown_sections import LABEL, Outline, Section
from goldcase.read.markdown_tables import Table, find_tables
from goldcase.read.paths import distinct_names
from goldcase.read.reader import HEADING, ROWS, Block, Reader, Record
from goldcase.read.tabular import Selection
from goldcase.read.text import line_too_long

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_LIKE_AN_ID = re.compile(r'"?(?:[!-~]+|\S*[0-9]\S*)')


class MarkdownReader(Reader):
    FORMAT = "Markdown"

    def open(self) -> None:
        self._lines = self._read_lines()
        tokens = _BLOCKS.parse("\n".join(self._lines))
        tables = find_tables(self._lines, tokens, self.has_key_column)
        outline = Outline(tokens, lambda key: self.has_key_column([key]))
        self._headed = outline.headed
        self._tables = [table for table in tables if self.has_key_column(table.header)]
        self._sections = self._record_sections(outline.sections(), bool(tables))
        if not (self._tables or self._sections):
            self._tables = tables
        if not (self._sections or any(table.is_shown for table in tables)):
            raise InputError(
                f"{self.file.name} has no Markdown table, and no heading with fields under it",
                "A table needs a line such as |---|---| under its header, with as many cells. "
                "Or give each case a heading, and bullets such as  - input_text: Who is she?",
            )
        self.headers = [table.header for table in self._tables]
        for table in (table for table in tables if table not in self._tables):
            self.warn(
                f"{self.file.name}:{table.line}: this table was not read, "
                f"since it has no column {listing(self.key_columns)}"
            )
        doubted = defaultdict(list)
        for row in (row for table in self._tables for row in table.rows):
            for doubt in dict.fromkeys(doubts_about(self._lines[row - 1])):
                doubted[doubt].append(row)
        self.warn(*(f"{self.file.places(at)}: {doubt}" for doubt, at in doubted.items()))

    def _read_lines(self) -> list[str]:
        lines = re.split(r"\r\r\n|\r\n?|\n", self.text.whole())
        for number, line in enumerate(lines, 1):
            if len(line) > limits.RECORD_BYTES:
                raise line_too_long(self.file, number)
        return list(map(with_narrow_bars, lines))

    def _record_sections(self, sections: list[Section], has_tables: bool) -> list[Section]:
        """Tell the sections that are records from introductions and legends."""
        named = [section for section in sections if self._has_own_id(section)]
        if self._tables:
            chosen, usual = named, {fold(name) for table in self._tables for name in table.header}
        elif named:
            usual = {key for section in named for key in section.keys}
            levels = {section.level for section in named}
            chosen = [
                section
                for section in sections
                if self.has_key_column(section.keys)
                or 2 * len(section.keys & usual) >= max(len(section.keys), 1)
                or (section.fault and section.level in levels)
            ]
        else:
            chosen = _alike(sections, is_needed=not has_tables)
            usual = {key for section in chosen for key in section.keys}
        read, levels = set(map(id, chosen)), {section.level for section in chosen}
        if passed := [
            section.row
            for section in sections
            if id(section) not in read and (section.keys & usual or section.level in levels)
        ]:
            self.warn(
                f"{self.file.places(passed)}: the fields here were taken for a note, not a record. "
                f"To make them one, give them {listing(self.key_columns, most=2)}"
            )
        return chosen

    def _has_own_id(self, section: Section) -> bool:
        ids = [field.value for field in section.fields if self.has_key_column([field.key])]
        # A legend of a table's columns has the same keys, with a sentence after each.
        return any(not self._tables or _LIKE_AN_ID.fullmatch(value) for value in ids)

    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]:
        for table in self._tables:
            if rows := list(self._rows(table)):
                contexts = [self._row_context(table, row) for row, _, _ in rows]
                more = list(dict.fromkeys(key for context in contexts for key in context))
                grid = [
                    [*cells, *map(context.get, more)]
                    for (_, _, cells), context in zip(rows, contexts, strict=True)
                ]
                places = pl.DataFrame([row[:2] for row in rows], schema=ROWS, orient="row")
                selection = Selection(self.file, [*table.header, *more], wanted)
                yield selection.block(places, partial(_column, grid))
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

    def _rows(self, table: Table) -> Iterator[tuple[int, str | None, list[str]]]:
        return (row for row in table.cells() if not self.is_totals(row[0], row[2], table.header))

    def _row_context(self, table: Table, row: int) -> dict[str, str]:
        section = self._headed[bisect(self._headed, row, key=lambda section: section.row) - 1]
        line = self._lines[row - 1]
        cells = zip(table.header, typed_cells(line), strict=False) if "](" in line else ()
        context = _headings(section) | _links(dict(cells))
        taken = set(map(fold, table.header))
        return {key: value for key, value in context.items() if fold(key) not in taken}


def _alike(sections: list[Section], is_needed: bool) -> list[Section]:
    """Without ids, the records are the sections that have a key in common."""
    uses = Counter(key for section in sections for key in section.keys)
    deepest = max((section.level for section in sections), default=0)
    # The title of the page is no case, whatever is noted under it.
    candidates = [section for section in sections if section.level > 1 or section.level == deepest]
    sharing = [section for section in candidates if any(uses[key] > 1 for key in section.keys)]
    if not sharing:
        return candidates if is_needed else []
    rows = {section.row for section in sharing}
    return [at for at in candidates if at.row in rows or at.fault or LABEL.fullmatch(at.heading)]


def _section_record(section: Section) -> Record:
    if section.fault:
        return Record(section.row, fault=section.fault)
    record = json_record(section.row, as_object(section.fields))
    title = section.heading if section.is_titled else None
    return replace(record, context=_section_context(section), title=title)


def _section_context(section: Section) -> dict[str, str]:
    context = _headings(section) | _links({field.key: field.typed for field in section.fields})
    if section.prose:
        context["text"] = "\n".join(section.prose)
    return {key: value for key, value in context.items() if fold(key) not in section.keys}


def _context_fields(section: Section) -> Iterator[Field]:
    return (Field(0, key, quoted(text)) for key, text in _section_context(section).items())


def _headings(section: Section) -> dict[str, str]:
    label = LABEL.fullmatch(section.heading)
    found = {
        HEADING: section.heading,
        f"{HEADING}.id": label and label["id"],
        f"{HEADING}.title": label and label["title"],
        f"{HEADING}.parent": section.parent and section.parent.heading,
    }
    return {key: value for key, value in found.items() if value}


def _links(typed: dict[str, str]) -> dict[str, str]:
    return {f"{name}.link": " ".join(to) for name, text in typed.items() if (to := links_in(text))}


def _column(grid: list[list[str | None]], index: int) -> pl.Series:
    return pl.Series([cells[index] or None for cells in grid], dtype=pl.String)
