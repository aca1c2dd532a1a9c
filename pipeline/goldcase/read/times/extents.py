"""How many times a column has, and how far they reach."""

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
    if not (found := [extent for extent in extents if extent]):
        return None
    first, last = min(at.first for at in found), max(at.last for at in found)
    return Extent(sum(at.count for at in found), first, last)
