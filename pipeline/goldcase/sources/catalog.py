"""A catalog: one case a record."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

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

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> Yield:
        blocking = frozenset(map(fold, self.blocking_maturity))
        read = read_case_files(files, self, context)
        return Yield(catalogs=[replace(file, blocking_maturity=blocking) for file in read])
