"""A label sheet as an XLSX file. Every cell is written as text, so none is ever a formula."""

import io
from dataclasses import dataclass
from typing import Any

import xlsxwriter
from rich.cells import cell_len
from xlsxwriter.utility import xl_range_abs

MOST_LINES = 26  # a row is at most 409 points tall
_LINE_POINTS = 15
_LONGEST_CELL = 16_000  # Excel takes 32,767 UTF-16 units, and a character may be two
_CONTINUED = " (continued"
_WIDTHS = {"case_id": 14, "input": 44, "candidates": 64, "answers": 40, "note": 30}
_OTHER_WIDTH = 18
_HOW_TO = (
    "Fill in the yellow cells of the sheet Labels, on your own. Leave a row empty to skip it.",
    "The cases and their candidates are in random order. You may sort or delete rows, but leave "
    "the other cells as they are.",
    "A cell that fills its row may hold more than it shows: open it, and read to the end.",
    "Then save the file, and run:  goldcase label import FILE",
)


@dataclass(frozen=True)
class SheetLayout:
    shown: list[str]
    hints: dict[str, str]  # by column to fill in
    signed: list[str]  # the columns that say whose it is, and of which input
    rows: list[dict[str, str]]
    choices: list[dict[str, tuple[list[str], bool]]]  # for each row, by the columns asked of it

    @property
    def columns(self) -> list[str]:
        return [*self.shown, *self.hints, *self.signed]

    def lines(self, row: dict[str, str]) -> int:
        return max(lines_of(row.get(column, ""), column) for column in self.shown)

    def overflows(self, row: dict[str, str]) -> bool:
        return self.lines(row) > MOST_LINES


def spilled(row: dict[str, str]) -> dict[str, str]:
    """Return the row with any text that is too long for a cell continued in further columns."""
    cells = {}
    for column, text in row.items():
        for number, start in enumerate(range(0, len(text) or 1, _LONGEST_CELL), 1):
            name = f"{column}{_CONTINUED} {number})" if start else column
            cells[name] = text[start : start + _LONGEST_CELL]
    return cells


def is_continued(column: str) -> bool:
    return _CONTINUED in column


def lines_of(text: str, column: str) -> int:
    return sum(cell_len(line) // (_width(column) - 2) + 1 for line in text.split("\n"))


def _width(column: str) -> int:
    return _WIDTHS.get(column.partition(" ")[0], max(_OTHER_WIDTH, len(column) + 2))


def as_workbook(sheet: SheetLayout) -> bytes:
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:

        def style(**looks: Any) -> Any:
            usual = {"num_format": "@", "valign": "top", "text_wrap": True, "border": 1}
            return book.add_format(usual | {"border_color": "#D0D0D0"} | looks)

        plain, header = style(), style(bold=True, bg_color="#E8E8E8")
        to_fill, unasked = style(bg_color="#FFF6CC"), style(bg_color="#F2F2F2")
        signed = style(font_color="#808080", text_wrap=False)
        labels, guide, lists = map(book.add_worksheet, ("Labels", "How to", "Choices"))
        drop_downs = _DropDowns(labels, lists)
        labels.freeze_panes(1, 1)
        for place, column in enumerate(sheet.columns):
            labels.set_column(place, place, _width(column))
            labels.write_string(0, place, column, header)
        for number, (row, asked) in enumerate(zip(sheet.rows, sheet.choices, strict=True), 1):
            labels.set_row(number, _LINE_POINTS * min(sheet.lines(row), MOST_LINES) + 4)
            for place, column in enumerate(sheet.columns):
                if column in sheet.hints:
                    is_asked = column in asked or column == "note"
                    labels.write_blank(number, place, None, to_fill if is_asked else unasked)
                    drop_downs.add(number, place, *asked.get(column, ([], False)))
                else:
                    look = signed if column in sheet.signed else plain
                    _write(labels, number, place, row.get(column, ""), look)
        guide.set_column(0, 0, 120)
        hints = (f"{column}:  {hint}" for column, hint in sheet.hints.items())
        for number, line in enumerate([*_HOW_TO, "", *hints]):
            _write(guide, number, 0, line, style(border=0))
    return content.getvalue()


def _write(sheet: Any, row: int, column: int, text: str, look: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # which the library would take for markup
        text += " "
    sheet.write_string(row, column, text, look)


class _DropDowns:
    """Their items are in a hidden sheet: a typed list holds no comma, and only 255 characters."""

    def __init__(self, labels: Any, lists: Any) -> None:
        self._labels, self._lists = labels, lists
        self._ranges: dict[tuple[str, ...], str] = {}
        lists.hide()

    def add(self, row: int, column: int, choices: list[str], is_closed: bool) -> None:
        if not choices:
            return
        if (items := tuple(choices)) not in self._ranges:
            line = len(self._ranges)
            for place, item in enumerate(items):
                _write(self._lists, line, place, item)
            self._ranges[items] = f"=Choices!{xl_range_abs(line, 0, line, len(items) - 1)}"
        rule = {"validate": "list", "source": self._ranges[items], "show_error": is_closed}
        self._labels.data_validation(row, column, row, column, rule)
