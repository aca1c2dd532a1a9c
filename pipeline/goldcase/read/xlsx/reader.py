"""Read the records in one sheet of an Excel workbook."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import fastexcel
import polars as pl

from goldcase.core.errors import InputError
from goldcase.core.names import fold, listing, quote, suggest
from goldcase.read import totals
from goldcase.read.files import RawFile
from goldcase.read.header_choice import TITLE_ROWS, HeaderChoice, choose_header, no_header
from goldcase.read.reader import ROWS
from goldcase.read.tabular import GridReader
from goldcase.read.xlsx.cells import counted_from_1900, load_cells
from goldcase.read.xlsx.metadata import ZIP_ERRORS, SheetEntry, Workbook, WorksheetLayout
from goldcase_schemas.fields import COMMON_FIELDS

_BLOCK_ROWS = 100_000
_CELLS = pl.exclude(*ROWS)
_TIMES = (
    "created_at",
    *(name for name, field in COMMON_FIELDS.items() if field.shape == "instant"),
)


@dataclass(frozen=True)
class _LoadedSheet:
    name: str
    table: pl.DataFrame  # the rows that are not blank, with the columns named by index
    header: HeaderChoice
    long_numbers: dict[int, list[int]]
    layout: WorksheetLayout


class XlsxReader(GridReader):
    FORMAT = "XLSX"

    def open(self) -> None:
        with _workbook(self.file) as workbook:
            sheets = [self._load(workbook, sheet) for sheet in self._sheets_to_try(workbook)]
        self._sheet = sheet = self._choose_sheet([sheet for sheet in sheets if sheet])
        above = sheet.table.filter(pl.col("row") < sheet.header.row)
        # A row above that has a key column is the upper part of the header, not a title.
        titles = (row for row in _as_headers(above) if not self.has_key_column(row.names))
        self.take_header(sheet.header, titles)
        if sheet.layout.uncalculated:
            self.warn(
                f"{self.places(sheet.layout.uncalculated)} has a formula that was never "
                "calculated, so its cell is empty. Open the workbook in a spreadsheet and save it"
            )

    @classmethod
    def parts(cls, file: RawFile) -> list[dict[str, str]]:
        with _workbook(file) as workbook:
            names = [sheet.name for sheet in workbook.sheets() if sheet.is_visible]
        return [{"sheet": name} for name in names] if len(names) > 1 else [{}]

    def tables(self, indexes: Sequence[int], *, sampling: bool = False) -> Iterator[pl.DataFrame]:
        sheet = self._sheet
        table = sheet.table.filter(pl.col("row") > sheet.header.row)
        is_header = pl.all_horizontal(
            pl.col(str(index)).fill_null("") == name
            for index, name in enumerate(sheet.header.names)
        )
        labelled = pl.coalesce(_CELLS).str.contains(rf"(?i)^\s*{totals.LABEL}")
        rows = [
            row.row
            for row in _as_headers(table.filter(labelled))
            if self.is_totals(row.row, row.names, sheet.header.names)
        ]
        table = table.filter(~is_header, ~pl.col("row").is_in(rows))
        is_banner = pl.col("row").is_in(sheet.layout.banners) & (
            pl.sum_horizontal(_CELLS.is_not_null()) == 1
        )
        if banners := table.filter(is_banner)["row"].to_list():
            self.warn(f"{self.places(banners)} is one merged cell, so it is a title and no record")
            self.left_out |= dict.fromkeys(banners, ("note", "it is a title, in one merged cell"))
            table = table.filter(~is_banner)
        for index in (index for index in indexes if sheet.long_numbers.get(index)):
            self.warn(
                f"{self.places(sheet.long_numbers[index])}: {quote(sheet.header.names[index])} has "
                "a number of over 15 digits, which a spreadsheet rounds. Store ids as text"
            )
        return table.select(*ROWS, *map(str, indexes)).iter_slices(_BLOCK_ROWS)

    def places(self, rows: Sequence[int]) -> str:
        named = self.file.config.sheet
        return self.file.places(rows) + (f" of sheet {quote(named)}" if named else "")

    def _sheets_to_try(self, workbook: Workbook) -> list[SheetEntry]:
        sheets, wanted = workbook.sheets(), self.file.config.sheet
        if wanted is None:
            return [sheet for sheet in sheets if sheet.is_visible]
        if named := [sheet for sheet in sheets if fold(sheet.name) == fold(wanted)]:
            return [next((sheet for sheet in named if sheet.name == wanted), named[0])]
        fix = suggest(wanted, (sheet.name for sheet in sheets))
        raise InputError(f"{self.file.name} has no sheet {quote(wanted)}", fix)

    def _load(self, workbook: Workbook, sheet: SheetEntry) -> _LoadedSheet | None:
        layout = workbook.layout(sheet)
        cells = load_cells(fastexcel.read_excel(self.file.path.read_bytes()), sheet.name)
        columns = [column.clone().alias(str(index)) for index, column in enumerate(cells.columns)]
        if not columns:
            return None
        # A cell that is merged down several rows is seen in each of them.
        for index, first, last in layout.merges:
            if index < len(columns) and first < min(last, columns[index].len()):
                columns[index].scatter(
                    range(first, min(last, columns[index].len())), columns[index][first - 1]
                )
        table = (
            pl.DataFrame(columns)
            .select(
                pl.int_range(1, pl.len() + 1).alias("row"),
                pl.lit(None, pl.String).alias("fault"),
                pl.all(),
            )
            .filter(pl.any_horizontal(_CELLS.str.contains(r"\S")))
        )
        fixed = self.file.config.header_row
        candidates = _as_headers(table.filter(row=fixed) if fixed else table.head(TITLE_ROWS))
        if not candidates:
            return None
        header = choose_header(self.file, candidates, self.count_known)
        # Under a row of group names, the key column's name is merged down into the real header.
        for below in candidates[candidates.index(header) + 1 :]:
            pairs = zip(header.names, below.names, strict=True)
            keys = [upper == lower for upper, lower in pairs if self.has_key_column([upper])]
            if not (keys and all(keys)):
                break
            header = below
        if workbook.counts_from_1904():
            times = totals.field_columns(self.file.config, header.names, _TIMES)
            table = table.with_columns(counted_from_1900(pl.col(str(index))) for index in times)
        return _LoadedSheet(sheet.name, table, header, cells.long_numbers, layout)

    def _choose_sheet(self, sheets: list[_LoadedSheet]) -> _LoadedSheet:
        if not sheets:
            raise no_header(self.file)
        most = max(self.count_keys(sheet.header.names) for sheet in sheets)
        best = [sheet for sheet in sheets if self.count_keys(sheet.header.names) == most]
        if len(best) > 1 and most:
            names = [sheet.name for sheet in best]
            raise InputError(
                f"{self.file.name} has several sheets that could be its records: {listing(names)}",
                self.file.setting("sheet", quote(names[0])) + "  and give each sheet a source",
            )
        return max(best, key=lambda sheet: sheet.table.height)


def _as_headers(table: pl.DataFrame) -> list[HeaderChoice]:
    return [
        HeaderChoice([cell or "" for cell in cells], row) for row, _, *cells in table.iter_rows()
    ]


@contextmanager
def _workbook(file: RawFile) -> Iterator[Workbook]:
    try:
        with zipfile.ZipFile(file.path) as archive:
            yield Workbook(file, archive)
    except (*ZIP_ERRORS, fastexcel.FastExcelError, NotImplementedError, RuntimeError) as error:
        with file.path.open("rb") as stream:
            is_compound = stream.read(4) == b"\xd0\xcf\x11\xe0"
        cause = "it has a password, or is an old .xls" if is_compound else str(error).split("\n")[0]
        fix = "Open it in a spreadsheet and save it as .xlsx, without a password."
        raise InputError(f"{file.name} is not readable as XLSX: {cause}", fix) from None
