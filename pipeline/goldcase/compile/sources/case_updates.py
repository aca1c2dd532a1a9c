"""The source kinds that say something about existing cases: overlays, judgements, approvals."""

from collections.abc import Collection, Sequence
from typing import ClassVar, Literal

from goldcase.compile.cases.batches import MappedRows
from goldcase.compile.context import Context
from goldcase.compile.sources.base import LoadedSources, Source
from goldcase.compile.sources.case_files import CaseFiles
from goldcase.compile.sources.labelling_tools.reading import read_exports
from goldcase.core.config.case_source import CaseSourceConfig
from goldcase.read.files import RawFile
from goldcase_schemas.fields import APPROVAL_FIELDS, EXCLUDE, JUDGEMENT_FIELDS


class OverlaySource(Source, CaseSourceConfig):
    kind: Literal["overlay"]
    own_fields: ClassVar[Collection[str]] = (EXCLUDE.name,)
    # Setting fields is all that it is for, so any other column is a correction that did nothing.
    expects_only_fields: ClassVar[bool] = True

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> LoadedSources:
        return LoadedSources(overlays=[CaseFiles(self, files)])


class JudgementSource(Source, CaseSourceConfig):
    kind: Literal["judgements"]
    own_fields: ClassVar[Collection[str]] = JUDGEMENT_FIELDS

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> LoadedSources:
        if self.tool.labelling_tool:
            return LoadedSources(judgements=[MappedRows(read_exports(files, self, context))])
        return LoadedSources(judgements=[CaseFiles(self, files)])


class ApprovalSource(Source, CaseSourceConfig):
    kind: Literal["approvals"]
    own_fields: ClassVar[Collection[str]] = APPROVAL_FIELDS

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> LoadedSources:
        return LoadedSources(approvals=[CaseFiles(self, files)])
