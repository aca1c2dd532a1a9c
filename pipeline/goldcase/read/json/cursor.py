"""Step through a JSON document of any size, and take its values exactly as they were typed.

The json module's scanner checks each value. Streaming parsers would rebuild the values instead:
they respell `1e3`, refuse `NaN` and turn half an emoji into a question mark.
"""

import json
import re
from collections.abc import Iterable, Iterator

from goldcase.core import limits
from goldcase.core.json_values import is_cut_off

# Finds where a value ends without building it: `len` stands in for each object and number.
_SKIPPING_DECODER = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_float=len)
_SPACE = re.compile(r"[ \t\r\n]*")
_BETWEEN_VALUES = re.compile(r"(?:[\s,]|```[a-zA-Z]*)*")  # a chat puts a code fence around JSON
_LONGEST_WORD = 16  # so near the end of the window, a literal, number or escape may be cut


class BrokenJsonError(ValueError):
    def __init__(self, line: int, column: int, cause: str) -> None:
        super().__init__(cause)
        self.line, self.column = line, column


class ValueTooLongError(BrokenJsonError):
    """Raised when a value that must be held in memory whole is over the size limit."""


class Cursor:
    """Moves forward through JSON text that arrives in pieces.

    `values`, `items` and `keys` stop before each value. One that the caller leaves is skipped.
    """

    def __init__(self, pieces: Iterable[str]) -> None:
        self._pieces = iter(pieces)
        self._window, self._index = "", 0
        self._held_from: int | None = None  # the offset of the value that is being taken
        self._dropped = self._dropped_lines = self._line_start = 0

    def peek(self) -> str:
        """Return the next character that is not white space, or nothing at the end."""
        while True:
            first = self._window[self._index : self._index + 1]
            if first not in " \t\r\n":
                return first
            if first:
                self._skip_pattern(_SPACE)
            elif not self._read_more():
                return ""

    def values(self) -> Iterator[None]:
        """Stop before each top-level value."""
        while self.peek():
            if len(self._window) - self._index < _LONGEST_WORD:
                self._read_more()
            if not self._skip_pattern(_BETWEEN_VALUES):
                start = self._offset
                yield None
                self._skip_if_at(start)

    def items(self) -> Iterator[None]:
        """Stop before each item of the list that comes next."""
        self._expect("[")
        while self._has_another("]"):
            start = self._offset
            yield None
            self._skip_if_at(start)
            self._skip_comma("]")

    def keys(self) -> Iterator[str]:
        """Stop before the value of each member of the object that comes next."""
        self._expect("{")
        while self._has_another("}"):
            if self.peek() != '"':
                raise self._unexpected("a key in double quotes")
            key = self._scalar()
            self._expect(":")
            self.peek()
            start = self._offset
            yield str(key)
            self._skip_if_at(start)
            self._skip_comma("}")

    def take(self) -> str:
        if (text := self.take_if_short()) is not None:
            return text
        self._held_from = start = self._offset
        self.skip()
        self._held_from = None
        return self._window[start - self._dropped : self._index]

    def take_if_short(self) -> str | None:
        """Return the next value's text if it is a valid list or object that ends in the window."""
        if self.peek() not in ("[", "{"):
            return None
        start = self._index
        try:
            self._index = _SKIPPING_DECODER.raw_decode(self._window, start)[1]
        except json.JSONDecodeError:
            return None
        return self._window[start : self._index]

    def skip(self) -> None:
        first = self.peek()
        if first not in ("[", "{"):
            self._scalar()
        elif self.take_if_short() is None:
            for _ in self.items() if first == "[" else self.keys():
                self.skip()

    @property
    def _offset(self) -> int:
        return self._dropped + self._index

    def _skip_if_at(self, offset: int) -> None:
        if self._offset == offset:
            self.skip()

    def _scalar(self) -> object:
        while True:
            try:
                value, end = _SKIPPING_DECODER.raw_decode(self._window, self._index)
            except json.JSONDecodeError as error:
                is_open = error.msg.startswith("Unterminated")
                ahead = error.pos - self._index
                if not ((is_open or self._is_near_end(error.pos)) and self._read_more()):
                    why = "JSON has no comments" if self.peek() == "/" else error.msg
                    cause = "is cut off" if is_cut_off(error) else f"is not JSON ({why})"
                    raise BrokenJsonError(
                        *self._line_and_column(self._index + ahead), cause
                    ) from None
            else:
                if not (self._is_near_end(end) and self._read_more()):
                    self._index = end
                    return value

    def _is_near_end(self, index: int) -> bool:
        return len(self._window) - index < _LONGEST_WORD

    def _has_another(self, closing: str) -> bool:
        if is_closed := self.peek() == closing:
            self._index += 1
        return not is_closed

    def _skip_comma(self, closing: str) -> None:
        if self.peek() != closing:
            self._expect(",")

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._unexpected(f"'{mark}'")
        self._index += 1

    def _skip_pattern(self, pattern: re.Pattern[str]) -> bool:
        start, match = self._index, pattern.match(self._window, self._index)
        self._index = match.end() if match else start
        return self._index > start

    def _unexpected(self, wanted: str) -> BrokenJsonError:
        why = "JSON has no comments" if self.peek() == "/" else f"Expecting {wanted}"
        cause = f"is not JSON ({why})" if self.peek() else "is cut off"
        return BrokenJsonError(*self._line_and_column(self._index), cause)

    def _read_more(self) -> bool:
        """Drop the text that was passed, at least double the rest, and return whether more came."""
        keep = self._index if self._held_from is None else self._held_from - self._dropped
        kept = len(self._window) - keep
        if kept > limits.RECORD_BYTES:
            cause = f"is longer than the limit of {limits.RECORD_BYTES // limits.MIB} MiB a record"
            raise ValueTooLongError(*self._line_and_column(keep), cause)
        more, size = [], 0
        for piece in self._pieces:
            more.append(piece)
            if (size := size + len(piece)) > min(kept, limits.RECORD_BYTES - kept):
                break
        if size:
            line, column = self._line_and_column(keep)
            self._window, self._index = "".join([self._window[keep:], *more]), self._index - keep
            self._dropped += keep
            self._dropped_lines, self._line_start = line - 1, self._dropped - column + 1
        return bool(size)

    def _line_and_column(self, index: int) -> tuple[int, int]:
        """Return the line and the column of an index in the window."""
        lines = self._window.count("\n", 0, index)
        start = (
            self._window.rfind("\n", 0, index) + 1 if lines else self._line_start - self._dropped
        )
        return self._dropped_lines + lines + 1, index - start + 1
