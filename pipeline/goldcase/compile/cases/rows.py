"""The rows that a source of cases, overlays, judgements or approvals gives to this stage."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from goldcase.read.files import RawFile


@dataclass(frozen=True)
class CatalogSettings:
    """The settings of a source that apply to all its cases."""

    blocking_maturity: frozenset[str] = frozenset()  # folded
    refs_are_global: bool = False
    is_dev: bool = False
    id_prefix: str = ""
    disputes_need_note: bool = False


@dataclass
class CaseRow:
    """One record that is mapped to case fields but not yet validated."""

    file: RawFile
    row: int
    case_id: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    empty_cells: dict[str, str] = field(default_factory=dict)  # dotted field -> kind of missing
    extra: dict[str, Any] = field(default_factory=dict)
    # It joins `extra`, but two rows that differ only in this are still the same case.
    context: dict[str, Any] = field(default_factory=dict)
    # For each field with times in it, how the file that set it reads them.
    instants: dict[str, Mapping[str, datetime]] = field(default_factory=dict)
    settings: CatalogSettings = CatalogSettings()
    overlays: list["CaseRow"] = field(default_factory=list)  # those that were applied, in order
    rejection: tuple[str, str] | None = None  # reason, detail

    @property
    def place(self) -> str:
        return f"{self.file.name}:{self.row}"


@dataclass(frozen=True)
class CaseFile:
    file: RawFile
    sha256: str
    rows: list[CaseRow]


def merged(under: Any, over: Any) -> Any:
    """Return `over` laid on `under`. Objects merge by key, and a null or blank hides nothing."""
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {
            key: merged(under[key], value) if key in under else value for key, value in over.items()
        }
    return under if over is None or over == "" else over


def nested(path: str, value: Any) -> Any:
    for key in reversed(path.split(".")):
        value = {key: value}
    return value
