"""A catalog as a source yields it. Its rows may be many, so the work is sent to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from goldcase.compile.cases.corpus import Corpus
from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.core.pools.pool import Pool
from goldcase.read.files import RawFile
from goldcase.read.reader import BATCH_RECORDS

Result = TypeVar("Result")


@dataclass(frozen=True)
class Work(Generic[Result]):
    """What to make of each batch of rows."""

    of: Callable[[list[CaseRow]], Result]
    pool: Pool = field(default_factory=Pool)
    # Of all that `of` depends on, if its results are files in the cache: their hashes, by name.
    key: str | None = None


@dataclass(frozen=True)
class Worked(Generic[Result]):
    files: list[tuple[RawFile, str]]  # each with its hash
    results: list[Result]


class Catalog(Protocol):
    def apply(self, work: Work[Result]) -> Worked[Result]: ...


@dataclass(frozen=True)
class MadeCatalog:
    """One whose rows were made of something else, such as an archive or traces."""

    files: Sequence[CaseFile]

    def apply(self, work: Work[Result]) -> Worked[Result]:
        rows = [row for file in self.files for row in file.rows]
        batches = (rows[at : at + BATCH_RECORDS] for at in range(0, len(rows), BATCH_RECORDS))
        results = list(work.pool.map(work.of, batches))
        return Worked([(file.file, file.sha256) for file in self.files], results)


@dataclass(frozen=True)
class CaseSources:
    catalogs: list[Catalog] = field(default_factory=list)
    overlays: list[CaseFile] = field(default_factory=list)
    judgements: list[CaseFile] = field(default_factory=list)
    approvals: list[CaseFile] = field(default_factory=list)
    corpora: list[Corpus] = field(default_factory=list)

    @property
    def remarks(self) -> list[CaseFile]:
        return [*self.overlays, *self.judgements, *self.approvals]
