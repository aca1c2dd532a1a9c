"""Read Parquet files, with Hugging Face's class names and with INT96 times in UTC."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from functools import cache
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from goldcase.core import duck
from goldcase.core.errors import InputError
from goldcase.core.names import quote
from goldcase.read.column_paths import distinct_names
from goldcase.read.reader import ROWS, Block, Reader, Record
from goldcase.read.tabular import Selection

_BATCH_ROWS = 131_072

# A column's class names, or those of each of a struct's fields. Lists add no level.
ClassNames = list[str] | dict[str, "ClassNames"]


def class_names(parquet: Any) -> dict[str, ClassNames]:
    """Return the names of each `ClassLabel` column, from the features that `datasets` stores."""
    metadata = (parquet.metadata.metadata or {}) | (parquet.schema_arrow.metadata or {})
    try:
        names = _feature_class_names(json.loads(metadata[b"huggingface"])["info"]["features"])
    except (LookupError, TypeError, ValueError, RecursionError):
        return {}
    return names if isinstance(names, dict) else {}


def _feature_class_names(feature: Any) -> ClassNames:
    if isinstance(feature, list) and feature:
        return _feature_class_names(feature[0])
    if not isinstance(feature, dict):
        return {}
    if feature.get("_type") == "ClassLabel":
        return [str(name) for name in feature.get("names") or ()]
    if isinstance(feature.get("_type"), str):  # only the kinds of list have a `feature`
        return _feature_class_names(feature.get("feature"))
    return {key: names for key, inner in feature.items() if (names := _feature_class_names(inner))}


def with_class_names(column: Any, names: ClassNames | None) -> Any:
    """Replace class numbers by their names. A negative one, which means no class, becomes null.

    Raises IndexError for a number that has no name.
    """
    kind = column.type
    if not names:
        return column
    if pa.types.is_integer(kind) and isinstance(names, list):
        if (highest := pc.max(column).as_py() or 0) >= len(names):
            raise IndexError(f"the class {highest}, but its metadata names only {len(names)}")
        return pa.array(names).take(pc.if_else(pc.less(column, 0), None, column))
    if pa.types.is_struct(kind) and isinstance(names, dict):
        fields = map(with_class_names, column.flatten(), map(names.get, kind.names))
        return pa.StructArray.from_arrays(list(fields), kind.names, mask=column.is_null())
    if _is_list(kind):
        # Concatenating drops a slice's offset, which `from_arrays` cannot combine with a mask.
        lists = pa.concat_arrays([column.cast(pa.large_list(kind.value_field))])
        items = with_class_names(lists.values, names)
        return pa.LargeListArray.from_arrays(lists.offsets, items, mask=lists.is_null())
    return column


def utc_types(parquet: Any) -> dict[str, Any]:
    """Return, for each column that holds INT96 times, its type with those times in UTC.

    Spark, Hive and Trino write instants so, and Arrow reads them as times without a zone.
    """
    is_int96 = (leaf.physical_type == "INT96" for leaf in parquet.schema)
    typed = [(field, _in_utc(field, is_int96)) for field in parquet.schema_arrow]
    return {field.name: zoned.type for field, zoned in typed if zoned.type != field.type}


def _in_utc(field: Any, is_int96: Iterator[bool]) -> Any:
    """Return `field` with its INT96 times in UTC, taking one flag from `is_int96` for each leaf."""
    kind = getattr(field.type, "storage_type", field.type)
    if not kind.num_fields:
        is_naive = next(is_int96) and kind.tz is None
        return field.with_type(pa.timestamp(kind.unit, "UTC")) if is_naive else field
    before = [kind.field(index) for index in range(kind.num_fields)]
    after = [_in_utc(inner, is_int96) for inner in before]
    if after == before:
        return field
    if pa.types.is_map(kind):
        return field.with_type(pa.map_(*after[0].type))
    return field.with_type(pa.large_list(after[0]) if _is_list(kind) else pa.struct(after))


def _is_list(kind: Any) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


class ParquetReader(Reader):
    FORMAT = "Parquet"

    def open(self) -> None:
        with self._parquet() as parquet:
            self._names: list[str] = parquet.schema_arrow.names
            self._class_names, self._utc_types = class_names(parquet), utc_types(parquet)
        self.headers = [self._names]

    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]:
        selection = Selection(self.file, self._names, wanted)
        names = [self._names[index] for index in selection.indexes]
        first = 1
        with self._parquet() as parquet:
            for batch in parquet.iter_batches(_BATCH_ROWS, columns=names or self._names[:1]):
                numbers = pl.int_range(first, first + batch.num_rows)
                rows = pl.select(row=numbers, fault=pl.lit(None, ROWS["fault"]))
                columns = (_as_text(self._apply_metadata(name, batch[name])) for name in names)
                cells = dict(zip(selection.indexes, columns, strict=True))
                yield selection.block(rows, cells.__getitem__)
                first += batch.num_rows

    def records(self) -> Iterator[Record]:
        names, row = distinct_names(self._names), 0
        with self._parquet() as parquet:
            for batch in parquet.iter_batches(1_024):
                columns = map(self._apply_metadata, self._names, batch.columns)
                for cells in zip(*map(_as_json_values, columns), strict=True):
                    row += 1
                    yield Record(row, dict(zip(names, cells, strict=True)))

    def _apply_metadata(self, name: str, column: Any) -> Any:
        """Return a column with the zone and the class names that the file's metadata gives it."""
        if name in self._utc_types:
            column = column.cast(self._utc_types[name])
        try:
            return with_class_names(column, self._class_names.get(name))
        except IndexError as error:
            fix = "Save it again with a name for every class, or without Hugging Face's metadata."
            raise InputError(f"{self.file.name}: {quote(name)} has {error}", fix) from None

    @contextmanager
    def _parquet(self) -> Iterator[Any]:
        try:
            with self.file.path.open("rb") as stream:
                # In nanoseconds, a year such as 9999 would wrap round to another.
                yield pq.ParquetFile(stream, coerce_int96_timestamp_unit="us")
        except (pa.ArrowException, OSError, UnicodeDecodeError, duckdb.DataError) as error:
            cause = f"{self.file.name} is not readable as Parquet: {str(error).splitlines()[0]}"
            raise InputError(cause, "It may be cut off. Export it again.") from None


def _as_text(column: Any) -> pl.Series:
    """Return a column as text, with lists, structs and maps as JSON for dotted paths to read."""
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        expression = "coalesce(try(decode(text)), lower(hex(text)))"
    else:
        expression = "to_json(text)::TEXT" if pa.types.is_nested(column.type) else "text::TEXT"
    with _database().cursor() as cursor:
        cursor.register("records", pa.table({"text": column}))
        result = cursor.sql(f"SELECT {expression} FROM records")
        return pl.DataFrame(result.to_arrow_table()).to_series()


def _as_json_values(column: Any) -> list[Any]:
    if pa.types.is_date(column.type):
        column = column.cast(pa.string())  # its year may be past 9999
    try:
        # Through polars where it knows the type, as pyarrow needs pandas for nanosecond times.
        is_known = "decimal256" not in str(column.type)
        return list(map(_as_json, pl.Series(column).to_list() if is_known else column.to_pylist()))
    except (ValueError, OverflowError, pl.exceptions.PolarsError):  # a time that Python lacks
        return _as_text(column).to_list()


def _as_json(value: Any) -> Any:
    match value:
        case None | bool() | int() | float() | str():
            return value
        case dict():
            return {str(key): _as_json(inner) for key, inner in value.items()}
        case list():
            return [_as_json(inner) for inner in value]
        case date() | time():
            return value.isoformat()
        case bytes():
            return value.decode(errors="backslashreplace")
        case Decimal():
            return format(value, "f")
    return str(value)


@cache
def _database() -> duck.Connection:
    return duck.connect()
