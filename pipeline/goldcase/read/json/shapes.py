"""Read JSON lines with polars, once a pattern has proved that it will read them exactly.

polars aborts on a bad line, respells numbers and says nothing of a key that comes twice.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from goldcase.core.names import is_text
from goldcase.read.json.paths import first_steps
from goldcase.read.text import DAMAGE, as_series

Routes = Mapping[str, Sequence[tuple[str, str]]]  # by wanted name, each key and the path inside it
Keys = tuple[str, ...]  # from a record down to one of its values

_LONGEST_PATTERN = 40_000  # beyond which it is slow to compile and to match
_HEX = "[0-9a-fA-F]"
_WHOLE_CHARACTER = (
    rf"[0-9a-cefA-CEF]{_HEX}{{3}}|[dD][0-7]{_HEX}{{2}}"
    rf"|[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}"
)
_STRING = rf'"(?:[^"\\\x00-\x1f{DAMAGE}]|\\["\\/bfnrt]|\\u(?:{_WHOLE_CHARACTER}))*"'
_INTEGER = "0|-?[1-9][0-9]{0,17}"
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
# What polars can pass over. An epoch in nanoseconds has 19 digits.
_SCALAR = (
    rf"{_STRING}|true|false|(?:{_INTEGER}|[1-8][0-9]{{18}})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{{1,2}})?"
)
_TYPES: dict[type, tuple[str, pl.DataType]] = {
    str: (_STRING, pl.String()),
    type(None): (_STRING, pl.String()),
    int: (_INTEGER, pl.Int64()),
    bool: ("true|false", pl.Boolean()),
}


class _NoShapeError(Exception):
    """Raised for a record that only Python's json module can read."""


@dataclass(frozen=True)
class Shape:
    """Describes the JSON lines that have the same keys as one record, in the same order.

    A matching line may lack any key but the first of each object.
    """

    pattern: str
    schema: dict[str, pl.DataType]
    places: dict[str, list[Keys]]  # by wanted name; the first that is not null wins
    quoted: list[str]  # the keys whose numbers are put in quotes, so that polars keeps them

    @classmethod
    def of(cls, record: dict[str, Any], routes: Routes) -> Self | None:
        steps = {
            name: [step for key, path in candidates for step in _steps(record[key], path, (key,))]
            for name, candidates in routes.items()
        }
        traversed = {keys for name_steps in steps.values() for keys, path, _ in name_steps if path}
        read = {
            keys: value
            for name_steps in steps.values()
            for keys, path, value in name_steps
            if not path
        }
        quoted = sorted(
            {keys[-1] for keys, value in read.items() if _is_reformatted_by_polars(value)}
        )
        try:
            pattern, schema = _PatternBuilder(read, traversed, quoted).object(record, ())
        except _NoShapeError:
            return None
        # A key that opens with punctuation could be mistaken for the end of a string.
        if not read or not all(re.match(r"[^\s,:\]}]", key) for key in quoted):
            return None
        places = {
            name: options
            for name, name_steps in steps.items()
            if (options := [keys for keys, path, _ in name_steps if not path])
        }
        return cls(pattern + r"\r?", schema, places, quoted)

    def cells(self, lines: bytes) -> dict[str, pl.Series]:
        """Return the wanted cells of lines that all match the pattern."""
        if self.quoted:
            member = f"([{{,] ?(?:{'|'.join(map(_key_pattern, self.quoted))}): ?)({_NUMBER})"
            lines = as_series(lines).str.replace_all(member, '${1}"${2}"').cast(pl.Binary).item()
        values = pl.read_ndjson(lines, schema=self.schema)
        cells = {
            name: pl.select(pl.coalesce(_column(values, keys) for keys in options)).to_series()
            for name, options in self.places.items()
        }
        # A key is a column even if it is always null. A path is one only if it finds something.
        return {
            name: column
            for name, column in cells.items()
            if column.count() or min(map(len, self.places[name])) == 1
        }


@dataclass(frozen=True)
class _PatternBuilder:
    read: Collection[Keys]
    traversed: Collection[Keys]  # the values that a path goes into
    quoted: Collection[str]

    def object(self, members: dict[str, Any], above: Keys) -> tuple[str, dict[str, pl.DataType]]:
        """Return the pattern of an object, and the types of those members that are read."""
        pattern, schema = "", {}
        for key, value in members.items():
            inner, dtype = self._value(value, (*above, key))
            member = f" ?(?:{_key_pattern(key)}): ?(?:{inner}|null)"
            pattern += f"(?:,{member})?" if pattern else member
            if len(pattern) > _LONGEST_PATTERN:
                raise _NoShapeError
            if dtype is not None:
                schema[key] = dtype
        return rf"\{{{pattern} ?\}}", schema

    def _value(self, value: Any, keys: Keys) -> tuple[str, pl.DataType | None]:
        if keys in self.traversed:
            if value is None:
                return "null", pl.String() if keys in self.read else None
            if keys in self.read or not isinstance(value, dict):
                raise _NoShapeError
            pattern, schema = self.object(value, keys)
            return pattern, pl.Struct(schema) if schema else None
        if keys not in self.read:
            return _unread_pattern([value]), None
        if keys[-1] in self.quoted:
            return f"{_STRING}|{_NUMBER}", pl.String()
        if type(value) not in _TYPES:
            raise _NoShapeError
        return _TYPES[type(value)]


def _steps(value: Any, path: str, keys: Keys) -> Iterator[tuple[Keys, str, Any]]:
    """Yield each value that `follow` would come to, in its order, with the path that is left."""
    yield keys, path, value
    if path and isinstance(value, dict):
        for key, rest in first_steps(path):
            if key in value:
                yield from _steps(value[key], rest, (*keys, key))


def _unread_pattern(values: list[Any]) -> str:
    """Return a pattern for any scalar, and for lists and objects that are nested as these are."""
    pattern = _SCALAR
    if lists := [value for value in values if isinstance(value, list)]:
        item = f" ?(?:{_unread_pattern([item for items in lists for item in items])}|null)"
        pattern += rf"|\[(?:{item}(?:,{item})*)? ?\]"
    if objects := [value for value in values if isinstance(value, dict)]:
        inner = _unread_pattern([item for members in objects for item in members.values()])
        member = f" ?{_STRING}: ?(?:{inner}|null)"
        pattern += rf"|\{{(?:{member}(?:,{member})*)? ?\}}"
    if len(pattern) > _LONGEST_PATTERN:
        raise _NoShapeError
    return pattern


def _is_reformatted_by_polars(value: Any) -> bool:
    return isinstance(value, float) or (type(value) is int and abs(value) >= 10**18)


def _key_pattern(key: str) -> str:
    if not is_text(key):
        raise _NoShapeError
    spellings = {json.dumps(key, ensure_ascii=escaped) for escaped in (False, True)}
    return "|".join(map(pl.escape_regex, sorted(spellings)))


def _column(values: pl.DataFrame, keys: Keys) -> pl.Series:
    column = values[keys[0]].alias("")  # polars takes a name like `^a$` for a pattern
    for key in keys[1:]:
        column = column.struct.unnest()[key].alias("")
    return column.cast(pl.String)
