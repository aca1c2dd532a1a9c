"""What CSV files and sheets share: one header over rows of text, as a preset's tool spells it."""

import json
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import polars as pl

from goldcase.config.presets import Preset
from goldcase.errors import InputError
from goldcase.names import storable
from goldcase.read.header_choice import Header
from goldcase.read.paths import distinct_names
from goldcase.read.reader import ROWS, Block, Reader, Record
from goldcase.read.tabular import Selection


class GridReader(Reader):
    @abstractmethod
    def tables(self, indexes: Sequence[int], *, sampling: bool = False) -> Iterator[pl.DataFrame]:
        """`row`, `fault` and the chosen columns, each named by its index."""

    def take_header(self, header: Header, above: Iterable[Header]) -> None:
        preset = self.file.config.tool
        names = [name or "" for name in _unescaped(pl.Series(header.names), preset)]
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
        for table in self.tables(selection.indexes or [0]):
            self._refuse_another_header(table)
            cells = {index: self._plain(table[str(index)]) for index in selection.indexes}
            yield selection.block(table.select(*ROWS), cells.__getitem__)

    def records(self) -> Iterator[Record]:
        names = distinct_names(self.headers[0])
        for table in self.tables(range(len(names)), sampling=True):
            self._refuse_another_header(table)
            table = table.with_columns(map(self._plain, table.drop(*ROWS)))
            for row, fault, *cells in table.iter_rows():
                values = {name: cell or "" for name, cell in zip(names, cells, strict=True)}
                yield Record(row, fault=fault) if fault else Record(row, values)

    def _refuse_another_header(self, table: pl.DataFrame) -> None:
        """With its columns in another order, every row below it would be misread."""
        header = self.headers[0]
        usual = {at: header[int(at)] for at in table.columns if at.isdigit() and header[int(at)]}
        if len(usual) < 2 or not (is_name := table[min(usual)].is_in(header)).any():
            return
        for row, *cells in table.filter(is_name).select("row", *usual).iter_rows():
            if len(set(cells) & set(header)) == len(cells) and cells != list(usual.values()):
                raise InputError(
                    f"{self.places([row])} is a second header, with its columns in another order",
                    "Put that table in a file or a sheet of its own, or its columns in one order.",
                )

    def _plain(self, cells: pl.Series) -> pl.Series:
        preset = self.file.config.tool
        if preset.formula_guard:  # Kibana guards its dash for an empty cell, too
            cells = _unguarded(cells)
        if preset.empty:
            cells = cells.set(cells.is_in(preset.empty), None)
        return _unquoted(cells) if preset.json_cells else cells


def _unescaped(names: pl.Series, preset: Preset) -> pl.Series:
    names = _unguarded(names) if preset.formula_guard else names
    return _unquoted(names) if preset.json_cells else names


def _unguarded(cells: pl.Series) -> pl.Series:
    """Superset also escapes the bars in a cell that it guards."""
    is_guarded = cells.str.contains(r"""^'(?:""|\s*)(?:[-@+=%]|\\\|)""").fill_null(False)
    return cells.str.slice(1).str.replace_all(r"\|", "|", literal=True).zip_with(is_guarded, cells)


def _unquoted(cells: pl.Series) -> pl.Series:
    places = cells.str.contains(r'^"(?s:.*)"$').arg_true()
    texts = pl.Series([_json_text(cell) or None for cell in cells.gather(places)], dtype=pl.String)
    return cells.clone().scatter(places, texts) if places.len() else cells


def _json_text(cell: str) -> str:
    with suppress(ValueError):
        return storable(str(json.loads(cell)))
    return cell
