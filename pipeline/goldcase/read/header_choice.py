"""Choose which of a table's first rows is its header, below any titles."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from goldcase.core.errors import InputError
from goldcase.read.files import RawFile

TITLE_ROWS = 50


@dataclass(frozen=True)
class HeaderChoice:
    names: list[str]
    row: int

    @property
    def filled(self) -> int:
        return sum(bool(name.strip()) for name in self.names)


AnyHeader = TypeVar("AnyHeader", bound=HeaderChoice)


def choose_header(
    file: RawFile, candidates: Sequence[AnyHeader], count_keys: Callable[[list[str]], int]
) -> AnyHeader:
    """Return the first row with the most key columns, preferring one as full as a record."""
    widths = Counter(candidate.filled for candidate in candidates if candidate.filled > 1)
    usual = max(widths, key=widths.__getitem__, default=0)

    def rank(header: HeaderChoice) -> tuple[int, bool, bool, int, int]:
        is_full = 2 * header.filled > usual
        return count_keys(header.names), is_full, header.filled > 1, -header.row, len(header.names)

    if not candidates:
        raise no_header(file)
    return max(candidates, key=rank)


def no_header(file: RawFile) -> InputError:
    if file.config.header_row:
        cause = f"{file.name} has no header on line {file.config.header_row}"
        return InputError(cause, f"Correct sources.{file.source}.header_row.")
    return InputError(f"{file.name} is empty: it has no header", "Export it again, or remove it.")
