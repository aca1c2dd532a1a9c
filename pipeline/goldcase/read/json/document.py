"""Explore JSON without decoding it: a short text in any order, or a file from start to end."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from goldcase.core import limits
from goldcase.core.config.case_source import CaseSourceConfig
from goldcase.core.errors import InputError
from goldcase.read.files import RawFile
from goldcase.read.json.cursor import BrokenJsonError, Cursor, ValueTooLongError
from goldcase.read.json.record_paths import EXPLORED_ITEMS, Tree
from goldcase.read.text import MARK_DAMAGE, Text

PIECE_BYTES = limits.MIB // 4

_OUTLINED_MEMBERS = 200
_OUTLINED_DEPTH = 12


class JsonTree(Tree[str]):
    """Navigates JSON values that are held as text."""

    def opening(self, value: str) -> str:
        return value[:1] + value[1:].lstrip()[:1] if value.startswith("[") else value[:1]

    def pairs(self, value: str) -> list[tuple[str, str]]:
        cursor = Cursor([value])
        return [(key, cursor.take()) for key in cursor.keys()]  # noqa: SIM118

    def items(self, value: str) -> Iterator[str]:
        cursor = Cursor([value])
        return (cursor.take() for _ in cursor.items())

    def text(self, value: str) -> str:
        return value


class StreamTree(Tree[Cursor]):
    """Navigates a JSON stream. Each value is a cursor placed before it, and can be read once."""

    def opening(self, value: Cursor) -> str:
        return value.peek()

    def pairs(self, value: Cursor) -> Iterator[tuple[str, Cursor]]:
        return ((key, value) for key in value.keys())  # noqa: SIM118

    def items(self, value: Cursor) -> Iterator[Cursor]:
        return (value for _ in value.items())

    def text(self, value: Cursor) -> str:
        return value.take()


def pieces(text: Text) -> Iterator[str]:
    """Yield a file's text in short pieces, however long its lines are."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")(MARK_DAMAGE)
    for data in text.as_utf8():
        for start in range(0, len(data), PIECE_BYTES):
            yield decoder.decode(data[start : start + PIECE_BYTES])
    yield decoder.decode(b"", final=True)


def refuse_empty_cases(file: RawFile) -> None:
    """Raise InputError if an empty file should hold cases. An export may rightly be empty."""
    if isinstance(file.config, CaseSourceConfig):
        raise InputError(f"{file.name} is empty", "Export it again, or remove it.")


def top_level_values(file: RawFile, text: Text) -> Iterator[Cursor]:
    cursor = Cursor(pieces(text))
    if not cursor.peek():
        refuse_empty_cases(file)
    for index, _ in enumerate(cursor.values()):
        if not index and cursor.peek() not in "[{":
            cursor.skip()
            raise InputError(f"{file.name} holds no records", "Export a list of objects.")
        yield cursor


def is_json(line: str) -> bool:
    try:
        return bool(list(Cursor([line]).values()))
    except (BrokenJsonError, RecursionError):
        return False


def outlines(values: Iterator[Cursor]) -> Iterator[str]:
    """Yield each top-level value as short JSON, with long lists and objects cut to their start."""
    for cursor in values:
        if cursor.peek() == "[":  # its end may be far away, and says nothing new
            items = islice(cursor.items(), EXPLORED_ITEMS)
            yield f"[{','.join([_outline(cursor, 1) for _ in items])}]"
            return
        yield _outline(cursor, 0)


def _outline(cursor: Cursor, depth: int) -> str:
    first = cursor.peek()
    if first not in ("[", "{"):
        return text if len(text := cursor.take()) < PIECE_BYTES else '""'
    if depth > _OUTLINED_DEPTH:
        cursor.skip()
        return "null"
    if short := cursor.take_if_short():
        return short
    if first == "[":
        numbered = enumerate(cursor.items())
        items = [_outline(cursor, depth + 1) for index, _ in numbered if index < EXPLORED_ITEMS]
        return f"[{','.join(items)}]"
    members = [
        f"{json.dumps(key)}:{_outline(cursor, depth + 1)}"
        for index, key in enumerate(cursor.keys())
        if index < _OUTLINED_MEMBERS
    ]
    return f"{{{','.join(members)}}}"


@contextmanager
def reporting_broken_json(file: RawFile) -> Iterator[None]:
    try:
        yield
    except BrokenJsonError as error:
        fix = "Export it again, or mend it at that line and column."
        if isinstance(error, ValueTooLongError):
            fix = file.setting("records", '"data[]"') + "  if the records are in a list inside it"
        raise InputError(f"{file.name}:{error.line}:{error.column} {error}", fix) from None
    except RecursionError:
        cause = (
            f"{file.name} is nested too deeply, past the limit of {limits.EXPORT_DEPTH:,} levels"
        )
        raise InputError(cause, "Export flatter records.") from None
