"""What a source of timed records hands to this stage."""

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
    """What is made of a source's columns, besides the id and the time."""

    strata: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # those that reach the population, strata first
    bundles: BundlesConfig | None = None
    events: EventRules | None = None
    has_own_scope: bool = False  # rather than a column that happens to be named scope
    spans: SpanColumns | None = None  # if a task is a trace


@dataclass(frozen=True)
class TimedSource:
    name: str
    kind: str
    files: list[TimedFile]  # oldest first: by date, then path
    folder: Path  # of the cache that has their parts
    claims_window: bool
    uses: Uses
