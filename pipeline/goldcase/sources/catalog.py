"""A catalog: one case a record."""

from collections.abc import Sequence
from typing import Literal

from goldcase.cases.rows import Terms
from goldcase.config.base import OneOrMany
from goldcase.config.case_source import CaseSourceConfig
from goldcase.names import fold
from goldcase.read.files import RawFile
from goldcase.sources.base import Context, Source, Yield
from goldcase.sources.case_files import read_case_files


class Catalog(Source, CaseSourceConfig):
    kind: Literal["catalog"]
    blocking_maturity: OneOrMany = []
    refs_are_global: bool = False
    split: Literal["dev"] | None = None

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> Yield:
        blocking = frozenset(map(fold, self.blocking_maturity))
        read = read_case_files(files, self, context)
        terms = Terms(
            blocking,
            self.refs_are_global,
            self.split == "dev",
            self.id_prefix,
            self.tool.disputes_need_note,
        )
        for row in (row for file in read for row in file.rows):
            row.terms = terms
            if self.tool.lanes and row.fields.keys().isdisjoint(["lanes", "claim_scope"]):
                row.fields["lanes"] = self.tool.lanes
        return Yield(catalogs=read)
