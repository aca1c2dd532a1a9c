"""What every format offers: columns in blocks for exports, whole records for catalogs."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import polars as pl

from goldcase.read.files import RawFile
from goldcase.read.paths import routes

ROWS = {"row": pl.Int64, "fault": pl.String}
ROUNDED_ID = r"^[0-9](?:[.,][0-9]+)?E\+[0-9]{2}$"


@dataclass(frozen=True)
class Block:
    """Consecutive records. `fault` says why one is malformed, and is otherwise null."""

    rows: pl.DataFrame  # see ROWS
    cells: dict[str, pl.Series]  # text, for those of the wanted names that the block has


@dataclass(frozen=True)
class Record:
    row: int
    values: dict[str, Any] = field(default_factory=dict)
    fault: str | None = None


class Reader(ABC):
    def __init__(self, file: RawFile, key_columns: Sequence[str]) -> None:
        """`key_columns` are names that the data must have; they tell it from titles and legends."""
        self.file = file
        self.key_columns = key_columns
        self.headers: list[list[str]] = []  # one a table; none where records name their own keys
        self.warnings: list[str] = []
        self.open()

    @abstractmethod
    def open(self) -> None:
        """Find the header or the records, and refuse a file that is not of this format."""

    @abstractmethod
    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]: ...

    @abstractmethod
    def records(self) -> Iterator[Record]: ...

    def has_key_column(self, names: Collection[str]) -> bool:
        return any(routes(key, names) for key in self.key_columns)

    def warn_of_rounded_ids(self, rows: Sequence[int]) -> None:
        if rows:
            self.warnings.append(
                f"{self.file.places(rows)}: a spreadsheet rounded the id to a form like 1.2E+17, "
                "so different ids may now be equal. Export that column as text"
            )

    def column_names(self) -> list[str]:
        """Names to offer in a message."""
        groups = self.headers or [list(record.values) for record in islice(self.records(), 100)]
        return list(dict.fromkeys(name for group in groups for name in group))
