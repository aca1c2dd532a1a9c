"""An overlay: fields to set on cases that a catalog already has."""

from collections.abc import Sequence
from typing import Literal

from goldcase.config.case_source import CaseSourceConfig
from goldcase.read.files import RawFile
from goldcase.sources.base import Context, Source, Yield
from goldcase.sources.case_files import read_case_files


class Overlay(Source, CaseSourceConfig):
    kind: Literal["overlay"]

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> Yield:
        return Yield(overlays=read_case_files(files, self, context))
