"""The build's window, and the span of time that each file claims to cover."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from goldcase.config.tables import End, Moment, WindowConfig
from goldcase.errors import ConfigError


@dataclass(frozen=True)
class Span:
    """`[start, end)`, in UTC: two times in one zone would compare by wall clock."""

    start: datetime
    end: datetime


@dataclass(frozen=True)
class Window:
    """Without exports, either edge may be absent."""

    zone: ZoneInfo
    start: datetime | None
    end: datetime | None
    days: int | None

    @property
    def span(self) -> Span:
        if not (self.start and self.end):
            raise ConfigError(
                f"goldcase.toml: timed records need a window, and [window] has no "
                f"{'days or start' if self.end else 'end'}",
                'Set  days = 30  and  end = "latest", "today" or a date',
            )
        return Span(self.start, self.end)

    def claim(self, exported_on: date | None) -> Span:
        """What a file should cover: `days` days before its date and the date itself."""
        if exported_on is None:
            return self.span
        end = _instant(exported_on + timedelta(days=1), self.zone)
        if self.days is None:
            return Span(self.span.start, end)
        return Span(_instant(exported_on - timedelta(days=self.days), self.zone), end)

    def local(self, instant: datetime) -> str:
        return instant.astimezone(self.zone).isoformat()

    def to_json(self) -> dict[str, str | None]:
        start, end = (self.local(edge) if edge else None for edge in (self.start, self.end))
        return {"start": start, "end": end, "timezone": self.zone.key}


def resolve_window(config: WindowConfig, as_of: End | None, dates: Iterable[date]) -> Window:
    zone = ZoneInfo(config.timezone)
    edge = as_of or config.end
    if edge == "today":
        edge = datetime.now(zone).date()
    elif edge == "latest" and (edge := max(dates, default=None)) is None:
        raise ConfigError(
            'goldcase.toml: the window ends at "latest", but no export file has a date',
            'Set  exported_on = "filename"  on the source, or give window.end a date',
        )
    end = _instant(edge, zone) if isinstance(edge, date) else None
    start = _instant(config.start, zone) if config.start else None
    if end and config.days:
        start = (end.astimezone(zone) - timedelta(days=config.days)).astimezone(UTC)
    window = Window(zone, start, end, config.days)
    if start and end and start >= end:
        cause = f"the window would start at {window.local(start)} and end at {window.local(end)}"
        raise ConfigError(cause, "Put window.start before window.end and --as-of.")
    return window


def _instant(moment: Moment, zone: ZoneInfo) -> datetime:
    if not isinstance(moment, datetime):
        # Where the clocks skip or repeat midnight, this is still the day's first instant.
        return datetime.combine(moment, time(), zone).astimezone(UTC)
    if moment.tzinfo:
        return moment.astimezone(UTC)
    local = moment.replace(tzinfo=zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        cause = f"the window's edge {moment} is skipped or repeated by the clocks of {zone.key}"
        raise ConfigError(cause, f"Write it with an offset, as in {local.isoformat()}.")
    return local.astimezone(UTC)
