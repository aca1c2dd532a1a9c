"""Make cases of the timed records that the window accepts, such as a retriever's turns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from goldcase.compile.cases.batches import MappedRows, RowSource
from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.compile.population.ledger import by_disposition
from goldcase.compile.population.stage import Population
from goldcase.compile.population.timed_source import TimedSource
from goldcase.read.files import RawFile


@dataclass(frozen=True)
class TimedCases:
    source: TimedSource
    rows_of: Callable[[RawFile, pl.DataFrame], list[CaseRow]]


def accepted_cases(
    sources: Sequence[TimedCases],
    population: Population,
    write: Callable[[Iterable[tuple[str, pl.DataFrame]]], None],
) -> list[RowSource]:
    """Return the accepted records as catalogs, and pass the others to `write` by their table."""
    catalogs: list[RowSource] = []
    for timed in sources:
        files = {
            file.raw.name: CaseFile(file.raw, file.parsed.sha256, []) for file in timed.source.files
        }
        for accepted, set_aside in population.sift(timed.source):
            if accepted.height:
                file = files[accepted["file"][0]]
                file.rows.extend(timed.rows_of(file.file, accepted))
            write(by_disposition(set_aside))
        catalogs.append(MappedRows(list(files.values())))
    return catalogs
