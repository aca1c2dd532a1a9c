"""Make a case's fields from a bundle, by the source's `draft` table."""

from collections.abc import Iterator, Mapping
from typing import Any

from goldcase.authoring.draft.messages import messages_in
from goldcase.compile.cases.rows import merged, nested
from goldcase.core.cells import missing_kind
from goldcase.core.config.case_source import DraftConfig
from goldcase.core.json_values import dig
from goldcase.core.results import Row
from goldcase_schemas.fields import INPUT_FIELDS


def bundle_fields(bundle: list[Any], mapping: DraftConfig) -> Row:
    # A bundle's own `input` is a span's or a tool's, so only `draft.columns` makes it the case's.
    columns = {name: [name] for name in INPUT_FIELDS if name != "input"} | mapping.columns
    fields = mapped_fields(bundle, columns, mapping.defaults)
    if not mapping.columns.keys() & {"input_text", "input"} and not any(
        _values(bundle, ["input_text"], "input_text")
    ):
        said = (message.text for message in messages_in(bundle) if message.role == "user")
        fields |= {"input_text": text} if (text := next(filter(None, said), None)) else {}
    return fields


def mapped_fields(documents: list[Any], columns: Mapping[str, list[str]], defaults: Row) -> Row:
    """Return the defaults, and over them each column's first value in any of the documents."""
    fields: Row = {}
    for path, default in defaults.items():
        fields = merged(fields, nested(path, default))
    for path in sorted(columns.keys() - {"case_id", "task_id"}):
        if (value := next(_values(documents, columns[path], path), None)) is not None:
            fields = merged(fields, nested(path, value))
    return fields


def _values(documents: list[Any], places: list[str], path: str) -> Iterator[Any]:
    values = (dig(document, place) for place in places for document in documents)
    return (value for value in values if not missing_kind(path, value))
