"""An overlay: fields to set on cases that a catalog already has."""

from collections.abc import Collection, Sequence
from typing import ClassVar, Literal

from goldcase.config.case_source import CaseSourceConfig
from goldcase.context import Context
from goldcase.read.files import RawFile
from goldcase.sources.base import Source, Yield
from goldcase.sources.case_files import read_case_files
from goldcase_schemas.fields import EXCLUDE


class Overlay(Source, CaseSourceConfig):
    kind: Literal["overlay"]
    own_fields: ClassVar[Collection[str]] = (EXCLUDE.name,)
    # Setting fields is all that it is for, so any other column is a correction that did nothing.
    expects_only_fields: ClassVar[bool] = True

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> Yield:
        return Yield(overlays=read_case_files(files, self, context))
