"""What every labelling tool's export comes down to: who answered which questions of which task."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from goldcase.compile.cases.values import from_cell
from goldcase.core.cells import missing_kind
from goldcase.core.json_values import dig
from goldcase.read.column_paths import routes

UNANSWERED = "nobody has answered this task"


@dataclass(frozen=True)
class Annotation:
    """One person's answers to one task, or a task that nobody has answered."""

    row: int  # of the task
    cells: dict[str, Any] = field(default_factory=dict)  # all that `columns` can name
    unsubmitted: str | None = None  # why it is no judgement
    fault: str | None = None

    def value(self, names: Iterable[str]) -> Any:
        """Return the first value that one of these columns or dotted paths has, or else None."""
        places = (place for name in names for place in routes(name, self.cells))
        values = (dig(self.cells[key], inner) for key, inner in places)
        return next((value for value in values if not is_blank(value)), None)


@dataclass
class ToolExport:
    annotations: list[Annotation] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)  # the columns that surely hold answers
    possible_questions: list[str] = field(default_factory=list)  # or else the task's own data
    warnings: list[str] = field(default_factory=list)

    @property
    def submitted(self) -> list[Annotation]:
        return [one for one in self.annotations if not (one.unsubmitted or one.fault)]


def is_blank(value: Any) -> bool:
    return missing_kind("", value) in ("absent", "null", "blank")


def unpacked(cell: Any) -> Any:
    """Return the list or the object that a cell holds as text, or else the cell."""
    return from_cell("expected", cell)


def items_of(cell: Any, name: str, kind: type = object) -> list[Any]:
    """Return the items of a list, which may be blank. Raises ValueError with the cause."""
    items = [] if is_blank(cell) else unpacked(cell)
    if not (isinstance(items, list) and all(isinstance(item, kind) for item in items)):
        raise ValueError(f"its {name} is not a JSON list{' of objects' if kind is dict else ''}")
    return items
