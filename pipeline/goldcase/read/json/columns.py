"""Extract text columns from many JSON objects.

There are two engines. Python's json module reads any record, and defines the right result. polars
is faster, and reads the records that match a `Shape`, for which it gives the same result.
"""

import json
import re
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any

import orjson
import polars as pl

from goldcase.core import limits
from goldcase.core.json_values import RepeatedKeys, as_object, decode, decode_with, key_twice
from goldcase.read.column_paths import routes
from goldcase.read.json.paths import first_steps, follow
from goldcase.read.json.shapes import Routes, Shape
from goldcase.read.reader import ROWS, Block, merge_blocks
from goldcase.read.text import DAMAGE, DAMAGED

# A fragment is text that orjson writes back unchanged, so no number is ever converted.
_DECODER = json.JSONDecoder(
    parse_int=orjson.Fragment,
    parse_float=orjson.Fragment,
    parse_constant=orjson.Fragment,
    object_pairs_hook=as_object,
)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.IGNORECASE)
_NOT_BRACKETS = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)++')
_TOO_DEEP = f"the JSON is nested deeper than the limit of {limits.EXPORT_DEPTH:,}"

# The json module spends one call on each level, and `_cell_text` two.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 3 * limits.EXPORT_DEPTH))

NOT_AN_OBJECT = "it is JSON, but not an object"

_MAX_SHAPES_PER_BLOCK = 4
# After a shape with so small a share of the records, another is unlikely to repay its cost.
_RARE_SHAPE_SHARE = 0.02
_RECORDS_FOR_A_SHAPE = 5
# For fewer records than this, Python is done before polars has compiled the pattern.
_FEWEST_FOR_POLARS = 200


def decode_typed(text: str) -> Any:
    """Return the value, with its numbers as fragments. Raises ValueError with the cause."""
    if _SURROGATE.search(text):
        text = _escape_lone_surrogates(text)
    try:
        value = decode_with(_DECODER, text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    if len(text) > 2 * limits.EXPORT_DEPTH and _is_too_deep(text):
        raise ValueError(_TOO_DEEP)
    return value


def _cell_text(value: Any) -> str | None:
    """Return text as it is, None for null, and anything else as JSON without white space."""
    return value if value is None or isinstance(value, str) else _as_json(value)


def _as_json(value: Any) -> str:
    try:
        return orjson.dumps(value, option=orjson.OPT_PASSTHROUGH_SUBCLASS).decode()
    except orjson.JSONEncodeError:  # a key comes twice, or it is too deep for orjson
        if isinstance(value, list):
            return f"[{','.join(map(_as_json, value))}]"
        pairs = value.pairs if isinstance(value, RepeatedKeys) else value.items()
        return "{" + ",".join([f"{_as_json(key)}:{_as_json(inner)}" for key, inner in pairs]) + "}"


def _is_too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= limits.EXPORT_DEPTH:
        return False
    steps = (1 if bracket in "[{" else -1 for bracket in _NOT_BRACKETS.sub("", text))
    return max(accumulate(steps), default=0) > limits.EXPORT_DEPTH


def _escape_lone_surrogates(text: str) -> str:
    """Escape each lone surrogate, which JavaScript leaves when it cuts a string inside an emoji."""
    return _ESCAPE.sub(lambda match: "\\" + match[0] if match[1] else match[0], text)


def json_block(
    records: pl.DataFrame, wanted: Sequence[str], optional_columns: Collection[str] = ()
) -> Block:
    """Read the `wanted` columns from a frame of `row` and JSON `text`.

    A name in `optional_columns` never makes a record malformed.
    """
    blocks, others = _read_by_shape(records, partial(routes_of, wanted))
    if others.height or not blocks:
        blocks.append(_decoded_block(others, wanted, optional_columns))
    return merge_blocks(*blocks) if len(blocks) > 1 else blocks[0]


def inside_cells(cells: pl.Series, path: str) -> pl.Series:
    """Return what is at a dotted path in cells that hold JSON, and null where there is nothing."""
    if not path:
        return cells

    def routes_in(keys: Collection[str]) -> Routes:
        return {path: [(key, rest) for key, rest in first_steps(path) if key in keys]}

    def inside(text: str | None) -> str | None:
        with suppress(ValueError):
            return _cell_text(follow(text, path, decode_typed))
        return None

    records = pl.select(row=pl.int_range(len(cells)), text=cells.cast(pl.String))
    blocks, others = _read_by_shape(records, routes_in)
    values = pl.Series(list(map(inside, others["text"])), dtype=pl.String)
    return merge_blocks(*blocks, faultless_block(others["row"], {path: values})).cells[path]


def routes_of(wanted: Sequence[str], keys: Collection[str]) -> Routes:
    return {name: options for name in wanted if (options := routes(name, sorted(keys)))}


def first_shape(
    texts: Iterable[str], routes_in: Callable[[Collection[str]], Routes]
) -> Shape | None:
    """Return the shape of the first well-formed record, or None if it has no shape."""
    for _, text in zip(range(_RECORDS_FOR_A_SHAPE), texts, strict=False):
        with suppress(ValueError):
            if isinstance(record := decode(text), dict) and next(iter(record), "") != "_meta":
                return Shape.of(record, routes_in(record))
    return None


def faultless_block(rows: pl.Series, cells: dict[str, pl.Series]) -> Block:
    return Block(rows.to_frame("row").with_columns(fault=pl.lit(None, pl.String)), cells)


def _read_by_shape(
    records: pl.DataFrame, routes_in: Callable[[Collection[str]], Routes]
) -> tuple[list[Block], pl.DataFrame]:
    """Return a block for each common shape, and the records that have none of them."""
    blocks: list[Block] = []
    while len(blocks) < _MAX_SHAPES_PER_BLOCK and records["text"].count() >= _FEWEST_FOR_POLARS:
        if not (shape := first_shape(records["text"].drop_nulls(), routes_in)):
            break
        fits = records["text"].str.contains(f"^{shape.pattern}$").fill_null(False)
        if not fits.any():
            break
        matching, records = records.filter(fits), records.filter(~fits)
        lines = matching["text"].str.join("\n").cast(pl.Binary).item()
        blocks.append(faultless_block(matching["row"], shape.cells(lines)))
        if matching.height < records.height * _RARE_SHAPE_SHARE:
            break
    return blocks, records


def _decoded_block(
    records: pl.DataFrame, wanted: Sequence[str], optional_columns: Collection[str]
) -> Block:
    routes_in = lru_cache(maxsize=256)(partial(routes_of, wanted))
    faults: list[str | None] = [None] * records.height
    columns: dict[str, list[str | None]] = {}
    for index, text in enumerate(records["text"].to_list()):
        try:
            record = _decoded_object(text)
            cells = _cells(record, routes_in(tuple(record)), optional_columns)
        except ValueError as error:
            faults[index] = str(error)
            continue
        for name, cell in cells.items():
            if name not in columns:
                columns[name] = [None] * records.height
            columns[name][index] = cell
    rows = pl.DataFrame({"row": records["row"], "fault": faults}, ROWS)
    return Block(rows, {name: pl.Series(cells, dtype=pl.String) for name, cells in columns.items()})


def _decoded_object(text: str) -> dict[str, Any]:
    if DAMAGE in text:
        raise ValueError(DAMAGED)
    if not isinstance(record := decode_typed(text), dict):
        raise ValueError(NOT_AN_OBJECT)
    return record


def _cells(
    record: dict[str, Any], wanted_routes: Routes, optional_columns: Collection[str]
) -> dict[str, str | None]:
    """Return the cell of each name that is a key of the record, or a path to a value in it."""
    cells: dict[str, str | None] = {}
    for name, options in wanted_routes.items():
        try:
            for key, path in options:
                if type(record) is RepeatedKeys and key in record.repeated:
                    raise ValueError(key_twice(key))
                value = follow(record[key], path, decode_typed) if path else record[key]
                if value is not None:
                    cells[name] = _cell_text(value)
                    break
                if not path:
                    cells[name] = None
        except ValueError:
            if name not in optional_columns:
                raise
    return cells
