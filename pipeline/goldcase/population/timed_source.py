"""What a source of timed records hands to this stage."""

from dataclasses import dataclass, field
from datetime import date

from goldcase.config.bundles import BundlesConfig
from goldcase.config.events import EventRules
from goldcase.read.timed import Parsed


@dataclass(frozen=True)
class TimedFile:
    parsed: Parsed
    exported_on: date | None


@dataclass(frozen=True)
class TimedSource:
    name: str
    kind: str
    files: list[TimedFile]  # oldest first: by date, then path
    claims_window: bool
    strata: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # those that reach the population, strata first
    bundles: BundlesConfig | None = None
    events: EventRules | None = None
