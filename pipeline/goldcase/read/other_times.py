"""Whether a file's other time columns keep to a span that its own time does not."""

from collections.abc import Iterator
from datetime import datetime

import polars as pl

from goldcase.read.formats import open_reader
from goldcase.read.timed import Parsed
from goldcase.read.times import read_times


def columns_within(parsed: Parsed, start: datetime, end: datetime) -> Iterator[str]:
    """Those in which every timed record has a time of the span, and not all the same one.

    It reads the file again, but only until each column has been ruled out.
    """
    if not parsed.other_times:
        return
    untimed = parsed.records - parsed.timed
    gaps = dict.fromkeys(parsed.other_times, 0)
    seen: dict[str, set[datetime]] = {name: set() for name in gaps}
    for block in open_reader(parsed.file, parsed.key_columns).blocks(list(gaps)):
        for name in list(gaps):
            texts = block.rows.select("row", text=block.cells.get(name, pl.lit(None, pl.String)))
            times = read_times(texts, parsed.zone, parsed.order, parsed.file.config.time_format)
            gaps[name] += times.frame["instant"].null_count()
            seen[name].update(times.frame["instant"].drop_nulls().unique().head(2).to_list())
            is_inside = pl.col("instant").is_between(start, end, closed="left").all()
            if gaps[name] > untimed or not times.frame.select(is_inside).item():
                del gaps[name]
        if not gaps:
            return
    yield from (name for name in gaps if len(seen[name]) > 1)
