"""Parse a column of text as instants, without guessing and without regard to the window."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import polars as pl

from goldcase.core.errors import InputError
from goldcase.core.names import quote
from goldcase.read.files import RawFile
from goldcase.read.times import spellings
from goldcase.read.times.formats import format_advice
from goldcase.read.times.spellings import DateOrder
from goldcase_schemas.vocabulary import PLACEHOLDERS

_TEXT, _WALL = pl.col("text"), pl.col("wall")
_NO_TIME = [*PLACEHOLDERS, "", *r"null none nil nan nat na undefined \n #n/a".split()]
_MIN_ROWS_TO_SAMPLE = 1_000
_YEAR_1, _YEAR_2, _YEAR_1000, _YEAR_9999 = (pl.datetime(year, 1, 1) for year in (1, 2, 1000, 9999))
_ZERO = r"^-?0[-0:. t/z]*$"
_SPREADSHEET_NUMBER = r"^[0-9](?:\.[0-9]+)?e\+[0-9]+$"
_RESULT = pl.Schema(
    {
        "place": pl.UInt32(),
        "instant": pl.Datetime("us", "UTC"),
        "second_reading": pl.Datetime("us", "UTC"),
        "reason": pl.String(),
        "detail": pl.String(),
    }
)

TimeParser = Callable[[pl.DataFrame], pl.DataFrame]
Evidence = dict[DateOrder | Literal["either"], tuple[int, str]]


@dataclass(frozen=True)
class Times:
    """Holds parsed times, and the evidence for their day-month order.

    Each row has an `instant`, with a `second_reading` in an hour that repeats, or else a `reason`
    and a `detail`.
    """

    frame: pl.DataFrame
    evidence: Evidence = field(default_factory=dict)  # the first row and value of each kind


def read_times(
    times: pl.DataFrame, zone: str, order: DateOrder = "day_first", time_format: str | None = None
) -> Times:
    """Parse a frame of `row` and `text` as times.

    The result is valid only if `settle_order` then agrees with `order`.
    """
    times = times.with_row_index("place")
    formatted: list[pl.DataFrame] = []
    epochs: list[TimeParser] = [spellings.epoch]
    if time_format:
        # The format comes first, but the source's other files may still use standard forms.
        formatted, times = _try_parsers(
            times, [partial(spellings.by_format, time_format=time_format)]
        )
        if not re.sub("%.", "", time_format):  # a bad 2026133108 is no epoch
            epochs = []
    common: list[TimeParser] = [spellings.rfc3339, spellings.local_iso, *epochs]
    # A failed parse costs as much as a good one, so begin with what the first rows use.
    likely = (spellings.whole_seconds, *common) if times.height >= _MIN_ROWS_TO_SAMPLE else ()
    usual = next(([parser] for parser in likely if parser(times.head(20))["wall"].count() > 10), [])
    parsed, unread = _try_parsers(times, dict.fromkeys([*usual, *common]))
    parsed += formatted
    if unread.is_empty():
        return Times(_instants(parsed, unread, zone))
    unread = unread.with_columns(typed=_TEXT, text=spellings.tidied(_TEXT))
    patterns = spellings.date_patterns(None if time_format else order)
    rare: list[TimeParser] = [partial(spellings.written, date=date) for date in patterns]
    evidence = {} if time_format else _order_evidence(unread)
    more, unread = _try_parsers(unread, rare + (epochs and [*epochs, spellings.serial]))
    return Times(_instants(parsed + more, unread.with_columns(text="typed"), zone), evidence)


def is_no_time(text: str) -> bool:
    word = text.strip().lower()
    return word in _NO_TIME or bool(re.match(_ZERO, word))


def settle_order(file: RawFile, evidence: Iterable[Evidence]) -> DateOrder:
    """Return the day-month order that a file's values prove, or raise InputError if unclear."""
    seen: Evidence = {}
    for block in evidence:
        seen = block | seen
    examples = {kind: f"{quote(value)} (row {row})" for kind, (row, value) in seen.items()}
    if "day_first" in seen and "month_first" in seen:
        cause = f"{examples['day_first']} puts the day first, {examples['month_first']} the month"
        fix = format_advice(file, [value for _, value in seen.values()])
        raise InputError(f"{file.name} mixes two date orders: {cause}", fix)
    if list(seen) == ["either"]:
        cause = f"{examples['either']} may be day first or month first, and no other row says which"
        raise InputError(f"{file.name}: {cause}", format_advice(file, [seen["either"][1]]))
    return "month_first" if "month_first" in seen else "day_first"


def _try_parsers(
    times: pl.DataFrame, attempts: Iterable[TimeParser]
) -> tuple[list[pl.DataFrame], pl.DataFrame]:
    """Try each parser on what the earlier ones left. Return the parsed rows and the rest."""
    parsed = []
    for attempt in attempts:
        tried = attempt(times)
        parsed.append(tried.select("place", "wall", "offset").drop_nulls("wall"))
        times = times.filter(tried["wall"].is_null())
        if times.is_empty():
            break
    return parsed, times


def _order_evidence(times: pl.DataFrame) -> Evidence:
    dated = times.filter(_TEXT.str.contains(spellings.YEAR_LAST))
    if dated.is_empty():
        return {}
    day, month = (
        spellings.written(dated, spellings.date_patterns(order)[-1])["wall"]
        for order in ("day_first", "month_first")
    )
    kinds: dict[DateOrder | Literal["either"], pl.Series] = {
        "day_first": day.is_not_null() & month.is_null(),
        "month_first": month.is_not_null() & day.is_null(),
        "either": (day != month).fill_null(False),
    }
    return {
        kind: dated.filter(mask).select("row", "typed").row(0)
        for kind, mask in kinds.items()
        if mask.any()
    }


def _instants(parsed: list[pl.DataFrame], unread: pl.DataFrame, zone: str) -> pl.DataFrame:
    pieces = [
        piece
        for times in parsed
        if times.height
        for piece in _split_off_unusable(_apply_zone(times, zone))
    ]
    if unread.height:
        pieces.append(unread.select("place", *_unparsed_reason()))
    frame = pl.concat([pl.DataFrame(schema=_RESULT), *pieces], how="diagonal")
    return (frame.sort("place") if len(pieces) > 1 else frame).drop("place")


def _apply_zone(times: pl.DataFrame, zone: str) -> pl.DataFrame:
    """Apply each time's own offset, or else the zone."""
    by_offset = (_WALL - pl.duration(seconds="offset")).dt.replace_time_zone("UTC")
    if not times["offset"].has_nulls():
        return times.with_columns(instant=by_offset)
    local = pl.when(pl.col("offset").is_null()).then(_WALL).dt
    early = local.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
    late = local.replace_time_zone(zone, ambiguous="latest", non_existent="null")
    return times.with_columns(
        instant=pl.coalesce(by_offset, early.dt.convert_time_zone("UTC")),
        second_reading=pl.when(late != early).then(late.dt.convert_time_zone("UTC")),
    )


def _split_off_unusable(times: pl.DataFrame) -> Iterator[pl.DataFrame]:
    instant, year = pl.col("instant"), _WALL.dt.year()
    # A zero is what a missing time becomes upstream; reading it as 1970 would report it as a leak.
    is_zero = (_WALL.cast(pl.Int64) == 0) | instant.cast(pl.Int64).eq_missing(0)
    is_zero |= _WALL.is_between(_YEAR_1, _YEAR_2, closed="left")
    is_plausible = _WALL.is_between(_YEAR_1000, _YEAR_9999, closed="left")
    unusable = times.select(is_zero | instant.is_null() | ~is_plausible).to_series()
    yield times.filter(~unusable).drop("wall", "offset")
    if unusable.any():
        yield times.filter(unusable).select(
            "place",
            reason=_reason(is_zero),
            detail=pl.when(is_zero)
            .then(pl.lit("it is zero"))
            .when(instant.is_null())
            .then(_WALL.dt.strftime("the zone's clocks skip %F %T"))
            .otherwise(pl.format("the year {} is out of range", year)),
        )


def _reason(is_missing: pl.Expr) -> pl.Expr:
    missing, invalid = pl.lit("missing_timestamp"), pl.lit("invalid_timestamp")
    return pl.when(is_missing).then(missing).otherwise(invalid).alias("reason")


def _unparsed_reason() -> tuple[pl.Expr, pl.Expr]:
    word = _TEXT.str.strip_chars().str.to_lowercase().fill_null("")
    # Never cut through a word or a number: half an address could no longer be masked.
    start = _TEXT.str.slice(0, 41).str.replace(r"(?:[0-9 ()+.-]*[!-~]*|(?s:.))$", "…")
    shown = pl.format('"{}"', pl.when(_TEXT.str.len_chars() > 40).then(start).otherwise(_TEXT))
    is_missing = word.is_in(_NO_TIME) | word.str.contains(_ZERO)
    detail = (
        pl.when(word == "")
        .then(pl.lit("it is blank"))
        .when(is_missing)
        .then(shown + " stands for no time")
        .when(word.str.contains(_SPREADSHEET_NUMBER))
        .then(shown + " was rounded by a spreadsheet; export the column as text")
        .otherwise(shown + " is not a full date or time")
    )
    return _reason(is_missing), detail.alias("detail")
