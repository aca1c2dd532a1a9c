"""Cut a JSON document into the text of its records, exactly as they were typed."""

import json
import re
from collections.abc import Iterator, Sequence

import polars as pl

from goldcase import limits
from goldcase.errors import InputError
from goldcase.read.files import RawFile
from goldcase.read.json_values import is_cut_off, without_trailing_commas
from goldcase.read.record_paths import KEY, Tree
from goldcase.read.text import unfenced

_SEPARATOR = re.compile(r"[\s,:]*")
_OPENING = re.compile(r"(\[?)\s*(.?)")
_BRACKET_OR_RUN = r'[\[\]{}]|(?:[^"\[\]{}]|"(?:[^"\\]|\\.)*")+'
# Finds where a value ends without building it: `len` stands in for each object.
_SKIM = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_float=len)
_LONG_ARRAY = 100_000  # characters; below this, starting polars costs more than it saves


class JsonTree(Tree[str]):
    def opening(self, value: str) -> str:
        found = _OPENING.match(value)
        return found[1] + found[2] if found else ""

    def pairs(self, value: str) -> list[tuple[str, str]]:
        values = _values(value, 1, len(value) - 1)
        return [(json.loads(key), inner) for key, inner in zip(values, values, strict=True)]

    def items(self, value: str) -> list[str]:
        return list(_values(value, 1, len(value) - 1))

    def with_key(self, key: str, value: str) -> str:
        comma = "," if value[1:-1].strip() else ""
        return f'{{"{KEY}":{json.dumps(key)}{comma}{value[1:]}'

    def texts(self, holders: Sequence[str]) -> pl.Series:
        """The records in these lists, and those that stand alone."""
        pieces: list[pl.Series] = []
        short: list[str] = []
        for holder in holders:
            is_long = len(holder) >= _LONG_ARRAY and self.is_list(holder)
            if is_long and (items := _bracketed_items(holder[1:-1])) is not None:
                pieces += [pl.Series("text", short, pl.String), items.alias("text")]
                short = []
            else:
                short += self.flattened([holder])
        return pl.concat([*pieces, pl.Series("text", short, pl.String)])


def top_level_values(file: RawFile, document: str) -> list[str]:
    document = unfenced(document)
    if not document.strip():
        raise InputError(f"{file.name} is empty", "Export it again, or remove it.")
    try:
        values = split_values(document)
    except json.JSONDecodeError as error:
        why = "JSON has no comments" if error.doc.startswith("/", error.pos) else error.msg
        cause = "is cut off" if is_cut_off(error) else f"is not JSON ({why})"
        fix = "Export it again, or mend it at that line and column."
        raise InputError(f"{file.name}:{error.lineno}:{error.colno} {cause}", fix) from None
    except RecursionError:
        cause = (
            f"{file.name} is nested too deeply, past the limit of {limits.EXPORT_DEPTH:,} levels"
        )
        raise InputError(cause, "Export flatter records.") from None
    if not values or values[0][0] not in "[{":
        raise InputError(f"{file.name} holds no records", "Export a list of objects.")
    return values


def split_values(text: str) -> list[str]:
    try:
        return list(_values(text, 0, len(text)))
    except json.JSONDecodeError:
        return list(_values(without_trailing_commas(text), 0, len(text)))


def _values(text: str, start: int, stop: int) -> Iterator[str]:
    while (start := _skip(text, start)) < stop:
        end = _SKIM.raw_decode(text, start)[1]
        yield text[start:end]
        start = end


def _skip(text: str, start: int) -> int:
    separator = _SEPARATOR.match(text, start)
    return separator.end() if separator else start


def _bracketed_items(inner: str) -> pl.Series | None:
    """The items of a valid array, by counting brackets; None if some have no brackets."""
    token = pl.col("token")
    opens, closes = token.is_in(["[", "{"]), token.is_in(["]", "}"])
    depth = (opens.cast(pl.Int32) - closes.cast(pl.Int32)).cum_sum()
    tokens = pl.Series("token", [inner]).str.extract_all(_BRACKET_OR_RUN)
    marked = (
        tokens.explode(empty_as_null=False)
        .to_frame()
        .with_columns(item=(opens & (depth == 1)).cum_sum(), between=(depth == 0) & ~closes)
    )
    if marked.filter("between")["token"].str.contains(r"[^\s,]").any():
        return None
    inside = marked.filter(~pl.col("between"))
    return inside.group_by("item", maintain_order=True).agg(token.str.join(""))["token"]
