"""The source kind `catalog`, which has one case in each record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Literal

from pydantic import field_validator

from goldcase.compile.cases.batches import LazyFrames, Work
from goldcase.compile.cases.mapping import id_prefix_of
from goldcase.compile.cases.rows import CaseFile, CaseRow, CatalogSettings
from goldcase.compile.context import Context
from goldcase.compile.sources.base import LoadedSources, Source, default_lanes
from goldcase.compile.sources.case_batches import Result
from goldcase.compile.sources.case_files import CaseFiles
from goldcase.core.cells import missing_kind
from goldcase.core.config.base import OneOrMany, SettingError
from goldcase.core.config.case_source import CaseSourceConfig
from goldcase.core.json_values import dig
from goldcase.core.names import fold
from goldcase.read.files import RawFile
from goldcase_schemas.fields import is_field


class CatalogSource(Source, CaseSourceConfig):
    kind: Literal["catalog"]
    blocking_maturity: OneOrMany = []
    lanes_by_field: dict[str, OneOrMany] = {}
    refs_are_global: bool = False
    split: Literal["dev"] | None = None

    @field_validator("lanes_by_field")
    @classmethod
    def _case_fields(cls, lanes: dict[str, list[str]]) -> dict[str, list[str]]:
        for name in (name for name in lanes if not is_field(name)):
            raise SettingError(
                (name,), "not a case field", 'Put a dotted name in quotes, as in "expected.answer".'
            )
        return lanes

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> LoadedSources:
        return LoadedSources(catalogs=[_CatalogFiles(self, files)])

    def usual_lanes(self) -> Sequence[str]:
        by_field = (self.lanes_by_field or self.tool.lanes_by_field).values()
        return list(dict.fromkeys(chain(default_lanes(self) or self.tool.lanes, *by_field)))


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
        frozenset(map(fold, [*config.blocking_maturity, *config.tool.blocking_maturity])),
        config.refs_are_global,
        config.split == "dev",
        id_prefix_of(rows[0].file, config) if rows else "",
        config.tool.disputes_need_note,
    )
    for row in rows:
        row.settings = settings
        if row.fields.keys().isdisjoint(["lanes", "claim_scope"]) and (
            lanes := _lanes_of(row, config)
        ):
            row.fields["lanes"] = lanes
    return work(rows)


def _lanes_of(row: CaseRow, config: CatalogSource) -> list[str]:
    """Return the lanes of the first field that the row has a value for, or else a column for."""
    own = config.lanes_by_field
    filled = (
        lanes
        for path, lanes in (own or config.tool.lanes_by_field).items()
        if not missing_kind(path, dig(row.fields, path))
    )
    blank = (lanes for path, lanes in own.items() if path in row.empty_cells)
    return next(chain(filled, blank), config.tool.lanes)
