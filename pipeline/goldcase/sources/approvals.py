"""Approvals: an owner's word for one input of one case a record."""

from collections.abc import Collection, Sequence
from typing import ClassVar, Literal

from goldcase.config.case_source import CaseSourceConfig
from goldcase.context import Context
from goldcase.read.files import RawFile
from goldcase.sources.base import Source, Yield
from goldcase.sources.case_files import read_case_files
from goldcase_schemas.fields import APPROVAL_FIELDS


class Approvals(Source, CaseSourceConfig):
    kind: Literal["approvals"]
    own_fields: ClassVar[Collection[str]] = APPROVAL_FIELDS

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> Yield:
        return Yield(approvals=read_case_files(files, self, context))
