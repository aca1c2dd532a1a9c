"""Suggest a fix for a missing column that keeps both older and newer files readable."""

import json
import re
from collections.abc import Sequence

from goldcase.core.errors import InputError
from goldcase.core.names import listing, nearest, quote, storable
from goldcase.read.column_paths import no_such_column, routes
from goldcase.read.files import RawFile
from goldcase.read.reader import Reader
from goldcase.read.samples import first_columns, possible_times
from goldcase.read.timed_parts import TimedColumns


def has_siblings(file: RawFile) -> bool:
    """Return whether the source may read other files, which may name a column differently."""
    return not file.is_new and file.config.path != [file.name]


def fallback_columns_setting(file: RawFile, key: str, options: Sequence[str]) -> str:
    """Return the setting that reads `columns.KEY` from the first of `options` that a file has."""
    key = key if re.fullmatch(r"[\w-]+", key, re.ASCII) else json.dumps(key, ensure_ascii=False)
    names = json.dumps(list(dict.fromkeys(options)), ensure_ascii=False)
    return storable(file.setting(f"columns.{key}", names))


def renamed(options: Sequence[str], old: str, new: str) -> list[str]:
    """Return `options`, followed by a copy of each with the column `new` in place of `old`."""
    changed = (
        new if option == old else option.replace(f"{{{old}}}", f"{{{new}}}") for option in options
    )
    return [*options, *changed]


def rename_advice(
    file: RawFile, key: str, options: Sequence[str], old: str, unused: Sequence[str]
) -> str:
    """Return the fix for the missing column `old`, which may now be one of `unused`."""
    new = nearest(old, unused) or (unused[0] if len(unused) == 1 else None)
    setting = fallback_columns_setting(file, key, renamed(options, old, new or "NEW_NAME"))
    if new:
        return f"Did you mean {quote(new)}? If it was renamed, keep both names. {setting}"
    if unused:
        return f"If it is now one of {listing(unused)}, keep both names. {setting}"
    return f"Have the exporter write it again, or if it was renamed, keep both names. {setting}"


def no_id_column(reader: Reader, columns: TimedColumns, lacking: str) -> InputError:
    """Return the error for a file that lacks a column of `columns.task_id`."""
    names = reader.column_names()
    error = no_such_column(reader.file, names, lacking, "columns.task_id")
    if not has_siblings(reader.file):
        return error
    samples = first_columns(reader)
    used = {key for name in columns.all_columns for key, _ in routes(name, names)}
    unused = [name for name in names if name not in {*used, *possible_times(samples)}]
    if lacking in columns.ids:
        distinct = (
            name for name in unused if len(set(samples.get(name, ()))) == len(samples.get(name, ()))
        )
        unused = list(distinct) or unused
    return InputError(
        error.args[0], rename_advice(reader.file, "task_id", columns.ids, lacking, unused)
    )
