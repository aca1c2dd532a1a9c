"""Take one part through the window, and write what it gives to each table of the build."""

import hashlib
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

import polars as pl

from goldcase.compile.population.bundles import count_statuses, with_statuses
from goldcase.compile.population.columns import population_rows
from goldcase.compile.population.dispositions import judgement
from goldcase.compile.population.duplicates import JudgedPart, with_duplicates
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


@dataclass(frozen=True)
class Batch:
    """A part, with what the other parts and the bundles say of its rows."""

    part: Part
    file: int  # its place in the source
    has_ids: bool
    claim: TimeRange | None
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
    tally: Tally
    tables: dict[str, str]  # the hash of the file that it gave to each
    bundle_counts: list[tuple[str, str, str, str, int]]
    kinds: list[KindCount]


@dataclass(frozen=True)
class WindowFilter:
    """For one source."""

    masker: Masker
    files: list[str]
    cache: Path
    window: Window

    def judged(self, batch: Batch) -> JudgedPart:
        records = batch.part.scan(self.cache)
        if not batch.has_ids:
            records = records.with_columns(task_id=self.masker.position(self.files[batch.file]))
        hashes = partial(batch.part.id_hashes, self.cache) if batch.has_ids else None
        return JudgedPart(
            batch.file, records.with_columns(**judgement(self.window, batch.claim)), hashes
        )

    def decided(self, batch: Batch) -> pl.LazyFrame:
        """Each record with its `reason`, which is null if it is accepted."""
        records = self.judged(batch).records
        if batch.duplicates is not None:
            records = with_duplicates(records, batch.duplicates, self.files)
        if self.masker.uses.spans:
            records = with_traces(records, batch.traces)
        return records.with_columns(
            source=pl.lit(self.masker.source), file=pl.lit(self.files[batch.file])
        )

    def split(self, records: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame, Tally]:
        """The accepted records, and those that are set aside."""
        is_accepted = records["reason"].is_null()
        accepted = records.filter(is_accepted)
        set_aside = with_masks_applied(records.filter(~is_accepted))
        reasons = dict(set_aside["reason"].value_counts().iter_rows())
        leaks = extent_of(set_aside["created_at"].filter(set_aside["reason"].is_in(LEAKS)))
        tally = Tally(accepted.height, reasons, leaks, count_masks(accepted))
        return with_masks_applied(accepted), set_aside.rename({"task_id": "record_id"}), tally

    def write(
        self, names: dict[str, str], scratch: Path, batch: Batch
    ) -> tuple[FilteredPart, Path]:
        """And the folder that has a file named for each table."""
        uses, records = self.masker.uses, self.decided(batch).collect()
        accepted, set_aside, tally = self.split(records)
        accepted = with_statuses(accepted, batch.bundles)
        tables = {"population": population_rows(accepted, uses.kept, names)}
        tables |= by_disposition(set_aside)
        sifted, folder = FilteredPart(tally, {}, [], []), new_folder(scratch)
        if uses.events:
            tables["events"], kinds = event_rows(records, uses.events, self.window)
            sifted = replace(sifted, kinds=kinds)
        if uses.bundles or uses.spans:
            counts = count_statuses(accepted, self.masker.source, uses.strata, self.window.zone.key)
            sifted = replace(sifted, bundle_counts=counts.rows())
        hashes = {
            table: write_table(rows, folder / table) for table, rows in tables.items() if len(rows)
        }
        return replace(sifted, tables=hashes), folder

    def key(self, names: dict[str, str], batch: Batch) -> str:
        """Of all that `write` depends on. An edge that cuts off no row may move freely."""
        edges = [_cutting(span, batch.part) for span in (self.window.span, batch.claim)]
        others = self.files if batch.duplicates is not None else None
        return key_of(
            "sifted",
            (batch.part.sha256, batch.has_ids, self.files[batch.file], self.masker.source),
            (self.masker.uses, self.masker.scanner.settings, names, self.window.zone.key, edges),
            (_content(batch.duplicates), others, _content(batch.traces), _content(batch.bundles)),
        )


def _cutting(span: TimeRange | None, part: Part) -> tuple[datetime | None, datetime | None]:
    if not (span and part.times and part.latest):
        return None, None
    start = span.start if part.times.first < span.start else None
    return start, span.end if part.latest >= span.end else None


def _content(rows: pl.DataFrame | None) -> str | None:
    return None if rows is None else hashlib.sha256(rows.write_csv().encode()).hexdigest()
