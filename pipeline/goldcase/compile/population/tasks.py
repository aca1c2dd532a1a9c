"""Look up the cases' tasks in the exports, to tell which of them leaked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl

from goldcase.core.pools.pool import on_threads
from goldcase.store.builds import read_files
from goldcase.store.cache import Cache, key_of
from goldcase.store.staged_build import WrittenPart
from goldcase_schemas.vocabulary import LEAKS


@dataclass(frozen=True)
class Sightings:
    inside: set[str]  # tasks with a row inside the period that its file claims
    leaked: set[str]


def sightings(tasks: Collection[str], parts: Sequence[WrittenPart], cache: Cache) -> Sightings:
    ids = pl.Series(sorted(tasks), dtype=pl.String)
    ids_key = key_of(ids.to_list())

    def in_part(part: WrittenPart) -> Sightings:
        key = key_of("sightings", part.sha256, ids_key)
        return cache.memo(key, Sightings, lambda: _find_in_part(part, ids))

    by_part = list(
        on_threads(in_part, (part for part in parts if tasks and part.table != "events"))
    )
    return Sightings(
        set().union(*(seen.inside for seen in by_part)),
        set().union(*(seen.leaked for seen in by_part)),
    )


def _find_in_part(part: WrittenPart, ids: pl.Series) -> Sightings:
    if part.table == "population":
        rows = read_files([part.path], ["task_id"], pl.col("task_id").is_in(ids.implode()))
        return Sightings(set(rows["task_id"]), set())
    is_wanted = pl.col("record_id").is_in(ids.implode()) & pl.col("created_at").is_not_null()
    rows = read_files([part.path], ["record_id", "reason"], is_wanted)
    is_leak = rows["reason"].is_in(LEAKS)
    return Sightings(
        set(rows["record_id"].filter(~is_leak)), set(rows["record_id"].filter(is_leak))
    )
