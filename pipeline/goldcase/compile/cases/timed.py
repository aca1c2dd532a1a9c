"""Make cases of the timed records that the window accepts, such as a retriever's turns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from goldcase.compile.cases.batches import LazyFrames, RowSource, Work, private_frames, store_batch
from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.compile.cases.stage import CaseSources
from goldcase.compile.context import Context
from goldcase.compile.population.ledger import by_disposition
from goldcase.compile.population.stage import Population
from goldcase.compile.population.timed_source import TimedSource
from goldcase.read.files import RawFile
from goldcase.read.reader import BATCH_RECORDS


@dataclass(frozen=True)
class TimedCases:
    source: TimedSource
    rows_of: Callable[[RawFile, pl.DataFrame], list[CaseRow]]
    id_prefix: str


@dataclass(frozen=True)
class _TimedRows:
    """Accepted records. They become rows a batch at a time, since rows take far more memory."""

    timed: TimedCases
    files: dict[str, CaseFile]  # by name, without rows
    batches: list[pl.DataFrame]

    def read(self, context: Context) -> list[CaseFile]:
        files = {name: replace(file, rows=[]) for name, file in self.files.items()}
        for records in self.batches:
            files[records["file"][0]].rows.extend(self._rows(records))
        return list(files.values())

    def frames(self, work: Work, context: Context) -> tuple[list[CaseFile], list[LazyFrames]]:
        store = partial(store_batch, work, context.scratch)
        stored = context.pools.python.map(store, map(self._rows, self.batches))
        frames = []
        for records, batch in zip(self.batches, stored, strict=True):
            indexes = batch.private
            private = private_frames(work, indexes, self._rows(records)) if indexes else None
            frames.append(batch.scan(context.scratch, private))
        return list(self.files.values()), frames

    def _rows(self, records: pl.DataFrame) -> list[CaseRow]:
        return self.timed.rows_of(self.files[records["file"][0]].file, records)


def accepted_cases(
    about: CaseSources,
    sources: Sequence[TimedCases],
    population: Population,
    write: Callable[[Iterable[tuple[str, pl.DataFrame]]], None],
) -> list[RowSource]:
    """Return the accepted records as catalogs, and pass the others to `write` by their table.

    A record that an overlay, a judgement or an approval names does not age out of the window.
    """
    catalogs: list[RowSource] = []
    named = _named_cases(about, population.context) if sources else set()
    for timed in sources:
        prefix = timed.id_prefix
        kept = [case_id.removeprefix(prefix) for case_id in named if case_id.startswith(prefix)]
        files = {
            file.raw.name: CaseFile(file.raw, file.parsed.sha256, []) for file in timed.source.files
        }
        batches: list[pl.DataFrame] = []
        for accepted, set_aside in population.sift(timed.source, kept):
            batches += accepted.iter_slices(BATCH_RECORDS)
            write(by_disposition(set_aside))
        catalogs.append(_TimedRows(timed, files, batches))
    return catalogs


def _named_cases(about: CaseSources, context: Context) -> set[str]:
    quiet = replace(context, warnings=[])  # these files are read again, and warned of then
    sources = (*about.overlays, *about.judgements, *about.approvals)
    return {row.case_id for source in sources for file in source.read(quiet) for row in file.rows}
