"""Select columns by a header, and undo the escaping that export tools apply to cells."""

import json
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

import polars as pl

from goldcase.core.config.presets import JsonCells
from goldcase.core.errors import InputError
from goldcase.core.names import fold, storable
from goldcase.read.column_paths import distinct_names, locate
from goldcase.read.files import RawFile
from goldcase.read.header_choice import HeaderChoice
from goldcase.read.json.columns import inside_cells
from goldcase.read.reader import ROWS, Block, Reader, Record

_FORMULA_GUARD = r"""^'(?:[\t\r]|\s*(?:"")?(?:[-@+=%]|\\\|))"""


class Selection:
    """Maps each wanted name to its column in a header, and to the path inside that column."""

    def __init__(self, file: RawFile, header: Sequence[str], wanted: Sequence[str]) -> None:
        self._locations = {name: place for name in wanted if (place := locate(file, header, name))}
        self.indexes = sorted({index for index, _ in self._locations.values()})

    def block(self, rows: pl.DataFrame, column: Callable[[int], pl.Series]) -> Block:
        cells = {
            name: inside_cells(column(index), path)
            for name, (index, path) in self._locations.items()
        }
        # A path is a column only where it finds something, as in JSON.
        present = (
            name for name, (_, path) in self._locations.items() if not path or cells[name].count()
        )
        return Block(rows, {name: cells[name] for name in present})


class GridReader(Reader):
    @abstractmethod
    def tables(self, indexes: Sequence[int], *, sampling: bool = False) -> Iterator[pl.DataFrame]:
        """Yield frames of `row`, `fault` and the chosen columns, each named by its index."""

    def take_header(self, header: HeaderChoice, above: Iterable[HeaderChoice]) -> None:
        preset = self.file.config.tool
        cells = self._unescaped(pl.Series(header.names, dtype=pl.String))
        if preset.json_cells:
            cells = _from_json(cells, cells.str.contains('^".*"$'))
        names = [name or "" for name in cells]
        if preset.repeats_index and names[0] in names[1:]:
            names[0] = ""
        self.headers = [names]
        rows = [title.row for title in above if title.filled >= max(header.filled, 2)]
        if rows and not self.file.config.header_row:
            self.warn(
                f"{self.file.name}:{rows[0]} looks like data, but was taken for a title above the "
                f"header on line {header.row}. " + self.file.setting("header_row", "LINE")
            )

    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]:
        selection = Selection(self.file, self.headers[0], wanted)
        rules = self.file.config.tool.json_cells
        markers = [index for rule in rules for index in self._marker_columns(rule)]
        for table in self.tables(sorted({*selection.indexes, *markers}) or [0]):
            self._refuse_another_header(table)
            cells = {index: self._original_cells(table, index) for index in selection.indexes}
            yield selection.block(table.select(*ROWS), cells.__getitem__)

    def records(self) -> Iterator[Record]:
        names = distinct_names(self.headers[0])
        for table in self.tables(range(len(names)), sampling=True):
            self._refuse_another_header(table)
            table = table.with_columns(
                self._original_cells(table, index) for index in range(len(names))
            )
            for row, fault, *cells in table.iter_rows():
                values = {name: cell or "" for name, cell in zip(names, cells, strict=True)}
                yield Record(row, fault=fault) if fault else Record(row, values)

    def _refuse_another_header(self, table: pl.DataFrame) -> None:
        """Raise InputError if the header recurs in another order, which would misalign rows."""
        header = self.headers[0]
        columns = filter(str.isdigit, table.columns)
        expected = {column: name for column in columns if (name := header[int(column)])}
        if len(expected) < 2 or not (is_name := table[min(expected)].is_in(header)).any():
            return
        for row, *cells in table.filter(is_name).select("row", *expected).iter_rows():
            if len(set(cells) & set(header)) == len(cells) and cells != list(expected.values()):
                raise InputError(
                    f"{self.places([row])} is a second header, with its columns in another order",
                    "Put that table in a file or a sheet of its own, or its columns in one order.",
                )

    def _original_cells(self, table: pl.DataFrame, index: int) -> pl.Series:
        """Return a column's cells as they were before the preset's tool wrote them."""
        preset = self.file.config.tool
        cells = self._unescaped(table[str(index)])  # Kibana guards its dash for an empty cell, too
        if preset.empty:
            cells = cells.set(cells.is_in(preset.empty), None)
        if not preset.json_cells:
            return cells
        is_json = pl.any_horizontal(self._is_json(rule, index) for rule in preset.json_cells)
        return _from_json(cells, table.select(is_json).to_series())

    def _is_json(self, rule: JsonCells, index: int) -> pl.Expr:
        fits = pl.col(str(index)).str.contains(rule["cell"])
        if "sign" not in rule:
            return fits
        markers = (
            pl.col(str(marker)).str.contains(rule["sign"]) for marker in self._marker_columns(rule)
        )
        return fits & pl.any_horizontal(False, *markers)

    def _marker_columns(self, rule: JsonCells) -> list[int]:
        """Return the indexes of the columns that say whether a rule holds in a row."""
        names = set(map(fold, rule.get("columns", ())))
        return [index for index, name in enumerate(self.headers[0]) if fold(name) in names]

    def _unescaped(self, cells: pl.Series) -> pl.Series:
        preset = self.file.config.tool
        if preset.backslash_escapes and self.FORMAT == "CSV":
            # A lone backslash shows that the cell was not escaped, as before Python 3.10.
            is_escaped = cells.str.contains(r"^(?:[^\\]|\\\\)*$").fill_null(False)
            cells = cells.str.replace_all("\\\\", "\\", literal=True).zip_with(is_escaped, cells)
        if not preset.formula_guard:
            return cells
        bare = cells.str.slice(1)
        if preset.backslash_escapes:
            bare = bare.str.replace_all(r"\|", "|", literal=True)
        return bare.zip_with(cells.str.contains(_FORMULA_GUARD).fill_null(False), cells)


def _from_json(cells: pl.Series, is_json: pl.Series) -> pl.Series:
    indexes = is_json.arg_true()
    texts = pl.Series([_json_text(cell) or None for cell in cells.gather(indexes)], dtype=pl.String)
    return cells.clone().scatter(indexes, texts) if indexes.len() else cells


def _json_text(cell: str) -> str:
    with suppress(ValueError):
        return storable(json.loads(cell) or "")
    return cell
