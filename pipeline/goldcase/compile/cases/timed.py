"""Make cases of the timed records that the window accepts, such as a retriever's turns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from goldcase.compile.cases.batches import MappedRows, RowSource
from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.compile.cases.stage import CaseSources
from goldcase.compile.context import Context
from goldcase.compile.population.ledger import by_disposition
from goldcase.compile.population.stage import Population
from goldcase.compile.population.timed_source import TimedSource
from goldcase.read.files import RawFile


@dataclass(frozen=True)
class TimedCases:
    source: TimedSource
    rows_of: Callable[[RawFile, pl.DataFrame], list[CaseRow]]
    id_prefix: str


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
        for accepted, set_aside in population.sift(timed.source, kept):
            if accepted.height:
                file = files[accepted["file"][0]]
                file.rows.extend(timed.rows_of(file.file, accepted))
            write(by_disposition(set_aside))
        catalogs.append(MappedRows(list(files.values())))
    return catalogs


def _named_cases(about: CaseSources, context: Context) -> set[str]:
    quiet = replace(context, warnings=[])  # these files are read again, and warned of then
    sources = (*about.overlays, *about.judgements, *about.approvals)
    return {row.case_id for source in sources for file in source.read(quiet) for row in file.rows}
