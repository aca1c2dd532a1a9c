"""Tell totals rows from records, and find the columns that are mapped to given fields."""

import re
from collections.abc import Collection, Sequence

from goldcase.core.config.source import SourceConfig
from goldcase.core.names import fold
from goldcase.read.column_paths import routes

# For polars as well as for `re`, to find the few rows that are worth a closer look.
LABEL = r"(?:(?:grand |sub-?)?totals?|sum|合计|总计|小计|汇总|共计|总数|共)"

_COUNT = r"\(?[0-9][0-9,]* ?(?:rows?|records?|cases?|items?|[条行个项例](?:记录|用例)?)?\)?"
_LABELLED = re.compile(rf"{LABEL} ?:? ?(?:{_COUNT})?")
_FIGURE = re.compile(rf"[-+]?[$€£¥]?[0-9][0-9,. ]*(?:e[-+]?[0-9]+)?%?|{_COUNT}")
_BLANK_CELLS = ("", "-", "—", "–", "/")


def field_columns(config: SourceConfig, header: Sequence[str], fields: Collection[str]) -> set[int]:
    """Return the indexes of the columns that are mapped to `fields`, or are named after them.

    A column for a key of a field, such as `expected.class`, counts as a column of that field.
    """
    preset = config.tool.columns | {"created_at": config.tool.created_at}
    mapped: dict[str, list[str]] = preset | getattr(config, "columns", {})
    keys = {
        key
        for path, names in mapped.items()
        if path.partition(".")[0] in fields
        for name in names
        for key, _ in routes(name, header)
    }
    return {
        index
        for index, name in enumerate(header)
        if name in keys or fold(name).partition(".")[0] in fields
    }


def has_value(cells: Sequence[str | None], indexes: Collection[int]) -> bool:
    """Return whether any of the cells at `indexes` has more than a dash."""
    return any(
        fold(cells[index] or "") not in _BLANK_CELLS for index in indexes if index < len(cells)
    )


def is_totals(cells: Sequence[str | None], key_indexes: Collection[int]) -> bool:
    """Return whether a row is a label and then figures, none of them in an id or time column."""
    filled = ((index, text) for index, cell in enumerate(cells) if (text := fold(cell or "")))
    if not _LABELLED.fullmatch(next(filled, (0, ""))[1]):
        return False
    return all(
        text in _BLANK_CELLS or (index not in key_indexes and _FIGURE.fullmatch(text))
        for index, text in filled
    )
