"""Parse each way of writing a time into a wall clock and an offset.

Every parser takes a frame with `text`, and adds `wall` (null where the text is not of its kind) and
`offset` (seconds east of UTC, or null for a local time).
"""

import re
from typing import Literal

import polars as pl

DateOrder = Literal["day_first", "month_first"]

WALL = pl.Datetime("us")
NO_OFFSET = pl.lit(None, pl.Int64)

_TEXT = pl.col("text")
_EPOCH = "1970-01-01T00:00:00"
_ENDINGS_SAMPLED = 500
_SERIAL_1970 = 25_569
_MONTHS = "january february march april may june july august september october november december"
_NUMERALS = "一 二 三 四 五 六 七 八 九 十 十一 十二"
_MONTH_NUMBERS = {
    spelling: number
    for number, (name, numeral) in enumerate(
        zip(_MONTHS.split(), _NUMERALS.split(), strict=True), 1
    )
    for spelling in (name, name[:3], str(number), f"{number:02}", f"{number}月", f"{numeral}月")
} | {"sept": 9}

_HALF_DAY = "上午|下午|凌晨|早上|早晨|中午|傍晚|晚上"
_CHINESE_WEEKDAY = "(?:星期|周|週)[一二三四五六日天]"
_CLOCK = (
    rf"(?: ?\(?{_CHINESE_WEEKDAY}\)?)?"
    rf"(?:(?:t|_|,? at |,? @ |,? ?)(?P<half_before>{_HALF_DAY})? ?"
    r"(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    r"(?::?(?P<second>[0-9]{2})秒?(?:[.,](?P<fraction>[0-9]+))?)?"
    rf" ?(?P<half_after>[ap]\.?m\.?|{_HALF_DAY})?)?"
)
_ZONE = (
    r" ?(?P<utc>z|utc|gmt)? ?"
    r"(?:(?P<sign>[-+])(?P<east>[0-9]{1,2}):?(?P<east_minutes>[0-9]{2})?"
    r"(?: ?(?:[a-z]{2,5}|\[[^\]]+\]|\([^)]+\)))?)?"
)
_WEEKDAY = rf"(?:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|{_CHINESE_WEEKDAY}),? )?"
_YEAR, _DAY = r"(?P<year>[0-9]{4})", r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>[0-9]{1,2})"
_MONTH_NAME = r"(?P<month>[a-z]{3,9}|[0-9一二三四五六七八九十]{1,2}月)\.?"
_END_OF_DATE = r"(?-u:\b)"

_PLAIN_DATES = (
    rf"{_YEAR} ?[-/.年] ?{_MONTH} ?[-/.月] ?{_DAY}(?: ?[日号]|t|_|{_END_OF_DATE})",
    rf"{_WEEKDAY}{_MONTH_NAME} {_DAY},? {_YEAR}{_END_OF_DATE}",
    rf"{_WEEKDAY}{_DAY}(?:[-/ ]| of ){_MONTH_NAME},?[-/ ]{_YEAR}{_END_OF_DATE}",
)
_ORDERED_DATES: dict[DateOrder, str] = {
    "day_first": rf"{_DAY}[-/.]{_MONTH}[-/.]{_YEAR}{_END_OF_DATE}",
    "month_first": rf"{_MONTH}[-/.]{_DAY}[-/.]{_YEAR}{_END_OF_DATE}",
}
_REWRITES = {
    r"([0-9])[时点]半": "$1:30",
    r"([0-9])[时点] ?([0-9])(?:分|$)": "$1:0$2",
    r"([0-9])[时点] ?([0-9]{2})分?": "$1:$2",
    r"([0-9])(?:时|点[整钟]?)$": "$1:00",
    r"(:[0-9]{2})([0-9])秒": "${1}0$2",
    r"( [0-9]{1,2}) ?([ap]\.?m\b|[上下]午$)": "$1:00 $2",
    r"( [0-9:.]+(?: ?[ap]m)?) \(((?:gmt|utc)[-+:0-9]*)\)$": "$1 $2",
    r"^([0-9]{2}/[a-z]{3}/[0-9]{4}):": "$1 ",  # a web server's log
    # As `date` and C print it: Sun Aug 16 09:30:00 UTC 2026.
    r"^([a-z ]+ [0-9]{1,2}) ([0-9]+:[0-9:.]+(?: \S+)?) ([0-9]{4})$": "$1 $3 $2",
}
YEAR_LAST = r"^[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}"


def whole_seconds(times: pl.DataFrame) -> pl.DataFrame:
    """Parse RFC 3339 times without a fraction, three times as fast as `rfc3339` does."""
    endings = times["text"].str.slice(len(_EPOCH))
    known = endings.head(_ENDINGS_SAMPLED).unique()
    known = known.filter(known.str.contains("^(?:Z|[-+][0-9:]{2,5})$"))
    shifts = (_EPOCH + known).str.to_datetime("%+", time_unit="us", strict=False).cast(pl.Int64)
    shift = endings.replace_strict(known, shifts, default=None, return_dtype=pl.Int64)
    clock = _TEXT.str.head(len(_EPOCH)).str.to_datetime(
        "%Y-%m-%dT%H:%M:%S", time_unit="us", strict=False, cache=False
    )
    wall = pl.when(_has_full_year()).then(clock.cast(pl.Int64) + shift).cast(WALL)
    return times.with_columns(wall=wall, offset=pl.lit(0, pl.Int64))


def rfc3339(times: pl.DataFrame) -> pl.DataFrame:
    instant = _TEXT.str.to_datetime("%+", time_unit="us", strict=False, cache=False)
    wall = pl.when(_has_full_year()).then(instant.dt.replace_time_zone(None))
    return times.with_columns(wall=wall, offset=pl.lit(0, pl.Int64))


def local_iso(times: pl.DataFrame) -> pl.DataFrame:
    spaced = _TEXT.str.replace("T", " ", literal=True)
    wall = spaced.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False, cache=False)
    return times.with_columns(wall=pl.when(_has_full_year()).then(wall), offset=NO_OFFSET)


def _has_full_year() -> pl.Expr:
    # The parser would take "26-08-10" for a date in the year 26.
    return _TEXT.str.contains("^[0-9]{4}-")


def epoch(times: pl.DataFrame) -> pl.DataFrame:
    """Parse Unix times in seconds to nanoseconds, whose first 16 digits are always microseconds."""
    is_epoch = _TEXT.str.contains(r"^[1-9][0-9]{9}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?$")
    digits = _TEXT.str.replace(".", "", literal=True).str.pad_end(16, "0").str.slice(0, 16)
    wall = pl.when(is_epoch).then(digits.cast(pl.Int64, strict=False)).cast(WALL)
    return times.with_columns(wall=wall, offset=pl.lit(0, pl.Int64))


def serial(times: pl.DataFrame) -> pl.DataFrame:
    """Parse a spreadsheet's count of days, for the years 1982 to 2064.

    Its fraction is seldom exact, so it is rounded to the second, or with nine digits or more to
    the millisecond.
    """
    is_serial = _TEXT.str.contains(r"^[3-5][0-9]{4}(?:[.,][0-9]+)?$")
    days = _TEXT.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False) - _SERIAL_1970
    step = pl.when(_TEXT.str.len_chars() < len("46244.123456789")).then(10**6).otherwise(10**3)
    micro = (days * 86_400e6 / step).round().cast(pl.Int64, strict=False) * step
    return times.with_columns(wall=pl.when(is_serial).then(micro).cast(WALL), offset=NO_OFFSET)


def written(times: pl.DataFrame, date: str) -> pl.DataFrame:
    """Parse a date that matches the pattern `date`, followed by an optional clock and zone."""
    parts = times.select(_TEXT.str.extract_groups(f"^{date}{_CLOCK}{_ZONE}$")).unnest("text")
    half = pl.coalesce("half_before", "half_after")
    hour = _number("hour")
    is_noon = (half == "中午") & ~hour.is_between(10, 11)
    afternoon = (half.str.contains("p|下|晚") | is_noon).cast(pl.Int64)
    # 下午15:05 says the same thing twice. 晚上12点 may belong to either of two days.
    is_plain = half.is_null() | ((hour > 12) & (afternoon == 1))
    is_clear = (hour <= 12) & ~((half == "晚上") & ~hour.is_between(5, 11))
    hour = pl.when(is_plain).then(hour).when(is_clear).then(hour % 12 + 12 * afternoon)
    month = pl.col("month").replace_strict(_MONTH_NUMBERS, default=None, return_dtype=pl.Int64)
    micro = pl.col("fraction").fill_null("").str.pad_end(6, "0").str.slice(0, 6)
    spelt = pl.format(
        "{}-{}-{} {}:{}:{}.{}",
        "year",
        month,
        "day",
        hour,
        _number("minute"),
        _number("second"),
        micro,
    )
    wall = spelt.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False)
    east = _number("east") * 3600 + _number("east_minutes") * 60
    sign = pl.col("sign").replace_strict({"+": 1, "-": -1}, default=None, return_dtype=pl.Int64)
    possible = (east <= 18 * 3600) & (_number("east_minutes") < 60)
    # Without a clock, the "-12" of 2026-08-10-12 is more likely an hour than an offset.
    possible &= pl.col("hour").is_not_null() | sign.is_null()
    offset = pl.coalesce(sign * east, pl.when(pl.col("utc").is_not_null()).then(0))
    return times.with_columns(parts.select(wall=pl.when(possible).then(wall), offset=offset))


def _number(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64).fill_null(0)


def date_patterns(order: DateOrder | None) -> list[str]:
    return [*_PLAIN_DATES, *([_ORDERED_DATES[order]] if order else [])]


def tidied(text: pl.Expr) -> pl.Expr:
    """Return `text` as `written` expects it: lower case, half width, compact dates expanded."""
    text = text.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    text = text.str.strip_chars(" \"'")
    for spelling, usual in _REWRITES.items():
        text = text.str.replace(spelling, usual)
    compact = r"^([12][0-9]{3})([0-9]{2})([0-9]{2})"
    return (
        text.str.replace(rf"{compact}(?:\.0)?$", "$1-$2-$3")
        .str.replace(rf"{compact}t?([0-9]{{2}})([0-9]{{2}})$", "$1-$2-$3 $4:$5")
        .str.replace(
            rf"{compact}t?([0-9]{{2}})([0-9]{{2}})([0-9]{{2}})([-+.z].*)?$", "$1-$2-$3 $4:$5:$6$7"
        )
    )


def by_format(times: pl.DataFrame, time_format: str) -> pl.DataFrame:
    text, spec = _TEXT.str.strip_chars(), time_format.replace(".%f", "%.f").replace("%z", "%#z")
    if "%H" in spec and "%M" not in spec:  # polars refuses an hour without its minute
        text, spec = text + " 00", spec + " %M"
    parsed = times.select(text.str.to_datetime(spec, time_unit="us", strict=False)).to_series()
    is_instant = parsed.dtype != WALL or "%s" in spec
    wall = parsed.dt.replace_time_zone(None)
    return times.with_columns(
        wall=pl.when(wall.dt.year().is_between(1000, 9999)).then(wall),
        offset=pl.lit(0 if is_instant else None, pl.Int64),
    )


def names_a_day(time_format: str) -> bool:
    """Return whether a format has a whole date, since polars would invent the missing parts."""
    codes = set(re.findall(r"%[-_0]?(.)", time_format))
    has_day = "j" in codes or bool(codes & set("mbBh") and codes & set("de"))
    return bool(codes & set("s+FDcvx")) or bool(has_day and codes & set("Yy"))
