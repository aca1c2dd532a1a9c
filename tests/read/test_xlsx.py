import io
import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from goldcase import InputError
from tests.read.support import reader, table
from tests.support import fates, workbook

WHEN = datetime.fromisoformat("2026-08-10 09:05:00")
ROWS = [["id", "n"], ["a", 1], ["b", 2]]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("0420", "0420"),
        ("1.10", "1.10"),
        ("NA", "NA"),
        ("7345678901234567891", "7345678901234567891"),
        ("2026-08-10 00:00:00", "2026-08-10 00:00:00"),
        (420, "420"),
        (0.1234567890123, "0.1234567890123"),
        (1e-12, "0.000000000001"),
        (1786320000000, "1786320000000"),
        (True, "true"),
        ("#DIV/0!", "#DIV/0!"),
        ("two\nlines", "two\nlines"),
        (WHEN, "2026-08-10 09:05:00"),
        (date(2026, 8, 10), "2026-08-10"),
        (time(9, 5), "09:05:00"),
    ],
)
def test_a_cell_is_its_value_in_full(bench, cell, text):
    opened = reader(bench, "a.xlsx", workbook([["id", "n"], ["a", cell]]))
    assert table(opened, "n") == [(2, text)]
    assert opened.warnings == []


def test_text_after_many_numbers_is_kept(bench):
    content = workbook([["id"], *([n] for n in range(2_000)), ["late"]])
    assert table(reader(bench, "a.xlsx", content), "id")[-1] == (2_002, "late")


def test_rows_are_numbered_as_the_sheet_shows_them(bench):
    cells = [[], ["August"], [], ["id", "n"], ["a", 1], [" "], ["b", 2], ["id", "n"], ["合计", 3]]
    opened = reader(bench, "a.xlsx", workbook([[None, *row] for row in cells]))
    assert table(opened, "id", "n") == [(5, "a", "1"), (7, "b", "2")]
    assert opened.warnings == ["a.xlsx:9 is a totals row, no record"]


def test_merged_cells_and_a_header_of_two_rows(bench):
    def merge(book):
        for cells in ("A1:A2", "B1:C1", "B3:B4"):
            book.active.merge_cells(cells)

    cells = [["id", "Gold"], [None, "lane", "n"], ["a", "routing", 1], ["b", None, 2], ["c"]]
    opened = reader(bench, "a.xlsx", workbook(cells, change=merge))
    assert table(opened, "id", "lane") == [(3, "a", "routing"), (4, "b", "routing"), (5, "c", None)]
    assert opened.warnings == []


def test_a_merged_banner_is_no_record_and_a_reordered_header_is_refused(bench):
    cells = [["id", "n"], ["Greetings"], ["a", 1]]
    opened = reader(
        bench, "a.xlsx", workbook(cells, change=lambda book: book.active.merge_cells("A2:B2"))
    )
    assert (table(opened, "id"), opened.warnings[0][:27]) == (
        [(3, "a")],
        "a.xlsx:2 is one merged cell",
    )
    with pytest.raises(InputError, match=r"a\.xlsx:4 is a second header"):
        table(reader(bench, "a.xlsx", workbook([*ROWS, ["n", "id"], [3, "c"]])), "id", "n")


def test_the_sheet_with_the_key_column_is_read_and_two_need_a_choice(bench):
    content = workbook(Notes=[["read me"], ["first"]], Empty=[], Data=ROWS)
    assert table(reader(bench, "a.xlsx", content), "id") == [(2, "a"), (3, "b")]
    content = workbook(July=ROWS, August=[["id"], ["c"]])
    with pytest.raises(InputError, match=r'several sheets.*"July", "August"\n.*sheet = "July"'):
        reader(bench, "a.xlsx", content)
    assert table(reader(bench, "a.xlsx", content, sheet="august"), "id") == [(2, "c")]
    with pytest.raises(InputError, match='no sheet "Augst"\n  Did you mean "August"'):
        reader(bench, "a.xlsx", content, sheet="Augst")


def test_a_hidden_sheet_is_read_only_by_name(bench):
    content = workbook(
        Data=ROWS,
        Old=[["id"], ["z"]],
        change=lambda book: setattr(book["Old"], "sheet_state", "hidden"),
    )
    assert len(table(reader(bench, "a.xlsx", content), "id")) == 2
    assert table(reader(bench, "a.xlsx", content, sheet="Old"), "id") == [(2, "z")]


def test_what_a_sheet_cannot_hold_is_warned_of(bench):
    opened = reader(bench, "a.xlsx", workbook([["id", "n"], [7345678901234567891, "=1+1"]]))
    table(opened, "id", "n")
    formula, rounded = opened.warnings
    assert formula.startswith("a.xlsx:2 has a formula that was never calculated")
    assert rounded.startswith('a.xlsx:2: "id" has a number of over 15 digits')


@pytest.mark.parametrize("epoch", [None, CALENDAR_MAC_1904])
def test_dates_meet_the_window_in_either_date_system(bench, epoch):
    def change(book):
        book.epoch = epoch or book.epoch
        # A hair before the window's first midnight, as a float can be.
        book.active["B5"] = 46234.999999999993 - (1462 if epoch else 0)
        book.active["B5"].number_format = "yyyy-mm-dd hh:mm"

    cells = [["id", "ts"], ["in", WHEN], ["out", date(2026, 8, 31)], ["clock", time(9)], ["edge"]]
    assert fates(bench.export({"a.xlsx": workbook(cells, change=change)}), "id") == {
        "in": "accepted",
        "out": "after_window",
        "clock": "invalid_timestamp",
        "edge": "accepted",
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not readable as XLSX"),
        (b"id,n\n1,2\n", "not readable as XLSX"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "has a password, or is an old .xls"),
        (workbook(ROWS)[:-200], "not readable as XLSX"),
        (workbook([]), "is empty"),
    ],
    ids=range(5),
)
def test_what_is_no_workbook_is_refused(bench, content, message):
    with pytest.raises(InputError, match=message):
        reader(bench, "a.xlsx", content)


def test_agrees_with_openpyxl_on_a_workbook_with_shared_strings(bench):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        for row in range(300):
            sheet.write_row(
                row, 0, [f"r{row}", f" <秋&{row % 7}> ", row / 8] if row else ["id", "t", "n"]
            )
    assert "xl/sharedStrings.xml" in zipfile.ZipFile(out).namelist()
    expected = list(openpyxl.load_workbook(out).active.values)[1:]
    found = table(reader(bench, "a.xlsx", out.getvalue()), "id", "t", "n")
    assert [(name, text, float(number)) for _, name, text, number in found] == expected
