"""What every format offers: columns in blocks for exports, whole records for catalogs."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, ClassVar

import polars as pl

from goldcase.names import fold
from goldcase.read import totals
from goldcase.read.files import RawFile
from goldcase.read.text import Text

ROWS = {"row": pl.Int64, "fault": pl.String}
BATCH_RECORDS = 2_000
HEADING = "heading"
ROUNDED_ID = r"^[0-9](?:[.,][0-9]+)?E\+[0-9]{2}$"


@dataclass(frozen=True)
class Block:
    """Consecutive records. `fault` says why one is malformed, and is otherwise null."""

    rows: pl.DataFrame  # see ROWS
    cells: dict[str, pl.Series]  # text, for those of the wanted names that the block has


def interleaved(*blocks: Block) -> Block:
    rows = pl.concat(block.rows for block in blocks)
    order = rows["row"].arg_sort()

    def column(block: Block, name: str) -> pl.Series:
        return block.cells.get(name, block.rows["fault"].clear(block.rows.height))

    names = dict.fromkeys(name for block in blocks for name in block.cells)
    cells = {name: pl.concat([column(at, name) for at in blocks]).gather(order) for name in names}
    return Block(rows[order], cells)


@dataclass(frozen=True)
class Record:
    row: int
    values: dict[str, Any] = field(default_factory=dict)
    fault: str | None = None
    # What Markdown has around the values, such as their heading. It can be mapped like a column.
    context: dict[str, str] = field(default_factory=dict)
    title: str | None = None  # the heading of a record that has one to itself


class Reader(ABC):
    FORMAT: ClassVar[str]

    def __init__(self, file: RawFile, key_columns: Sequence[str]) -> None:
        """`key_columns` are names that the data must have; they tell it from titles and legends."""
        self.file = file
        self.key_columns = key_columns
        self.headers: list[list[str]] = []  # one a table; none where records name their own keys
        self.records_path = ""  # where in a document they were found
        self.glanced_at: Collection[str] = ()  # wanted names that cannot make a record malformed
        self.text = Text(file)
        self._heads = [_heads(name) for name in key_columns]
        self._warnings: dict[str, None] = {}
        self._totals: set[int] = set()
        self.open()

    @abstractmethod
    def open(self) -> None:
        """Find the header or the records, and refuse a file that is not of this format."""

    @abstractmethod
    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]: ...

    @abstractmethod
    def records(self) -> Iterator[Record]: ...

    def batches(self) -> Iterator[Iterable[Record]]:
        """`records`, in pieces that can be sent to another process."""
        records = self.records()
        return iter(lambda: list(islice(records, BATCH_RECORDS)), [])

    @classmethod
    def parts(cls, file: RawFile) -> list[dict[str, str]]:
        """The settings that would choose each sheet or list of records in the file."""
        return [{}]

    def count_keys(self, names: Collection[str]) -> int:
        folded = set(map(fold, names))
        return sum(not heads.isdisjoint(folded) for heads in self._heads)

    def has_key_column(self, names: Collection[str]) -> bool:
        return self.count_keys(names) > 0

    def is_totals(self, row: int, cells: Sequence[str | None], header: Sequence[str]) -> bool:
        """Whether a row is to be left out as totals. One that is gets a warning."""
        if not totals.is_totals(cells, ()):
            return False
        keys = [at for at, name in enumerate(header) if self.has_key_column([name])]
        if len(cells) != len(header) or totals.is_totals(cells, keys):
            self._totals.add(row)
        return row in self._totals

    def places(self, rows: Sequence[int]) -> str:
        return self.file.places(rows)

    def warn(self, *warnings: str) -> None:
        """Once each, though a file may be read twice."""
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
        if self._totals:
            warnings.append(f"{self.places(sorted(self._totals))} is a totals row, no record")
        return warnings

    def column_names(self) -> list[str]:
        """Names to offer in a message."""
        groups = self.headers or [list(record.values) for record in islice(self.records(), 100)]
        return list(dict.fromkeys(name for group in groups for name in group))


def _heads(name: str) -> set[str]:
    """The columns that a dotted name may be, or be a path into."""
    steps = name.split(".")
    return {fold(".".join(steps[:length])) for length in range(1, len(steps) + 1)}
