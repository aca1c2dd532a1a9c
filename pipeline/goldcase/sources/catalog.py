"""A catalog: one case a record."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal

from goldcase.cases.rows import CaseFile, Terms
from goldcase.config.base import OneOrMany
from goldcase.config.case_source import CaseSourceConfig
from goldcase.names import LIKELY_TYPO, fold, nearest, quote
from goldcase.read.files import RawFile
from goldcase.sources.base import Context, Source, Yield
from goldcase.sources.case_files import read_case_files
from goldcase_schemas.fields import FIELDS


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
        context.warnings.extend(self._misspelt_gold(read))
        return Yield(catalogs=read)

    def _misspelt_gold(self, files: Sequence[CaseFile]) -> Iterator[str]:
        """`expected` takes any key, so a slip in one would switch its check off unseen."""
        paths = chain(FIELDS, *self.tool.columns.values(), *self.columns.values())
        known = {at.removeprefix("expected.") for at in paths if at.startswith("expected.")}
        seen = set(known)
        for row in (row for file in files for row in file.rows):
            gold = row.fields.get("expected")
            for key in sorted(gold.keys() - seen) if isinstance(gold, dict) else ():
                seen.add(key)
                if match := nearest(key, sorted(known), LIKELY_TYPO):
                    yield (
                        f"{row.place}: no lane reads {quote(key)} in expected. "
                        f"Did you mean {quote(match)}?"
                    )
