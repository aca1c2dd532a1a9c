"""Where the tasks that cases came from turn up among the exports' rows."""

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
    inside: set[str]  # within what their file claims
    leaked: set[str]


def sightings(tasks: Collection[str], parts: Sequence[WrittenPart], cache: Cache) -> Sightings:
    ids = pl.Series(sorted(tasks), dtype=pl.String)
    watched = key_of(ids.to_list())

    def in_part(part: WrittenPart) -> Sightings:
        key = key_of("sightings", part.sha256, watched)
        return cache.memo(key, Sightings, lambda: _look(part, ids))

    found = list(on_threads(in_part, (at for at in parts if tasks and at.table != "events")))
    return Sightings(
        set().union(*(at.inside for at in found)), set().union(*(at.leaked for at in found))
    )


def _look(part: WrittenPart, ids: pl.Series) -> Sightings:
    if part.table == "population":
        rows = read_files([part.path], ["task_id"], pl.col("task_id").is_in(ids.implode()))
        return Sightings(set(rows["task_id"]), set())
    is_watched = pl.col("record_id").is_in(ids.implode()) & pl.col("created_at").is_not_null()
    rows = read_files([part.path], ["record_id", "reason"], is_watched)
    is_leak = rows["reason"].is_in(LEAKS)
    return Sightings(
        set(rows["record_id"].filter(~is_leak)), set(rows["record_id"].filter(is_leak))
    )
