"""Give each record the first reason that applies to it. A record with none is accepted."""

from collections.abc import Iterable
from functools import lru_cache

import polars as pl

from goldcase.compile.population.window import TimeRange, Window
from goldcase_schemas.vocabulary import UNREAD_REASONS

Verdict = tuple[pl.Expr, str | pl.Expr, str | pl.Expr]  # when, reason, detail

_TIME = pl.col("created_at")
_SECOND_READING = pl.coalesce("second_reading", "created_at")


@lru_cache(maxsize=8)
def reason_columns(window: Window, claim: TimeRange | None) -> dict[str, pl.Expr]:
    """Return expressions for the `reason` and `detail` that depend on one record alone.

    Reasons that compare records with each other come later, in `duplicates` and `traces`.
    """
    span = window.span
    reason, detail = pl.col("reason"), pl.col("detail")
    verdicts: list[Verdict] = [
        (reason.is_in(UNREAD_REASONS), reason, detail),
        (pl.col("task_id").is_null(), "missing_id", "its id is blank"),
        (reason.is_not_null(), reason, detail),
        (
            _inside(_TIME, span) != _inside(_SECOND_READING, span),
            "ambiguous_timestamp",
            "the clocks repeat this time, and only one of its readings is inside the window",
        ),
        *(leak_verdicts(window, claim) if claim else ()),
        *window_verdicts(window),
    ]
    return {
        "reason": _first_match((when, reason) for when, reason, _ in verdicts),
        "detail": _first_match((when, detail) for when, _, detail in verdicts),
    }


def leak_verdicts(window: Window, claim: TimeRange) -> list[Verdict]:
    leaks = ~_inside(_TIME, claim) & ~_inside(_SECOND_READING, claim)
    early = leaks & (claim.start > _TIME)
    return [
        (early, "before_window", f"its file claims no time before {window.local(claim.start)}"),
        (leaks, "after_window", f"its file claims no time from {window.local(claim.end)} on"),
    ]


def window_verdicts(window: Window) -> list[Verdict]:
    span = window.span
    return [
        (span.start > _TIME, "aged_out", f"the window starts at {window.local(span.start)}"),
        (span.end <= _TIME, "after_as_of", f"the window ends at {window.local(span.end)}"),
    ]


def _inside(time: pl.Expr, span: TimeRange) -> pl.Expr:
    return time.is_between(span.start, span.end, closed="left")


def _first_match(choices: Iterable[tuple[pl.Expr, str | pl.Expr]]) -> pl.Expr:
    result = pl.lit(None, pl.String)
    for when, value in reversed(list(choices)):
        then = pl.lit(value) if isinstance(value, str) else value
        result = pl.when(when).then(then).otherwise(result)
    return result
