"""These classes describe a parsed source of timed records, before the window is applied."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from goldcase.core.config.timed_source import BundlesConfig, EventRules, SpanColumns
from goldcase.read.files import RawFile
from goldcase.read.timed_parts import Parsed


@dataclass(frozen=True)
class TimedFile:
    raw: RawFile
    parsed: Parsed
    exported_on: date | None


@dataclass(frozen=True)
class Uses:
    """Says how a source's columns are used, besides the id and the time."""

    strata: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # the columns for `population`, strata first
    bundles: BundlesConfig | None = None
    events: EventRules | None = None
    has_own_scope: bool = False  # `columns.scope` is set in the config
    spans: SpanColumns | None = None  # set if each task is a trace


@dataclass(frozen=True)
class TimedSource:
    name: str
    kind: str
    files: list[TimedFile]  # oldest first: by date, then path
    folder: Path  # the cache folder that holds the files' parts
    claims_window: bool
    uses: Uses
