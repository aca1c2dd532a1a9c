"""Cases that are made of the timed records which the window accepts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from goldcase.compile.cases.catalogs import Catalog, MadeCatalog
from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.compile.population.ledger import by_disposition
from goldcase.compile.population.stage import Population
from goldcase.compile.population.timed_source import TimedSource
from goldcase.read.files import RawFile


@dataclass(frozen=True)
class TimedCases:
    source: TimedSource
    rows_of: Callable[[RawFile, pl.DataFrame], list[CaseRow]]


def sift_cases(
    sources: Sequence[TimedCases], population: Population, catalogs: list[Catalog]
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Streams the records that are set aside, and adds the others to `catalogs`."""
    for found in sources:
        files = {at.raw.name: CaseFile(at.raw, at.parsed.sha256, []) for at in found.source.files}
        for accepted, set_aside in population.sift(found.source):
            if accepted.height:
                file = files[accepted["file"][0]]
                file.rows.extend(found.rows_of(file.file, accepted))
            yield from by_disposition(set_aside)
        catalogs.append(MadeCatalog(list(files.values())))
