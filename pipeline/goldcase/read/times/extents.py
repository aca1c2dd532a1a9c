"""Summarise a column of times as its count, its earliest time and its latest."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import polars as pl


@dataclass(frozen=True)
class Extent:
    count: int
    first: datetime
    last: datetime


def extent_of(instants: pl.Series) -> Extent | None:
    first, last = instants.min(), instants.max()
    if isinstance(first, datetime) and isinstance(last, datetime):
        return Extent(instants.count(), first, last)
    return None


def joined(extents: Iterable[Extent | None]) -> Extent | None:
    if not (present := [extent for extent in extents if extent]):
        return None
    first, last = min(extent.first for extent in present), max(extent.last for extent in present)
    return Extent(sum(extent.count for extent in present), first, last)
