"""Tell which files have one layout, so that one source can read them all."""

from dataclasses import dataclass, field, replace
from typing import Any

from goldcase.authoring.add.file_survey import FileSurvey, are_alike
from goldcase.authoring.add.options import AddOptions
from goldcase.authoring.add.source_table import SourceTable
from goldcase.authoring.naming import slug
from goldcase.compile.cases.mapping import HASH, ROW
from goldcase.compile.sources.base import Source
from goldcase.core.config.timed_source import SPAN_COLUMNS


@dataclass(frozen=True)
class Layout:
    """What `add` would guess about a file if it asked nothing."""

    settings: dict[str, Any]  # without the path and a case's made-up id
    form: str
    columns: list[str]
    is_numbered: bool  # its cases have neither ids nor inputs that tell them apart
    task_ids: frozenset[str]  # of an export's first rows

    @classmethod
    def of(cls, survey: FileSurvey, request: AddOptions, kind: str) -> "Layout":
        unasked = replace(request, ask=lambda question, options: 0)
        table = SourceTable.of(survey, unasked, "", kind, "").table
        columns = dict(table.get("columns", {}))
        made_up = columns.pop("case_id") if columns.get("case_id") in (HASH, ROW) else None
        id_column = columns.get("task_id") if kind == "export" else None
        ids = survey.values(id_column) if isinstance(id_column, str) else []
        settings = table | {"columns": columns}
        form, is_numbered = survey.reader.FORMAT, made_up == ROW
        return cls(settings, form, survey.own_columns, is_numbered, frozenset(ids))

    def can_join(self, other: "Layout") -> bool:
        """Return whether one source can read both files, and keep their records apart."""
        kind = self.settings["kind"]
        # The order of overlays matters, except among the files of one published set.
        is_joinable = kind in ("catalog", "export") or "preset" in self.settings
        return (
            is_joinable
            and (self.settings, self.form) == (other.settings, other.form)
            and are_alike(self.columns, other.columns)
            and self.task_ids.isdisjoint(other.task_ids)
        )


@dataclass
class NewSource:
    """A source that this command made, and that more of its files may join."""

    layouts: list[Layout]  # the distinct ones of its files
    names: list[str]  # that each of its files would have given it
    folder: str  # the name of the first file's
    # Rewriting goldcase.toml for each of thousands of files would take minutes.
    unwritten_paths: list[str] = field(default_factory=list)

    def shared_name(self) -> str:
        """Return the words that all its files' names have, or else the name of their folder."""
        first, *others = (name.split("_") for name in self.names)
        shared = [word for word in first if all(word in words for words in others)]
        return "_".join(shared) or slug(self.folder) or self.names[0]


def reads_such_spans(source: Source, survey: FileSurvey) -> bool:
    """Return whether a source reads saved spans of the same tool, from the same list."""
    preset = survey.settings.get("preset")
    return (
        source.kind == "export"
        and preset in SPAN_COLUMNS
        and not getattr(source, "pull", None)
        and (source.preset, source.records) == (preset, survey.settings.get("records"))
    )
