"""Read from a workbook's XML what fastexcel does not report, and check its size before loading.

fastexcel holds a sheet as one block, so a single far-off cell can take all memory.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree import ElementTree

import polars as pl

from goldcase.core import limits
from goldcase.core.errors import InputError
from goldcase.read.compression import SizeLimit
from goldcase.read.files import RawFile

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ElementTree.ParseError)

_TAG = r"<(?:\w+:)?"
_FILLED_CELL = rf'{_TAG}c\s[^>]*?\br="[A-Z]+[0-9]+"(?:[^>]*[^/])?>'
_SHARED_CELL = rf't="s"[^>]*>{_TAG}v>[0-9]+'
_UNCALCULATED = r'<c r="[A-Z]+[0-9]+"(?: s="[0-9]+")?(?: t="n")?><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+)([0-9]+):([A-Z]+)([0-9]+)"')
_CELL_START = re.compile(rb"<(?:\w+:)?(?:c|si|mergeCell)[ >]")


@dataclass(frozen=True)
class SheetEntry:
    name: str
    member: str
    is_visible: bool


@dataclass
class WorksheetLayout:
    merges: list[tuple[int, int, int]] = field(default_factory=list)  # column, first and last row
    banners: list[int] = field(default_factory=list)  # rows with a cell that is merged sideways
    uncalculated: list[int] = field(default_factory=list)  # rows with a formula but no value


class Workbook:
    def __init__(self, file: RawFile, archive: zipfile.ZipFile) -> None:
        self._file, self._archive, self._size_limit = file, archive, SizeLimit(file)
        self._size_limit.spend(sum(member.file_size for member in archive.infolist()))
        self._string_sizes = pl.Series(dtype=pl.Int64)
        for name in archive.namelist():
            if name.lower().endswith("sharedstrings.xml"):
                self._string_sizes = self._sizes_of_strings(name)
            elif name.endswith((".xml", ".rels")) and "worksheets/" not in name:
                all(self._pieces(name))  # a size that was understated fails its checksum

    def sheets(self) -> list[SheetEntry]:
        links = ElementTree.fromstring(self._archive.read("xl/_rels/workbook.xml.rels"))
        targets = {
            link.get("Id"): str(PurePosixPath("/xl", link.get("Target", ""))).lstrip("/")
            for link in links
            if link.get("Type", "").endswith("/worksheet")
        }
        book = ElementTree.fromstring(self._archive.read("xl/workbook.xml"))
        return [
            SheetEntry(
                sheet.get("name", ""), targets[link], sheet.get("state", "visible") == "visible"
            )
            for sheet in book.iterfind(".//{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and link in targets
        ]

    def counts_from_1904(self) -> bool:
        book = ElementTree.fromstring(self._archive.read("xl/workbook.xml"))
        return any(
            element.get("date1904") in ("1", "true") for element in book.iterfind("{*}workbookPr")
        )

    def layout(self, sheet: SheetEntry) -> WorksheetLayout:
        layout, rows, columns = WorksheetLayout(), 0, 0
        for piece in self._pieces(sheet.member):
            text = pl.Series([piece.decode(errors="replace")])
            cells = _find_all(text, _FILLED_CELL)
            rows = max([rows, *_rows_of(cells).top_k(1).to_list()])
            letters = cells.str.extract(r'\br="([A-Z]+)').unique()
            columns = max([columns, *(_column_index(name) + 1 for name in letters)])
            if rows * columns > limits.SHEET_CELLS:
                raise InputError(
                    f"{self._file.name}: sheet {sheet.name} reaches {rows:,} rows by {columns:,} "
                    f"columns, over the limit of {limits.SHEET_CELLS:,} cells",
                    "Clear any stray cell far from the table, or save it as CSV.",
                )
            shared = (
                _find_all(text, _SHARED_CELL).str.extract("([0-9]+)$").cast(pl.Int64, strict=False)
            )
            sizes = self._string_sizes.gather(shared.filter(shared < self._string_sizes.len()))
            self._size_limit.spend(int(sizes.sum()))
            layout.uncalculated += _rows_of(_find_all(text, _UNCALCULATED)).to_list()
            for left, first, right, last in _MERGE.findall(piece):
                layout.merges.append((_column_index(left.decode()), int(first), int(last)))
                layout.banners += [int(first)] if left != right and first == last else []
        return layout

    def _sizes_of_strings(self, member: str) -> pl.Series:
        """Return the size of each shared string, which is stored once but may fill every cell."""
        texts = (pl.Series([piece.decode(errors="replace")]) for piece in self._pieces(member))
        matches = (_find_all(text, rf"{_TAG}si\b(?:/>|(?s:.*?)</(?:\w+:)?si>)") for text in texts)
        return pl.concat(strings.str.len_bytes().cast(pl.Int64) for strings in matches)

    def _pieces(self, member: str) -> Iterator[bytes]:
        """Yield a member of the archive in pieces that are cut between cells."""
        rest = b""
        with self._archive.open(member) as stream:
            while piece := stream.read(4 * limits.MIB):
                data = rest + piece
                cut = _CELL_START.search(data, max(len(data) - limits.MIB, 0))
                end = cut.start() if cut else len(data)
                yield data[:end]
                rest = data[end:]
        yield rest


def _find_all(text: pl.Series, pattern: str) -> pl.Series:
    return text.str.extract_all(pattern).explode(empty_as_null=False)


def _rows_of(cells: pl.Series) -> pl.Series:
    return cells.str.extract(r'\br="[A-Z]+([0-9]{1,15})').cast(pl.Int64)


def _column_index(letters: str) -> int:
    """Return the index of a column from its letters, with 0 for A."""
    number = 0
    for letter in letters[:9]:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
