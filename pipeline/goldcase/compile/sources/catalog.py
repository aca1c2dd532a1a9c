"""The source kind `catalog`, which has one case in each record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from goldcase.compile.cases.batches import LazyFrames, Work
from goldcase.compile.cases.rows import CaseFile, CaseRow, CatalogSettings
from goldcase.compile.context import Context
from goldcase.compile.sources.base import LoadedSources, Source, default_lanes
from goldcase.compile.sources.case_batches import Result
from goldcase.compile.sources.case_files import CaseFiles
from goldcase.core.config.base import OneOrMany
from goldcase.core.config.case_source import CaseSourceConfig
from goldcase.core.names import fold
from goldcase.read.files import RawFile


class CatalogSource(Source, CaseSourceConfig):
    kind: Literal["catalog"]
    blocking_maturity: OneOrMany = []
    refs_are_global: bool = False
    split: Literal["dev"] | None = None

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> LoadedSources:
        return LoadedSources(catalogs=[_CatalogFiles(self, files)])

    def usual_lanes(self) -> Sequence[str]:
        return default_lanes(self) or self.tool.lanes


@dataclass(frozen=True)
class _CatalogFiles:
    """A catalog's files, whose rows get the source's settings and its preset's lanes."""

    config: CatalogSource
    files: Sequence[RawFile]

    def read(self, context: Context) -> list[CaseFile]:
        files = CaseFiles(self.config, self.files).read(context)
        return [replace(file, rows=_with_settings(self.config, list, file.rows)) for file in files]

    def frames(self, work: Work, context: Context) -> tuple[list[CaseFile], list[LazyFrames]]:
        work = replace(work, function=partial(_with_settings, self.config, work.function))
        return CaseFiles(self.config, self.files).frames(work, context)


def _with_settings(
    config: CatalogSource, work: Callable[[list[CaseRow]], Result], rows: list[CaseRow]
) -> Result:
    settings = CatalogSettings(
        frozenset(map(fold, config.blocking_maturity)),
        config.refs_are_global,
        config.split == "dev",
        config.id_prefix,
        config.tool.disputes_need_note,
    )
    for row in rows:
        row.settings = settings
        if config.tool.lanes and row.fields.keys().isdisjoint(["lanes", "claim_scope"]):
            row.fields["lanes"] = config.tool.lanes
    return work(rows)
