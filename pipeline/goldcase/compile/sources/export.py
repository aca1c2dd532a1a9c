"""Load an export source, whose timed rows from a dashboard become the population."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from goldcase.compile.context import Context
from goldcase.compile.population.timed_source import Uses
from goldcase.compile.sources.base import LoadedSources
from goldcase.compile.sources.timed import Timed
from goldcase.core.config.base import OneOrMany, SettingError
from goldcase.core.config.case_source import DraftConfig
from goldcase.core.config.timed_source import MAPPABLE, SPAN_COLUMNS, BundlesConfig, SpanColumns
from goldcase.core.names import distinct
from goldcase.read import column_paths
from goldcase.read.files import RawFile


class ExportSource(Timed):
    kind: Literal["export"]
    unit: Literal["trace", "span"] | None = None
    strata: OneOrMany = []
    keep_columns: OneOrMany = []
    bundles: BundlesConfig | None = None
    draft: DraftConfig | None = None
    # Without that column no row would expect a bundle, and nothing would look missing.
    required: ClassVar[Sequence[str]] = ("bundles.where",)

    @model_validator(mode="after")
    def _pulled_rows_have_ids(self) -> Self:
        if self.pull and not (self.tool.task_id or "task_id" in self.columns):
            cause = "a pull fetches some rows twice, and only their ids can tell"
            raise SettingError(("pull",), cause, "Set  columns.task_id  or a  preset")
        return self

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> LoadedSources:
        strata, kept = distinct(self.strata), distinct([*self.strata, *self.keep_columns])
        uses = Uses(strata, kept, self.bundles, spans=self.spans)
        return LoadedSources(timed=[self.read(name, files, context, uses)])

    @property
    def spans(self) -> SpanColumns | None:
        """Return the columns that join its rows into traces, or None if each row is a task."""
        usual = SPAN_COLUMNS.get(self.preset or "")
        # If task_id is mapped to neither a span's id nor a trace's, each row is a task.
        has_usual_id = usual and {*usual.span_id, *usual.trace_id}.issuperset(
            self.columns.get("task_id", ())
        )
        if self.unit == "span" or not (self.unit or has_usual_id):
            return None
        mapped = {name: self.columns[name] for name in MAPPABLE if name in self.columns}
        return replace(usual or SpanColumns(), **mapped)

    def other_columns(self) -> Sequence[str]:
        return MAPPABLE if self.spans else ()

    def settings_by_column(self) -> dict[str, str]:
        named = dict.fromkeys(self.keep_columns, "keep_columns") | dict.fromkeys(
            self.strata, "strata"
        )
        if bundles := self.bundles:
            for setting, names in {
                "bundles.path": column_paths.slots(bundles.path or ""),
                "bundles.where": list(bundles.where),
                "bundles.declared": [bundles.declared.column] if bundles.declared else [],
            }.items():
                named |= {name: setting for name in names if name != "task_id"}
        return named
