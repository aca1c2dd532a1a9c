"""Apply the window to one part, and write its rows to the build's tables."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

import polars as pl

from goldcase.compile.population.bundles import count_statuses, with_statuses
from goldcase.compile.population.columns import population_rows
from goldcase.compile.population.dispositions import reason_columns
from goldcase.compile.population.duplicates import PartRecords, with_duplicates
from goldcase.compile.population.events import KindCount, event_rows
from goldcase.compile.population.ledger import by_disposition
from goldcase.compile.population.masking import Masker, count_masks, with_masks_applied
from goldcase.compile.population.traces import with_traces
from goldcase.compile.population.window import TimeRange, Window
from goldcase.read.timed_parts import Part
from goldcase.read.times.extents import Extent, extent_of
from goldcase.store.cache import key_of, new_folder
from goldcase.store.staged_build import write_table
from goldcase_schemas.vocabulary import LEAKS

_REASON = pl.col("reason")
_MANY_PARTS = 100
_GROUP_BYTES = 1 << 20


@dataclass(frozen=True)
class Batch:
    """Holds a part, and what the other parts and the bundles decide about its rows."""

    part: Part
    file: int  # the file's index in its source
    has_ids: bool
    claim: TimeRange | None
    file_bytes: int
    duplicates: pl.DataFrame | None = None
    traces: pl.DataFrame | None = None
    bundles: pl.DataFrame | None = None


@dataclass(frozen=True)
class Tally:
    accepted: int
    reasons: dict[str, int]
    leaks: Extent | None
    masks: dict[str, int]


@dataclass(frozen=True)
class FilteredPart:
    tallies: list[Tally]  # one for each batch
    tables: dict[str, str]  # the hash of the file written for each table
    bundle_counts: list[tuple[str, str, str, str, int]]
    kinds: list[KindCount]


@dataclass(frozen=True)
class WindowFilter:
    """Accepts or sets aside the records of one source."""

    masker: Masker
    files: list[str]
    cache: Path
    window: Window
    kept: Sequence[str] = ()  # the ids of records that do not age out

    def before_duplicates(self, batch: Batch) -> PartRecords:
        records = batch.part.scan(self.cache)
        if not batch.has_ids:
            records = records.with_columns(task_id=self.masker.row_id(self.files[batch.file]))
        hashes = partial(batch.part.id_hashes, self.cache) if batch.has_ids else None
        records = records.with_columns(**reason_columns(self.window, batch.claim))
        if self.kept:
            is_kept = _REASON.eq_missing("aged_out") & pl.col("task_id").is_in(self.kept)
            records = records.with_columns(
                pl.when(~is_kept).then(name) for name in ("reason", "detail")
            )
        return PartRecords(batch.file, records, hashes)

    def with_reasons(self, batch: Batch) -> pl.LazyFrame:
        """Return the batch's records, each with its `reason`, which is null if it is accepted."""
        records = self.before_duplicates(batch).records
        if batch.duplicates is not None:
            records = with_duplicates(records, batch.duplicates, self.files)
        if self.masker.uses.spans:
            records = with_traces(records, batch.traces)
        return records.with_columns(
            source=pl.lit(self.masker.source), file=pl.lit(self.files[batch.file])
        )

    def split(self, records: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, Tally]:
        """Return the accepted records, the records that are set aside, and their counts."""
        is_accepted = records["reason"].is_null()
        accepted = records.filter(is_accepted)
        set_aside = with_masks_applied(records.filter(~is_accepted))
        reasons = dict(set_aside["reason"].value_counts().iter_rows())
        leaks = extent_of(set_aside["created_at"].filter(set_aside["reason"].is_in(LEAKS)))
        tally = Tally(accepted.height, reasons, leaks, count_masks(accepted))
        return with_masks_applied(accepted), set_aside.rename({"task_id": "record_id"}), tally

    def write(
        self, names: dict[str, str], scratch: Path, batches: Sequence[Batch]
    ) -> tuple[FilteredPart, Path]:
        """Write a file for each table to a new folder, and return a summary and that folder."""
        uses, filtered = self.masker.uses, FilteredPart([], {}, [], [])
        frames: dict[str, list[pl.DataFrame]] = defaultdict(list)
        for batch in batches:
            records = self.with_reasons(batch).collect()
            accepted, set_aside, tally = self.split(records)
            filtered.tallies.append(tally)
            frames["accepted"].append(with_statuses(accepted, batch.bundles))
            frames["set_aside"].append(set_aside)
            if uses.events:
                events, kinds = event_rows(records, uses.events, self.window)
                frames["events"].append(events)
                filtered.kinds.extend(kinds)
        # Only the parts that have a masked cell have its column of masks.
        tables = {name: pl.concat(parts, how="diagonal") for name, parts in frames.items()}
        accepted = tables.pop("accepted")
        tables["population"] = population_rows(accepted, uses.kept, names)
        tables |= by_disposition(tables.pop("set_aside"))
        if uses.bundles or uses.spans:
            counts = count_statuses(accepted, self.masker.source, uses.strata, self.window.zone.key)
            filtered.bundle_counts.extend(counts.rows())
        folder = new_folder(scratch)
        hashes = {
            table: write_table(rows, folder / table) for table, rows in tables.items() if len(rows)
        }
        return replace(filtered, tables=hashes), folder

    def key(self, names: dict[str, str], batch: Batch) -> str:
        """Return a cache key of everything that `write` depends on.

        An edge that cuts off no row is left out, so that moving it keeps the cached result.
        """
        edges = [_effective_edges(span, batch.part) for span in (self.window.span, batch.claim)]
        others = self.files if batch.duplicates is not None else None
        return key_of(
            "window_filter",
            (batch.part.sha256, batch.has_ids, self.files[batch.file], self.masker.source),
            (self.masker.uses, self.masker.scanner.settings, names, self.window.zone.key, edges),
            (
                _content_hash(batch.duplicates),
                others,
                _content_hash(batch.traces),
                _content_hash(batch.bundles),
            ),
        )


def in_groups(batches: Sequence[Batch]) -> list[list[Batch]]:
    """Return the batches that share each file of a build, which is slow to read in tiny parts.

    A few batches stay apart, so that a change to one leaves the others' files as they are.
    """
    groups: list[list[Batch]] = []
    size = 0
    for batch in batches:
        size += batch.file_bytes
        if not groups or size > _GROUP_BYTES or len(batches) < _MANY_PARTS:
            groups.append([])
            size = batch.file_bytes
        groups[-1].append(batch)
    return groups


def _effective_edges(span: TimeRange | None, part: Part) -> tuple[datetime | None, datetime | None]:
    if not (span and part.times and part.latest):
        return None, None
    start = span.start if part.times.first < span.start else None
    return start, span.end if part.latest >= span.end else None


def _content_hash(rows: pl.DataFrame | None) -> str | None:
    return None if rows is None else hashlib.sha256(rows.write_csv().encode()).hexdigest()
