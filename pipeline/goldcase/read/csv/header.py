"""Find a delimited file's header and delimiter, below any `sep=` line and titles."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from goldcase.core import limits
from goldcase.core.errors import InputError
from goldcase.core.names import counted
from goldcase.read.csv.dialect import Dialect
from goldcase.read.files import RawFile
from goldcase.read.header_choice import TITLE_ROWS, HeaderChoice, choose_header, no_header

_DELIMITERS = ",\t;|"
_SEP_LINE = re.compile(rb'"?sep=([^\r\n"\x80-\xff])"?[,;\t]*\r?\n', re.IGNORECASE)


@dataclass(frozen=True)
class CsvHeader(HeaderChoice):
    dialect: Dialect
    end: int  # where the data begins in the first chunk

    @property
    def is_spaced(self) -> bool:
        """Return whether the file was typed as "a, b, c", with a space after each delimiter."""
        return len(self.names) > 1 and all(name.startswith(" ") for name in self.names[1:])


def find_header(
    file: RawFile, chunk: bytes, count_keys: Callable[[list[str]], int], delimiter: str | None
) -> CsvHeader:
    if file.config.header:
        return _given_header(file, file.config.header, chunk, delimiter)
    return choose_header(file, list(_candidate_headers(file, chunk, delimiter)), count_keys)


def _given_header(
    file: RawFile, names: list[str], chunk: bytes, delimiter: str | None
) -> CsvHeader:
    """Return the source's own `header`, with the delimiter that gives most rows its width."""
    rows = list(_candidate_headers(file, chunk, delimiter))
    if not rows:
        raise no_header(file)
    fitting = Counter(row.dialect for row in rows if len(row.names) == len(names))
    if not fitting:
        width = max(len(row.names) for row in rows if row.row == rows[0].row)
        raise InputError(
            f"{file.name}:{rows[0].row} has {counted(width, 'cell')}, but "
            f"sources.{file.source}.header names {counted(len(names), 'column')}",
            "Give it one name for each column.",
        )
    declared = _SEP_LINE.match(chunk)
    return CsvHeader(names, 0, fitting.most_common(1)[0][0], declared.end() if declared else 0)


def rows_above(header: CsvHeader, chunk: bytes) -> Iterator[HeaderChoice]:
    for line, start in _line_starts(chunk, header.row - 1):
        yield HeaderChoice(header.dialect.scan(chunk, start).fields or [], line)


def _candidate_headers(file: RawFile, chunk: bytes, delimiter: str | None) -> Iterator[CsvHeader]:
    declared = _SEP_LINE.match(chunk)
    delimiters = delimiter or (declared[1].decode() if declared else _DELIMITERS)
    dialects = [Dialect(delimiter) for delimiter in delimiters]
    fixed_line = file.config.header_row
    for line, start in _line_starts(chunk, fixed_line or TITLE_ROWS):
        if (declared and line == 1) or (fixed_line and line != fixed_line):
            continue
        for dialect in dialects:
            scan = dialect.scan(chunk, start)
            names = scan.fields or []
            if len(names) > limits.COLUMNS:
                if line == (fixed_line or 1):
                    cause = f"{file.name}:{line} has over the limit of {limits.COLUMNS:,} columns"
                    raise InputError(cause, "Export fewer columns, and one record a line.")
            elif any(name.strip(" " + _DELIMITERS) for name in names):
                yield CsvHeader(names, line, Dialect(dialect.delimiter, len(names)), scan.end)


def _line_starts(chunk: bytes, limit: int) -> Iterator[tuple[int, int]]:
    start = 0
    for line in range(1, limit + 1):
        if start >= len(chunk):
            return
        yield line, start
        start = chunk.index(b"\n", start) + 1
