"""Resolve a name in the config to a column, a dotted path into one, or a template of columns."""

import re
from collections.abc import Callable, Iterable, Sequence

import polars as pl

from goldcase.core.errors import InputError
from goldcase.core.names import fold, quote, suggest
from goldcase.read.files import RawFile
from goldcase.read.json.paths import first_steps

_SLOT = re.compile(r"\{([^{}]+)\}")


def slots(template: str) -> list[str]:
    return _SLOT.findall(template)


def columns_in(options: Iterable[str]) -> list[str]:
    """Return the columns that `options` use, where each is a column's name or a template."""
    return [name for option in options for name in slots(option) or [option]]


def filled(template: str, column: Callable[[str], pl.Expr]) -> pl.Expr:
    """Return `template` with its slots filled from columns, or null where any slot is blank."""
    pieces = enumerate(_SLOT.split(template))
    return pl.concat_str(
        trimmed(column(text)) if index % 2 else pl.lit(text) for index, text in pieces
    )


def trimmed(text: pl.Expr) -> pl.Expr:
    """Return `text` without surrounding white space, or null if nothing else is left."""
    bare = text.str.strip_chars()
    return pl.when(bare != "").then(bare)


def routes(name: str, keys: Iterable[str]) -> list[tuple[str, str]]:
    """Return each `(key, path inside it)` that `name` can mean, the most literal first."""
    keys = list(keys)
    matches = []
    for head, inner in first_steps(name):
        exact = [key for key in keys if key == head]
        alike = [key for key in keys if key != head and fold(key) == fold(head)]
        matches += [(key, inner) for key in exact + alike]
    return matches


def locate(file: RawFile, header: Sequence[str], name: str) -> tuple[int, str] | None:
    """Return the index of the column that `name` means and the path inside it, or None."""
    matches = routes(name, header)
    if not matches:
        return None
    key, inner = matches[0]
    indexes = [index for index, column in enumerate(header) if fold(column) == fold(key)]
    if name == key or name.startswith(f"{key}."):
        indexes = [index for index in indexes if header[index].strip() == key.strip()]
    if len(indexes) > 1:
        numbers = " and ".join(str(index + 1) for index in indexes)
        raise InputError(
            f"{file.name}: columns {numbers} are each named {quote(key)}; which one is meant?",
            "Rename or remove the others in the header.",
        )
    return indexes[0], inner


def distinct_names(header: Sequence[str]) -> list[str]:
    """Return the header with blank and repeated names numbered, so that a dict loses no cell."""
    names: dict[str, None] = {}
    for number, column in enumerate(header, 1):
        name = column.strip()
        while not name or name in names:
            name = f"{name} (column {number})".strip()
        names[name] = None
    return list(names)


def no_such_column(file: RawFile, columns: Sequence[str], name: str, setting: str) -> InputError:
    return InputError(
        f"{file.name} has no column {quote(name)}, which sources.{file.source}.{setting} needs",
        suggest(name, columns) or "Check the file's header.",
    )
