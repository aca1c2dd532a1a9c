"""Read a table that was saved as JSON by columns, or in pandas' `split` layout."""

import json
from collections.abc import Iterable, Sequence

from goldcase.core.errors import InputError
from goldcase.core.names import counted, quote
from goldcase.read.json.cursor import Cursor
from goldcase.read.json.document import JsonTree
from goldcase.read.json.record_paths import KEY
from goldcase.read.reader import Reader

_TREE = JsonTree()

Cells = list[tuple[str, str]]  # each label or list index, with its value as JSON
Table = list[tuple[str, Cells]]


def records_of_table(reader: Reader, outline: str) -> list[str] | None:
    """Return the records as JSON objects, or None if the document is no such table."""
    members = _TREE.members(outline)
    if members.keys() - {"index"} == {"columns", "data"} and _is_split(members):
        to_records = _from_split
    elif len(members) > 1 and _is_by_columns(reader, members):
        to_records = _from_columns
    else:
        return None
    cursor = Cursor([reader.text.whole()])  # no record is complete before the last column
    tables = [[(key, _cells(cursor)) for key in cursor.keys()] for _ in cursor.values()]  # noqa: SIM118
    return [record for table in tables for record in to_records(reader, table)]


def _cells(cursor: Cursor) -> Cells:
    if cursor.peek() == "{":
        return [(label, cursor.take()) for label in cursor.keys()]  # noqa: SIM118
    return [(str(index), cursor.take()) for index, _ in enumerate(cursor.items())]


def _is_split(members: dict[str, str]) -> bool:
    columns, data = (_TREE.opening(members[key]) for key in ("columns", "data"))
    return columns.startswith("[") and columns != "[{" and data in ("[[", "[]")


def _is_by_columns(reader: Reader, members: dict[str, str]) -> bool:
    ids = [text for key, text in members.items() if reader.count_known([key])]
    if all(map(_TREE.is_list, members.values())):
        has_plain_ids = any(_TREE.opening(text) not in ("[{", "[[") for text in ids)
        return has_plain_ids and not any(map(_is_a_conversation, members.values()))
    if not all(map(_TREE.is_object, members.values())):
        return False
    # A long column is outlined by its start.
    first, *others = (list(_TREE.members(text))[:100] for text in members.values())
    if any(labels != first for labels in others) or reader.count_known(first):
        return False
    return all(map(str.isdecimal, first)) or (bool(ids) and len(first) > 1)


def _is_a_conversation(text: str) -> bool:
    """Return whether a list is one case's messages, and so no column."""
    return not _TREE.members(next(_TREE.items(text), "")).keys().isdisjoint(["role", "speaker"])


def _from_columns(reader: Reader, table: Table) -> list[str]:
    (first, cells), names = table[0], [name for name, _ in table]
    labels = [label for label, _ in cells]
    for name, column in table:
        if [label for label, _ in column] != labels:
            raise InputError(
                f"{reader.file.name} is a table by columns, but {quote(name)} has other rows "
                f"({len(column):,}) than {quote(first)} ({len(labels):,})",
                'Export it again, as a list of objects: orient="records" in pandas.',
            )
    rows = zip(*([text for _, text in column] for _, column in table), strict=True)
    return _objects(names, rows, labels)


def _from_split(reader: Reader, table: Table) -> list[str]:
    parts = {key: [text for _, text in cells] for key, cells in table}
    names = list(map(_label, parts.get("columns", [])))
    rows = [list(_TREE.each(text)) for text in parts.get("data", [])]
    labels = list(map(_label, parts.get("index", []))) or list(map(str, range(len(rows))))
    fix = "Export it again."
    if len(labels) != len(rows):
        cause = f"has {counted(len(rows), 'row')}, but an index of {len(labels):,}"
        raise InputError(f"{reader.file.name} {cause}", fix)
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            cause = f"has {counted(len(row), 'value')} for {counted(len(names), 'column')}"
            raise InputError(f"{reader.file.name}: row {number:,} of its data {cause}", fix)
    return _objects(names, rows, labels)


def _objects(names: list[str], rows: Iterable[Sequence[str]], labels: list[str]) -> list[str]:
    """Return each row as a JSON object, with its label under KEY unless the labels count from 0."""
    if labels != list(map(str, range(len(labels)))):
        names = [KEY, *names]
        rows = ([json.dumps(label), *row] for label, row in zip(labels, rows, strict=True))
    keys = [f"{json.dumps(name)}:" for name in names]
    return ["{" + ",".join(map(str.__add__, keys, row)) + "}" for row in rows]


def _label(text: str) -> str:
    return str(json.loads(text)) if text.startswith('"') else text
