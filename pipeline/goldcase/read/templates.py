"""Text with `{column}` in it, as in an id, a time or a bundle's path."""

import re
from collections.abc import Callable, Iterable

import polars as pl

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
