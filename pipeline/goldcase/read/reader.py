"""Define the interface of all readers: blocks of columns for exports, records for catalogs."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, ClassVar

import polars as pl

from goldcase.core.config.case_source import CaseSourceConfig
from goldcase.core.names import fold
from goldcase.read import totals
from goldcase.read.column_paths import routes
from goldcase.read.files import RawFile
from goldcase.read.json.paths import first_steps
from goldcase.read.text import Text
from goldcase_schemas.fields import GOLD_FIELDS, INPUT_FIELDS

ROWS = {"row": pl.Int64, "fault": pl.String}
BATCH_RECORDS = 2_000
HEADING = "heading"
ROUNDED_ID = r"^[0-9](?:[.,][0-9]+)?E\+[0-9]{2}$"


@dataclass(frozen=True)
class Block:
    """Holds consecutive records as columns. `fault` says why one is malformed, or is null."""

    rows: pl.DataFrame  # see ROWS
    cells: dict[str, pl.Series]  # text, for those of the wanted names that the block has
    reason: str = "malformed_row"  # in the ledger, for the rows that have a fault


def merge_blocks(*blocks: Block) -> Block:
    rows = pl.concat(block.rows for block in blocks)
    order = rows["row"].arg_sort()

    def column(block: Block, name: str) -> pl.Series:
        return block.cells.get(name, block.rows["fault"].clear(block.rows.height))

    names = dict.fromkeys(name for block in blocks for name in block.cells)
    cells = {
        name: pl.concat([column(block, name) for block in blocks]).gather(order) for name in names
    }
    return Block(rows[order], cells)


@dataclass(frozen=True)
class Record:
    row: int
    values: dict[str, Any] = field(default_factory=dict)
    fault: str | None = None
    # What is around the values, such as their heading in Markdown or their parents' fields in
    # JSON. It can be mapped like a column.
    context: dict[str, Any] = field(default_factory=dict)
    title: str | None = None  # the heading of a record that has one to itself


def _mapped_names(file: RawFile) -> set[str]:
    names: Iterable[str] = file.likely_columns
    if isinstance(config := file.config, CaseSourceConfig):
        groups = [*config.columns.values(), *config.tool.columns.values()]
        names = chain(INPUT_FIELDS, GOLD_FIELDS, *groups)
    return {fold(key) for name in names for key, _ in first_steps(name)}


class Reader(ABC):
    FORMAT: ClassVar[str]

    def __init__(self, file: RawFile, key_columns: Sequence[str]) -> None:
        """Open `file`. The `key_columns` tell its data from titles and legends."""
        self.file = file
        self.key_columns = key_columns
        self.headers: list[list[str]] = []  # one a table; none where records name their own keys
        self.records_path = ""  # where in a document the records are
        self.optional_columns: Collection[
            str
        ] = ()  # wanted names that cannot make a record malformed
        # Rows that are not among the records, but are in the ledger: their reason and its detail.
        # It is complete once the records have been read.
        self.left_out: dict[int, tuple[str, str]] = {}
        self.text = Text(file)
        # For each key column, the columns that its dotted name may be, or be a path into.
        self._key_names = [{fold(key) for key, _ in first_steps(name)} for name in key_columns]
        self._mapped_names = _mapped_names(file)
        self._warnings: dict[str, None] = {}
        self.open()

    @abstractmethod
    def open(self) -> None:
        """Find the header or the records, and refuse a file that is not of this format."""

    @abstractmethod
    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]: ...

    @abstractmethod
    def records(self) -> Iterator[Record]: ...

    def batches(self) -> Iterator[Iterable[Record]]:
        """Return the records in batches that can be sent to another process."""
        records = self.records()
        return iter(lambda: list(islice(records, BATCH_RECORDS)), [])

    @classmethod
    def parts(cls, file: RawFile) -> list[dict[str, str]]:
        """Return the settings that would select each sheet or list of records in the file."""
        return [{}]

    def count_keys(self, names: Collection[str]) -> int:
        folded = set(map(fold, names))
        return sum(not options.isdisjoint(folded) for options in self._key_names)

    def has_key_column(self, names: Collection[str]) -> bool:
        return self.count_keys(names) > 0

    def count_mapped(self, names: Collection[str]) -> int:
        """Return how many of the names are columns that a source of cases takes a field from."""
        return len(self._mapped_names.intersection(map(fold, names)))

    def count_known(self, names: Collection[str]) -> int:
        """Return a score for how much the names look like the columns of this file's records."""
        return self.count_keys(names) + self.count_mapped(names)

    def key_indexes(self, header: Sequence[str]) -> list[int]:
        return [index for index, name in enumerate(header) if self.has_key_column([name])]

    def is_totals(self, row: int, cells: Sequence[str | None], header: Sequence[str]) -> bool:
        """Return whether a row is a totals row, and if so add it to `left_out`."""
        if not totals.is_totals(cells, ()):
            return False
        keys = self.key_indexes(header)
        is_ragged = len(cells) != len(header)
        if not (is_ragged or totals.is_totals(cells, keys)):
            return False
        if self._may_be_a_case(cells, header, needs_gold=is_ragged or bool(keys)):
            return False
        self.left_out[row] = ("totals_row", "it is a label such as Total, and then only figures")
        return True

    def _may_be_a_case(
        self, cells: Sequence[str | None], header: Sequence[str], needs_gold: bool
    ) -> bool:
        """Return whether a row has an input and gold, as far as the file has columns for them."""
        config = self.file.config
        if not isinstance(config, CaseSourceConfig):
            return False
        inputs = totals.field_columns(config, header, INPUT_FIELDS)
        gold = totals.field_columns(config, header, GOLD_FIELDS)
        needed = [indexes for indexes in (inputs, gold if needs_gold else set()) if indexes]
        return (
            all(totals.has_value(cells, indexes) for indexes in needed)
            if needed
            else not needs_gold
        )

    def left_out_blocks(self, wanted: Sequence[str]) -> Iterator[Block]:
        """Yield the rows of `left_out` with empty cells, in one block for each reason."""
        present = [name for name in wanted if any(routes(name, header) for header in self.headers)]
        for reason in sorted({reason for reason, _ in self.left_out.values()}):
            details = [(row, self.left_out[row][1]) for row in self._left_out_as(reason)]
            rows = pl.DataFrame(details, ROWS, orient="row")
            yield Block(rows, dict.fromkeys(present, rows["fault"].clear(rows.height)), reason)

    def _left_out_as(self, reason: str) -> list[int]:
        return sorted(row for row, (row_reason, _) in self.left_out.items() if row_reason == reason)

    def places(self, rows: Sequence[int]) -> str:
        return self.file.places(rows)

    def warn(self, *warnings: str) -> None:
        """Record each warning once, even if the file is read twice."""
        self._warnings |= dict.fromkeys(warnings)

    def warn_of_rounded_ids(self, rows: Sequence[int]) -> None:
        if rows:
            self.warn(
                f"{self.file.places(rows)}: a spreadsheet rounded the id to a form like 1.2E+17, "
                "so different ids may now be equal. Export that column as text"
            )

    @property
    def warnings(self) -> list[str]:
        warnings = [*self._warnings, *self.text.warnings()]
        if rows := self._left_out_as("totals_row"):
            warnings.append(f"{self.places(rows)} is a totals row, no record")
        return warnings

    def column_names(self) -> list[str]:
        """Return the file's column names, to suggest in a message."""
        groups = self.headers or [list(record.values) for record in islice(self.records(), 100)]
        return list(dict.fromkeys(name for group in groups for name in group))
