"""Cut a JSON document into the text of its records, exactly as they were typed."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from goldcase.errors import InputError
from goldcase.names import listing, quote
from goldcase.read.files import RawFile
from goldcase.read.json_values import is_cut_off, without_trailing_commas
from goldcase.read.text import whole_text

_SEPARATOR = re.compile(r"[\s,:]*")
_BRACKET_OR_RUN = r'[\[\]{}]|(?:[^"\[\]{}]|"(?:[^"\\]|\\.)*")+'
# Finds where a value ends without building it: `len` stands in for each object.
_SKIM = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_float=len)
_LONG_ARRAY = 100_000  # characters; below this, starting polars costs more than it saves


def record_texts(file: RawFile, is_record: Callable[[dict[str, Any]], bool]) -> pl.Series:
    values = _top_level_values(file)
    path = file.config.records or _evident_path(file, values[0], is_record)
    *steps, last = [*re.findall(r"[^.\[\]]+|\[\]", path.removesuffix("[]")), "[]"]
    for step in steps:
        values = [inner for value in values for inner in _step(file, path, value, step)]
    lists = [_step(file, path, value, last) if path else [value] for value in values]
    return pl.concat([pl.Series("text", items, pl.String) for items in lists or [[]]])


def _top_level_values(file: RawFile) -> list[str]:
    document = whole_text(file)
    if not document.strip():
        raise InputError(f"{file.name} is empty", "Export it again, or remove it.")
    try:
        try:
            values = list(_values(document, 0, len(document)))
        except json.JSONDecodeError:
            values = list(_values(without_trailing_commas(document), 0, len(document)))
    except json.JSONDecodeError as error:
        cause = "is cut off" if is_cut_off(error) else f"is not JSON ({error.msg})"
        fix = "Export it again, or mend it at that line and column."
        raise InputError(f"{file.name}:{error.lineno}:{error.colno} {cause}", fix) from None
    except RecursionError:
        raise InputError(f"{file.name} is nested too deeply", "Export flatter records.") from None
    if not values or values[0][0] not in "[{":
        raise InputError(f"{file.name} holds no records", "Export a list of objects.")
    return values


def _evident_path(file: RawFile, value: str, is_record: Callable[[dict[str, Any]], bool]) -> str:
    """A top-level array, the only list of objects in a wrapper, or else the value itself."""
    if value.startswith("["):
        return "[]"
    members = _members(value)
    if is_record(members):
        return ""
    lists = [key for key, inner in members.items() if re.match(r"\[\s*\{", inner)]
    lists = lists or [key for key, inner in members.items() if re.match(r"\[\s*\]", inner)]
    if len(lists) > 1:
        cause = f"{file.name} has several lists that could be its records: {listing(lists)}"
        raise InputError(cause, file.setting("records", quote(f"{lists[0]}[]")))
    return f"{lists[0]}[]" if lists else ""


def _step(file: RawFile, path: str, value: str, step: str) -> list[str] | pl.Series:
    if step == "[]" and value.startswith("["):
        return _items(value)
    members = _members(value) if value.startswith("{") else {}
    if step in members:
        return [members[step]]
    wanted = "a list" if step == "[]" else quote(step)
    raise InputError(
        f"{file.name} has no records at {quote(path)}: "
        f"where {wanted} should be, it has {listing(members) or quote(value, 20)}",
        file.setting("records", '"data[].rows[]"') + "  with this file's own keys",
    )


def _values(text: str, start: int, stop: int) -> Iterator[str]:
    while (start := _skip(text, start)) < stop:
        end = _SKIM.raw_decode(text, start)[1]
        yield text[start:end]
        start = end


def _skip(text: str, start: int) -> int:
    separator = _SEPARATOR.match(text, start)
    return separator.end() if separator else start


def _members(text: str) -> dict[str, str]:
    values = _values(text, 1, len(text) - 1)
    return {json.loads(key): value for key, value in zip(values, values, strict=True)}


def _items(text: str) -> list[str] | pl.Series:
    if len(text) >= _LONG_ARRAY and (items := _bracketed_items(text[1:-1])) is not None:
        return items
    return list(_values(text, 1, len(text) - 1))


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
