"""Work out which periods of the window a source's files lack, from their names alone.

A file has rows of one day. Its name ends in how many hours after the start of that day it was
pulled, as in 2026-08-10+026h, so no other record is kept, and a copy of the folder says the same.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from goldcase.compile.population.window import TimeRange, midnight

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_STAMP = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})\+([0-9]{3,})h")


@dataclass(frozen=True)
class Period:
    stamp: str  # for the name of its file
    start: datetime
    end: datetime  # exclusive


def lacking_periods(
    window: TimeRange, zone: ZoneInfo, names: Iterable[str], late_hours: int, now: datetime
) -> Iterator[Period]:
    """Yield the part of each day that no file has, or had too early to be sure of late spans."""
    pulled: dict[str, int] = {}
    for found in filter(None, map(_STAMP.search, names)):
        pulled[found[1]] = max(int(found[2]), pulled.get(found[1], 0))
    day = window.start.astimezone(zone).date()
    while (start := midnight(day, zone)) < min(window.end, now):
        age, last_age = (now - start) // _HOUR, pulled.get(str(day))
        since = start + _HOUR * max(0, (last_age or 0) - late_hours)
        end = min(midnight(day + _DAY, zone), now)
        if since < end and (last_age is None or last_age < age):
            yield Period(f"{day}+{age:03}h", since, end)
        day += _DAY
