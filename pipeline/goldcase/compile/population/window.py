"""Work out the build's window, and the period that each file claims to cover."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from goldcase.core.config.tables import End, Moment, WindowConfig
from goldcase.core.errors import ConfigError, InputError
from goldcase.read.files import RawFile

_SEPARATED_DATE = re.compile(
    r"(?<![0-9])([12][0-9]{3})[-_.年]([0-9]{1,2})[-_.月]([0-9]{1,2})(?![0-9])"
)
_COMPACT_DATE = re.compile(
    r"(?<![0-9])((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})(?:[0-9]{4}|[0-9]{6})?(?![0-9])"
)
_DATE_AND_HOUR = re.compile(
    r"(?<![0-9])([0-9]{4}-?[0-9]{2}-?[0-9]{2})T([0-9]{2})(?:[-:_.]?([0-9]{2}))?([-:_.0-9]*Z)?"
)
EPOCH = re.compile(r"(?<![0-9A-Za-z])(1[4-9][0-9]{8})(?:[0-9]{3}){0,3}(?![0-9A-Za-z])")


def date_in_name(file: RawFile, zone: ZoneInfo) -> date:
    """Return the date in a file's name. `zone` is the window's time zone."""
    name = file.name.rpartition("/")[2]
    dates = dates_in(name, zone)
    if len(dates) == 1:
        return max(dates | _local_dates(name, ZoneInfo(file.config.zone(zone.key)), zone))
    listed = " and ".join(map(str, sorted(dates))) or "no date"
    raise InputError(
        f'{file.name} has {listed} in its name, and exported_on = "filename" needs one date',
        f"Name it like export-2026-08-16{file.path.suffix}, or give "
        f"sources.{file.source}.exported_on a date.",
    )


def dates_in(name: str, zone: tzinfo) -> set[date]:
    """Return the dates that a name spells. `zone` is for one that is in epoch seconds."""
    dates = _dates(_SEPARATED_DATE, name) or _dates(_COMPACT_DATE, name)
    if not dates and (stamp := EPOCH.search(name)):
        return {datetime.fromtimestamp(int(stamp[1]), zone).date()}
    return dates


def _local_dates(name: str, file_zone: ZoneInfo, zone: ZoneInfo) -> set[date]:
    """Return the dates in `zone` of the times in a file's name.

    An hourly file that is named in UTC may hold rows of the window's next day.
    """
    dates = set()
    for day, hour, minute, utc in _DATE_AND_HOUR.findall(name):
        with suppress(ValueError):
            clock = time(int(hour), int(minute or 0), tzinfo=UTC if utc else file_zone)
            dates.add(datetime.combine(date.fromisoformat(day), clock).astimezone(zone).date())
    return dates


def _dates(pattern: re.Pattern[str], name: str) -> set[date]:
    dates = set()
    for parts in pattern.findall(name):
        with suppress(ValueError):
            dates.add(date(*map(int, parts)))
    return dates


@dataclass(frozen=True)
class TimeRange:
    """Covers `[start, end)`. Both are in UTC, since times in one zone compare by wall clock."""

    start: datetime
    end: datetime


@dataclass(frozen=True)
class Window:
    """Holds the period that a build covers. A workspace without exports may lack either edge."""

    zone: ZoneInfo
    start: datetime | None
    end: datetime | None
    days: int | None

    @property
    def span(self) -> TimeRange:
        if not (self.start and self.end):
            raise ConfigError(
                f"goldcase.toml: timed records need a window, and [window] has no "
                f"{'days or start' if self.end else 'end'}",
                'Set  days = 30  and  end = "latest", "today" or a date',
            )
        return TimeRange(self.start, self.end)

    def claim(self, exported_on: date | None) -> TimeRange:
        """Return the period that a file should cover: its date and the `days` days before it."""
        if exported_on is None:
            return self.span
        end = _instant(exported_on + timedelta(days=1), self.zone)
        if self.days is None:
            return TimeRange(self.span.start, end)
        return TimeRange(_instant(exported_on - timedelta(days=self.days), self.zone), end)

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


def midnight(day: date, zone: ZoneInfo) -> datetime:
    """Return a day's first instant in UTC, even where the clocks skip or repeat midnight."""
    return datetime.combine(day, time(), zone).astimezone(UTC)


def _instant(moment: Moment, zone: ZoneInfo) -> datetime:
    if not isinstance(moment, datetime):
        return midnight(moment, zone)
    if moment.tzinfo:
        return moment.astimezone(UTC)
    local = moment.replace(tzinfo=zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        cause = f"the window's edge {moment} is skipped or repeated by the clocks of {zone.key}"
        raise ConfigError(cause, f"Write it with an offset, as in {local.isoformat()}.")
    return local.astimezone(UTC)
