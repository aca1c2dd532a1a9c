"""Find what a name in the config refers to: a column, else a dotted path into one."""

import re
from collections.abc import Callable, Iterable, Sequence

import polars as pl

from goldcase.core.errors import InputError
from goldcase.core.names import fold, quote, suggest
from goldcase.read.files import RawFile

_SLOT = re.compile(r"\{([^{}]+)\}")


def slots(template: str) -> list[str]:
    return _SLOT.findall(template)


def columns_in(options: Iterable[str]) -> list[str]:
    """Each option is a column or a template."""
    return [name for option in options for name in slots(option) or [option]]


def filled(template: str, column: Callable[[str], pl.Expr]) -> pl.Expr:
    """Null where any slot is blank."""
    pieces = enumerate(_SLOT.split(template))
    return pl.concat_str(trimmed(column(text)) if at % 2 else pl.lit(text) for at, text in pieces)


def trimmed(text: pl.Expr) -> pl.Expr:
    """Without padding, and null if nothing else is there."""
    bare = text.str.strip_chars()
    return pl.when(bare != "").then(bare)


def routes(name: str, keys: Iterable[str]) -> list[tuple[str, str]]:
    """Each `(key, path inside it)` that `name` can mean, the most literal first."""
    keys = list(keys)
    parts = name.split(".")
    found = []
    for length in range(len(parts), 0, -1):
        head, inner = ".".join(parts[:length]), ".".join(parts[length:])
        exact = [key for key in keys if key == head]
        alike = [key for key in keys if key != head and fold(key) == fold(head)]
        found += [(key, inner) for key in exact + alike]
    return found


def locate(file: RawFile, header: Sequence[str], name: str) -> tuple[int, str] | None:
    """The one column that `name` means, and the path inside it."""
    found = routes(name, header)
    if not found:
        return None
    key, inner = found[0]
    places = [index for index, column in enumerate(header) if fold(column) == fold(key)]
    if name == key or name.startswith(f"{key}."):
        places = [index for index in places if header[index].strip() == key.strip()]
    if len(places) > 1:
        numbers = " and ".join(str(index + 1) for index in places)
        raise InputError(
            f"{file.name}: columns {numbers} are each named {quote(key)}; which one is meant?",
            "Rename or remove the others in the header.",
        )
    return places[0], inner


def distinct_names(header: Sequence[str]) -> list[str]:
    """The header with blank and repeated names told apart, so that no cell is lost in a dict."""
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
