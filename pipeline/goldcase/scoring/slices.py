"""Divide a run's cases into slices, by a case field, a catalog's column or a task's stratum."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import polars as pl

from goldcase.core.data_formats import plain
from goldcase.core.errors import ConfigError
from goldcase.core.json_values import ABSENT, dig
from goldcase.core.names import fold, quote, suggest
from goldcase.core.results import Row, Rows
from goldcase.lanes.labels import label_name
from goldcase.store.builds import Build
from goldcase_schemas.fields import CASE_FIELDS, JSON_FIELDS
from goldcase_schemas.tables import dtypes

NO_VALUE = "(none)"
_MOST_SLICES = 200
# A comparison looks by itself at the columns that have no more values than this.
_MOST_SLICES_UNASKED = 12
_NOT_OF_THE_CASE = ("candidate_snapshot", "lanes", "extra")

Slices = Mapping[str, Sequence[str]]  # each case's slices, by its id; a list puts it in several


class Slicer:
    """Looks up the slices of a build's cases."""

    def __init__(self, build: Build) -> None:
        self._build = build
        self._by_column: dict[str, Slices] = {}

    def of(self, column: str, option: str = "--by") -> Slices:
        """Return each case's slices, or raise ConfigError if no case has this column."""
        if column not in self._by_column:
            found = self._of_field(column) or self._of_extra(column) or self._of_tasks(column)
            if not found:
                known = [*self._extra_columns, *self._task_columns, "source", *CASE_FIELDS]
                raise ConfigError(
                    f"{option}: no case has a value of {quote(column)}",
                    suggest(column, [name for name in known if name != column]),
                )
            self._by_column[column] = {case_id: _names(value) for case_id, value in found.items()}
        return self._by_column[column]

    def check(self, columns: Iterable[str]) -> None:
        for column in columns:
            if (count := len(set(chain(*self.of(column).values())))) > _MOST_SLICES:
                raise ConfigError(
                    f"--by: {quote(column)} has {count:,} values",
                    f"Name a column with up to {_MOST_SLICES}.",
                )

    def split(self, column: str, rows: Rows) -> dict[str, Rows]:
        """Return rows of `scores` by their slices, in the order of the slices' names."""
        slices, groups = self.of(column), defaultdict(list)
        for row in rows:
            for name in slices.get(row["case_id"], (NO_VALUE,)):
                groups[name].append(row)
        return dict(sorted(groups.items()))

    def matching(self, where: Mapping[str, Sequence[Any]], rows: Rows) -> Rows:
        """Return the rows of `scores` that have one of the wanted values in each column."""
        for column, values in where.items():
            slices, wanted = self.of(column, "gates.where"), set(map(_folded, values))
            known = dict.fromkeys([NO_VALUE, *chain(*slices.values())])
            for value in (value for value in values if _folded(value) not in map(fold, known)):
                cause = f"gates.where: no case has {quote(value)} as its {column}"
                raise ConfigError(cause, suggest(label_name(value), known))
            rows = [
                row
                for row in rows
                if not wanted.isdisjoint(map(fold, slices.get(row["case_id"], (NO_VALUE,))))
            ]
        return rows

    @cached_property
    def likely_columns(self) -> list[str]:
        """Return the columns that have a few values, as a language or a category does."""
        likely = []
        for column in dict.fromkeys(["source", *self._extra_columns, *self._task_columns]):
            values = self._of_field(column) or self._of_extra(column) or self._of_tasks(column)
            is_flat = not any(isinstance(value, dict | list) for value in values.values())
            if is_flat and 1 < len(set(values.values())) <= _MOST_SLICES_UNASKED:
                likely.append(column)
        return likely

    @cached_property
    def _extras(self) -> dict[str, Row]:
        rows = self._build.read("cases", ["case_id", "extra"], where=pl.col("extra") != "{}")
        return {case_id: json.loads(extra) for case_id, extra in rows.iter_rows()}

    @cached_property
    def _extra_columns(self) -> list[str]:
        """Return the catalogs' other columns, and the keys of their `metadata`."""
        names = dict.fromkeys(chain(*self._extras.values()))
        holders = (
            extra["metadata"]
            for extra in self._extras.values()
            if isinstance(extra.get("metadata"), dict)
        )
        return [*names, *dict.fromkeys(f"metadata.{key}" for holder in holders for key in holder)]

    @cached_property
    def _tasks(self) -> pl.DataFrame:
        cases = self._build.read("cases", ["case_id", "task_id"]).drop_nulls()
        tasks = self._build.read(
            "population", where=pl.col("task_id").is_in(cases["task_id"].implode())
        )
        return cases.join(tasks.drop("case_id", strict=False), "task_id", maintain_order="left")

    @property
    def _task_columns(self) -> list[str]:
        return [
            name for name in self._tasks.columns if name not in ("case_id", *dtypes("population"))
        ]

    def _of_field(self, column: str) -> Row:
        name, _, inner = column.partition(".")
        if name not in dtypes("cases") or name in _NOT_OF_THE_CASE:
            return {}
        rows = (
            self._build.read("cases", list({"case_id", name}))
            .select("case_id", value=name)
            .drop_nulls()
            .iter_rows()
        )
        return _present(
            (case_id, dig(json.loads(value) if name in JSON_FIELDS else value, inner))
            for case_id, value in rows
        )

    def _of_extra(self, column: str) -> Row:
        paths = (column.removeprefix("extra."), f"metadata.{column}")
        found = (
            _present((case_id, dig(extra, path)) for case_id, extra in self._extras.items())
            for path in paths
        )
        return next(filter(None, found), {})

    def _of_tasks(self, column: str) -> Row:
        return (
            _present(self._tasks["case_id", column].iter_rows())
            if column in self._task_columns
            else {}
        )


def _folded(value: Any) -> str:
    return fold(label_name(value))


def _present(values: Iterable[tuple[str, Any]]) -> Row:
    return {case_id: value for case_id, value in values if value not in (ABSENT, None, "", [])}


def _names(value: Any) -> list[str]:
    return list(
        dict.fromkeys(map(label_name, map(plain, value if isinstance(value, list) else [value])))
    )
