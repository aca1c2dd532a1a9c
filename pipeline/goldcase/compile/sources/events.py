"""Load an events source: an append-only log of what a system saw, read, cited or got wrong."""

from collections.abc import Sequence
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from goldcase.compile.context import Context
from goldcase.compile.population.events import EVENT_COLUMNS
from goldcase.compile.population.timed_source import Uses
from goldcase.compile.sources.base import LoadedSources
from goldcase.compile.sources.timed import Timed
from goldcase.core.config.base import SettingError
from goldcase.core.config.timed_source import EventRules
from goldcase.core.names import quote, suggest
from goldcase.read.files import RawFile

_SETTINGS_WITH_KINDS = {
    "attribution": ("of", "to"),
    "importance": ("useful_kinds", "correction_kinds"),
}


class EventSource(Timed, EventRules):
    kind: Literal["events"]
    claims_window: bool = False
    usual_ids: ClassVar[Sequence[str]] = ("id",)
    required: ClassVar[Sequence[str]] = ("columns.kind",)
    optional_columns: ClassVar[Sequence[str]] = ("scope", "subject", "session")

    @model_validator(mode="after")
    def _check_kinds_are_declared(self) -> Self:
        for name, keys in _SETTINGS_WITH_KINDS.items():
            table = getattr(self, name)
            for key in (key for key in keys if self.kinds and key in table.model_fields_set):
                for kind in (kind for kind in getattr(table, key) if kind not in self.kinds):
                    cause = f"{quote(kind)} is not among the source's kinds"
                    raise SettingError((name, key), cause, suggest(kind, self.kinds))
        return self

    def settings_by_column(self) -> dict[str, str]:
        return {name: f"columns.{name}" for name in EVENT_COLUMNS}

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> LoadedSources:
        uses = Uses(events=self, has_own_scope="scope" in self.columns)
        source = self.read(name, files, context, uses)
        present = {column for file in source.files for column in file.parsed.found}
        has_sessions = not present.isdisjoint(self.columns.get("session", ["session"]))
        if "scope" in present and not (uses.has_own_scope or has_sessions):
            context.warnings.append(
                f"sources.{name}: no event is attributed, since nothing says what one may reach. "
                f"Set  sources.{name}.columns.scope  to the column of the conversation, even if "
                'that is "scope"'
            )
        return LoadedSources(timed=[source])
