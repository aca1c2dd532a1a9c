"""Whether a file's other time columns keep to a span that its own time does not."""

from collections.abc import Iterator
from datetime import datetime

import polars as pl

from goldcase.read.formats import open_reader
from goldcase.read.timed import Parsed
from goldcase.read.times import read_times


def columns_within(parsed: Parsed, start: datetime, end: datetime) -> Iterator[str]:
    """Those in which every timed record has a time of the span, and not all the same one.

    It reads the file again, but only until each column has a time outside.
    """
    if not parsed.other_times:
        return
    counts = dict.fromkeys(parsed.other_times, 0)
    seen: dict[str, set[datetime]] = {name: set() for name in counts}
    for block in open_reader(parsed.file, parsed.key_columns).blocks(list(counts)):
        for name in counts.keys() & block.cells.keys():
            texts = block.rows.select("row", text=block.cells[name])
            times = read_times(texts, parsed.zone, parsed.order, parsed.file.config.time_format)
            instants = times.frame["instant"].drop_nulls()
            counts[name] += instants.len()
            seen[name].update(instants.unique().head(2))
            if (
                not instants.to_frame()
                .select(pl.first().is_between(start, end, "left").all())
                .item()
            ):
                del counts[name]
        if not counts:
            return
    timed = sum(part.timed for part in parsed.parts)
    yield from (name for name, count in counts.items() if count >= timed and len(seen[name]) > 1)
