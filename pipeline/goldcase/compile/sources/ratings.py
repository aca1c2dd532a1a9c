"""The source kind `ratings`, in which people say how good outputs are, to calibrate a judge."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from goldcase.compile.cases.ratings import RatingsFile
from goldcase.compile.context import Context
from goldcase.compile.sources.base import LoadedSources, Source
from goldcase.core.json_values import ABSENT, dig
from goldcase.read.column_paths import no_such_column
from goldcase.read.files import RawFile, reading
from goldcase.read.formats import open_reader
from goldcase.read.reader import Record

RatingField = Literal[
    "case_id",
    "grader",
    "labeller",
    "labeller_kind",
    "value",
    "prediction",
    "prediction_sha256",
    "input_sha256",
    "rated_at",
]


class RatingsSource(Source):
    kind: Literal["ratings"]
    random: bool = False
    columns: dict[RatingField, str] = {}
    defaults: dict[Literal["grader", "labeller", "labeller_kind"], str] = {}

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> LoadedSources:
        return LoadedSources(ratings=[self._read(file, context) for file in files])

    def _read(self, file: RawFile, context: Context) -> RatingsFile:
        with reading(file) as sha256:
            reader = open_reader(file, [self.columns.get("case_id", "case_id"), "grader"])
            records = list(reader.records())
        sound = [record for record in records if not record.fault]
        for field, column in self.columns.items():
            if sound and all(dig(record.values, column) is ABSENT for record in sound):
                raise no_such_column(file, reader.column_names(), column, f"columns.{field}")
        context.warnings.extend(reader.warnings)
        mapped = list(map(self._mapped, records))
        return RatingsFile(file, sha256.result(), mapped, reader.left_out, self.random)

    def _mapped(self, record: Record) -> Record:
        found = ((field, dig(record.values, column)) for field, column in self.columns.items())
        values = record.values | {
            field: None if value is ABSENT else value for field, value in found
        }
        unset = {field: text for field, text in self.defaults.items() if not values.get(field)}
        return replace(record, values=values | unset)
