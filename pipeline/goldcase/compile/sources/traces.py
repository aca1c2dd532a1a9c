"""Traces: recorded turns of a retriever, which become weak cases for the `replay` lane."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import polars as pl

from goldcase.compile.cases.instants import with_instants
from goldcase.compile.cases.rows import CaseRow, CatalogSettings, merged, nested
from goldcase.compile.cases.timed import TimedCases
from goldcase.compile.cases.values import from_cell
from goldcase.compile.context import Context
from goldcase.compile.population.timed_source import Uses
from goldcase.compile.sources.base import LoadedSources
from goldcase.compile.sources.timed import Timed
from goldcase.core.cells import as_text, is_yes, missing_kind
from goldcase.core.config.base import OneOrMany
from goldcase.core.names import listing, quote
from goldcase.lanes.replay import ReplayLane
from goldcase.read.files import RawFile
from goldcase.read.timed_parts import value_column

_LISTS = ("pool", "used", "corrected", "carried")
_USUAL = {"lanes": [ReplayLane.name], "provenance": "weak", "source_tier": "first_party"}


@dataclass(frozen=True)
class _Item:
    ref: str
    values: dict[str, Any]


class TraceSource(Timed):
    kind: Literal["traces"]
    claims_window: bool = False
    item_id: OneOrMany = ["candidate_ref", "id", "ref"]
    id_prefix: str = ""
    split: Literal["dev"] | None = None
    holds_cases: ClassVar[bool] = True
    usual_ids: ClassVar[Sequence[str]] = ("id",)
    required: ClassVar[Sequence[str]] = ("columns.query", "columns.pool", "columns.used")
    optional_columns: ClassVar[Sequence[str]] = ("corrected", "carried", "family", "input_clues")

    def settings_by_column(self) -> dict[str, str]:
        clues = (name for name in self.columns if name.startswith("input_clues."))
        return {
            name: f"columns.{name}" for name in ("query", *_LISTS, *self.optional_columns, *clues)
        }

    def usual_lanes(self) -> Sequence[str]:
        return list(_USUAL["lanes"])

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> LoadedSources:
        def rows_of(file: RawFile, turns: pl.DataFrame) -> list[CaseRow]:
            rows = [self._case(file, turn) for turn in turns.iter_rows(named=True)]
            known = {time.isoformat(): time for time in turns["created_at"]}
            with_instants(rows, file, self.zone(context.timezone), known)
            return rows

        return LoadedSources(
            timed_cases=[
                TimedCases(self.read(name, files, context, Uses()), rows_of, self.id_prefix)
            ]
        )

    def _case(self, file: RawFile, turn: dict[str, Any]) -> CaseRow:
        cells = {name: turn[value_column(name)] for name in self.settings_by_column()}
        time = turn["created_at"].isoformat()
        settings = CatalogSettings(is_dev=self.split == "dev", id_prefix=self.id_prefix)
        row = CaseRow(file, turn["row"], self.id_prefix + turn["task_id"], settings=settings)
        try:
            lists = {name: self._items(name, cells.pop(name)) for name in _LISTS}
        except ValueError as error:
            row.rejection = ("malformed_row", str(error))
            return row
        row.fields = _USUAL | {"observed_at": time} | _pool_and_gold(lists, time)
        for name, cell in cells.items():
            if not missing_kind("case_id", cell):
                path = "input_text" if name == "query" else name
                row.fields = merged(row.fields, nested(path, from_cell(path, cell)))
        return row

    def _items(self, name: str, cell: str | None) -> list[_Item] | None:
        """Return the items that a cell lists, or raise ValueError with the cause."""
        if missing_kind(name, cell):
            return None
        if cell == "false" and name in _LISTS[2:]:
            return None
        listed = None if cell in ("true", "false") else from_cell("expected.used", cell)
        if not isinstance(listed, list):
            raise ValueError(f"its {name} is not a list: {quote(cell, 40)}")
        items = []
        for item in listed:
            values = item if isinstance(item, dict) else {}
            refs = (values.get(key) for key in self.item_id) if values else [item]
            ref = next(filter(None, ((as_text(ref) or "").strip() for ref in refs)), None)
            if not ref:
                keys = listing(self.item_id)
                raise ValueError(f"an item of its {name} has none of {keys}; item_id names the key")
            items.append(_Item(ref, values))
        return items


def _pool_and_gold(lists: dict[str, list[_Item] | None], time: str) -> dict[str, Any]:
    """Return a turn's snapshot and gold. Corrected and carried items do not count as used."""
    pool, used = lists["pool"], lists["used"]
    marked = {
        mark: {item.ref for item in lists[mark] or ()}
        | {item.ref for item in (*(pool or ()), *(used or ())) if is_yes(item.values.get(mark))}
        for mark in ("corrected", "carried")
    }
    expected: dict[str, Any] = {mark: sorted(refs) for mark, refs in marked.items() if refs}
    if used is not None:
        left_out = marked["corrected"] | marked["carried"]
        expected["used"] = list(
            dict.fromkeys(item.ref for item in used if item.ref not in left_out)
        )
    snapshot = [
        {"retrieved_at": time}
        | {key: value for key, value in item.values.items() if key not in _LISTS[1:]}
        | {"candidate_ref": item.ref}
        for item in pool or ()
        if item.ref not in marked["corrected"]
    ]
    return {"expected": expected} | ({} if pool is None else {"candidate_snapshot": snapshot})
