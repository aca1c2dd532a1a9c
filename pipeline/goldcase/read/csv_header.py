"""Find a delimited file's header and delimiter, below any `sep=` line and titles."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from goldcase.errors import InputError
from goldcase.read.csv_dialect import Dialect
from goldcase.read.files import RawFile
from goldcase.read.paths import routes

_DELIMITERS = ",\t;|"
_TITLE_LINES = 50
_SEP_LINE = re.compile(rb'"?sep=([^\r\n"\x80-\xff])"?[,;\t]*\r?\n', re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    names: list[str]
    dialect: Dialect
    line: int
    end: int  # where the data begins in the first chunk

    @property
    def is_spaced(self) -> bool:
        """Whether the file was typed as "a, b, c", so that the spaces belong to its delimiter."""
        return len(self.names) > 1 and all(name.startswith(" ") for name in self.names[1:])


def find_header(file: RawFile, chunk: bytes, key_columns: Sequence[str]) -> Header:
    """The first line with the most key columns; failing that, the first with several fields."""

    def merit(header: Header) -> tuple[int, bool, int, int]:
        keys = sum(bool(routes(name, header.names)) for name in key_columns)
        filled = sum(bool(name.strip()) for name in header.names)
        return keys, filled > 1, -header.line, len(header.names)

    best = max(_readings(file, chunk), key=merit, default=None)
    if best:
        return best
    if file.config.header_row:
        cause = f"{file.name} has no header on line {file.config.header_row}"
        raise InputError(cause, f"Correct sources.{file.source}.header_row.")
    raise InputError(f"{file.name} is empty: it has no header", "Export it again, or remove it.")


def rows_above(header: Header, chunk: bytes) -> list[int]:
    """The lines that were passed over as titles, though they are as full as the header."""
    filled = sum(bool(name.strip()) for name in header.names)
    return [
        line
        for line, start in _line_starts(chunk, header.line - 1)
        if sum(map(bool, header.dialect.scan(chunk, start).fields or [])) >= max(filled, 2)
    ]


def _readings(file: RawFile, chunk: bytes) -> Iterator[Header]:
    declared = _SEP_LINE.match(chunk)
    delimiters = file.config.delimiter or (declared[1].decode() if declared else _DELIMITERS)
    dialects = [Dialect(delimiter) for delimiter in delimiters]
    fixed_line = file.config.header_row
    for line, start in _line_starts(chunk, fixed_line or _TITLE_LINES):
        if (declared and line == 1) or (fixed_line and line != fixed_line):
            continue
        for dialect in dialects:
            scan = dialect.scan(chunk, start)
            if scan.fields and any(name.strip(" " + _DELIMITERS) for name in scan.fields):
                yield Header(
                    scan.fields, Dialect(dialect.delimiter, len(scan.fields)), line, scan.end
                )


def _line_starts(chunk: bytes, most: int) -> Iterator[tuple[int, int]]:
    start = 0
    for line in range(1, most + 1):
        if start >= len(chunk):
            return
        yield line, start
        start = chunk.index(b"\n", start) + 1
