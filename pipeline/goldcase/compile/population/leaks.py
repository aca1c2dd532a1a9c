"""Find likely causes of leaks, which are rows outside the period that their file claims."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from math import ceil
from zoneinfo import ZoneInfo

from goldcase.compile.population.timed_source import TimedFile
from goldcase.compile.population.window import TimeRange, Window
from goldcase.core.names import counted, quote
from goldcase.read.times.extents import Extent

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_MAX_OFFSET_EAST, _MAX_OFFSET_WEST = 14 * _HOUR, 12 * _HOUR


def causes(
    file: TimedFile, leaks: Extent | None, claim: TimeRange, window: Window
) -> Iterator[tuple[str, str]]:
    """Yield the name and an explanation of each likely cause of a file's leaks."""
    parsed = file.parsed
    if not (leaks and parsed.times):
        return
    first, last = leaks.first, leaks.last
    rows = "the leaked row is" if leaks.count == 1 else f"all {leaks.count:,} leaked rows are"
    likely = [
        *_boundary_causes(file, first, last, claim, window, rows),
        *(
            (
                "other_column",
                f"every row's {quote(name)} is inside what the file claims, so the export seems to "
                f"be filtered on that column. Filter on {quote(parsed.time_column)}, or "
                + _lower_first(file.raw.setting("columns.created_at", quote(name))),
            )
            for name, other in parsed.other_times.items()
            # A column with one value throughout is the time of the export, not its filter.
            if other.count >= parsed.times.count
            and claim.start <= other.first < other.last < claim.end
        ),
    ]
    yield from likely
    is_one_sided = last < claim.start or first >= claim.end
    if likely or not is_one_sided:
        return
    if leaks.count < parsed.times.count:
        yield _date_filter_cause(leaks, claim, window, rows)
    else:
        days = " to ".join(dict.fromkeys(window.local(time)[:10] for time in (first, last)))
        yield (
            "other_period",
            f"no row is inside what the file claims: its times are from {days}. If that period is "
            "meant, change window.end and window.days, or the source's exported_on",
        )


def _date_filter_cause(
    leaks: Extent, claim: TimeRange, window: Window, rows: str
) -> tuple[str, str]:
    if leaks.last < claim.start:
        days = counted(ceil((claim.start - leaks.first) / _DAY), "day")
        return (
            "early_start",
            f"{rows} before the start, {window.local(claim.start)[:10]}: the export reaches {days} "
            f"too far back, to {window.local(leaks.first)[:10]}. Correct the start of its date "
            "filter, or start the window earlier",
        )
    days = counted((leaks.last - claim.end) // _DAY + 1, "day")
    return (
        "late_end",
        f"{rows} after the end: the export runs {days} too far, to "
        f"{window.local(leaks.last)[:10]}. Correct the end of its date filter, or the date in "
        "window.end or the source's exported_on",
    )


def _boundary_causes(
    file: TimedFile, first: datetime, last: datetime, claim: TimeRange, window: Window, rows: str
) -> Iterator[tuple[str, str]]:
    is_late = first >= claim.end
    if not is_late and last >= claim.start:
        return
    edge, reach = (claim.end, last - claim.end) if is_late else (claim.start, claim.start - first)
    window_offset, file_offset = (
        _offset(edge, zone) for zone in (window.zone, ZoneInfo(file.parsed.zone))
    )
    known = max(abs(window_offset), abs(window_offset - file_offset))
    hours = known if reach <= known else ceil(reach / _HOUR) * _HOUR
    near = f"within {hours / _HOUR:g} {'hour' if hours == _HOUR else 'hours'} "
    near += "after the end" if is_late else "before the start"
    zones = (
        f"the export may have been cut by days of another time zone than {window.zone.key}, or its "
        f"times may not be in {file.parsed.zone}. Check window.timezone and "
        f"sources.{file.raw.source}.timezone"
    )
    if is_late and reach < _DAY and not timedelta(0) < reach <= known:
        where = "on the day after the last" if reach else "exactly at the end"
        yield (
            "inclusive_end",
            f"{rows} {where}, {window.local(edge)[:10]}, as when an export's last day is "
            "inclusive. The window's end is exclusive: export a day less, or end the window a "
            "day later",
        )
    if timedelta(0) < reach <= max(known, _MAX_OFFSET_WEST if is_late else _MAX_OFFSET_EAST):
        yield "zone_offset", f"{rows} {near}, which is one zone offset: {zones}"


def _offset(instant: datetime, zone: ZoneInfo) -> timedelta:
    return instant.astimezone(zone).utcoffset() or timedelta(0)


def _lower_first(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]
