"""An export: timed rows from a dashboard, which become the population."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from goldcase.config.base import OneOrMany
from goldcase.config.bundles import BundlesConfig
from goldcase.config.case_source import FieldMapping
from goldcase.context import Context
from goldcase.names import distinct
from goldcase.population.timed_source import Uses
from goldcase.read import templates
from goldcase.read.files import RawFile
from goldcase.sources.base import Yield
from goldcase.sources.timed import Timed


class Export(Timed):
    kind: Literal["export"]
    strata: OneOrMany = []
    keep_columns: OneOrMany = []
    bundles: BundlesConfig | None = None
    draft: FieldMapping | None = None
    # Without that column no row would expect a bundle, and nothing would look missing.
    required: ClassVar[Sequence[str]] = ("bundles.where",)

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> Yield:
        strata, kept = distinct(self.strata), distinct([*self.strata, *self.keep_columns])
        return Yield(timed=[self.read(name, files, context, Uses(strata, kept, self.bundles))])

    def settings_by_column(self) -> dict[str, str]:
        named = dict.fromkeys(self.keep_columns, "keep_columns") | dict.fromkeys(
            self.strata, "strata"
        )
        if bundles := self.bundles:
            for setting, names in {
                "bundles.path": templates.slots(bundles.path or ""),
                "bundles.where": list(bundles.where),
                "bundles.declared": [bundles.declared.column] if bundles.declared else [],
            }.items():
                named |= {name: setting for name in names if name != "task_id"}
        return named
