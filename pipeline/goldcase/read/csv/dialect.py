"""Describe delimited text, with patterns for clean records and a scanner for the others."""

import re
from dataclasses import dataclass
from functools import cached_property

from goldcase.core import limits
from goldcase.read.text import DAMAGE

# A line of quotes that close and reopen could otherwise pull in the rest of the file.
_SURPLUS_FIELDS = 1_000
# polars cannot compile the pattern of a much wider record, so those are all left to the scanner.
_WIDEST_PATTERN = 2_000


@dataclass(frozen=True)
class Scan:
    """Holds one record's fields and the offset of the next. An unclosed quote gives no fields."""

    fields: list[str] | None
    end: int = 0
    ran_out: bool = False  # more data might still close the quote


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    width: int = 0

    @cached_property
    def _delimiter(self) -> str:
        return f"\\x{ord(self.delimiter):02x}"

    @cached_property
    def clean_record(self) -> str:
        """Return a pattern for a record of the right width that polars reads as RFC 4180 does."""
        return f"^{self._record(excluded='')}$"

    @cached_property
    def clean_lines(self) -> str:
        """Return a pattern for a chunk with one clean record on each line, and no damaged text."""
        record = self._record(excluded=rf"\n{DAMAGE}")
        return rf"^(?:{record}\n)*$"

    def _record(self, excluded: str) -> str:
        if self.width > _WIDEST_PATTERN:
            return r"[^\s\S]"
        field = rf'(?:"(?:[^"{excluded}]|"")*"|[^"\r\n{excluded}{self._delimiter}]*)'
        return rf"{field}(?:{self._delimiter}{field}){{{self.width - 1}}}\r?"

    @cached_property
    def blank_record(self) -> str:
        """Return a pattern for an empty line, or the bare delimiters that a spreadsheet writes."""
        return rf'^(?:\s|{self._delimiter}|"")*$'

    @cached_property
    def _field(self) -> re.Pattern[bytes]:
        delimiter = self._delimiter
        quoted = rf' *+"(?P<quoted>(?:[^"]++|"")*+)" *+(?={delimiter}|\r?\n)'
        unfinished = r'(?P<unfinished> *+"(?:[^"]++|"")*+\Z)'
        # Text may open with a quotation, as in:  "Big" Joe
        plain = rf'(?:(?! *")|(?= *"(?:[^"\n{delimiter}]|"")*+"))(?P<plain>[^\n{delimiter}]*)'
        return re.compile(f"{quoted}|{unfinished}|{plain}".encode())

    def scan(self, data: bytes, start: int) -> Scan:
        """Read one record from `data`, which ends in a line feed."""
        fields: list[str] = []
        while (match := self._field.match(data, start)) and not match["unfinished"]:
            last = data[match.end()] != ord(self.delimiter)
            if match["quoted"] is not None:
                fields.append(match["quoted"].replace(b'""', b'"').decode())
            else:
                fields.append(match["plain"].decode().rstrip("\r" if last else ""))
            if last or len(fields) > (self.width or limits.COLUMNS) + _SURPLUS_FIELDS:
                return Scan(fields, data.index(b"\n", match.end()) + 1)
            start = match.end() + 1
        return Scan(None, ran_out=match is not None)
