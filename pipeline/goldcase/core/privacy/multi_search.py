"""Find which of several patterns occur anywhere in a column of text."""

from collections.abc import Sequence

import polars as pl

_PIECE_BYTES = 16_000


def matching(patterns: Sequence[str], cells: pl.Series) -> list[str]:
    """Return each pattern that matches a cell, and perhaps one that only spans two of them.

    The engine skips ahead only with one pattern at a time, and pays for each cell that it starts
    on. So short cells are joined first.
    """
    size = int(cells.str.len_bytes().sum())
    if (step := min(len(cells), _PIECE_BYTES * len(cells) // max(size, 1))) > 1:
        cells = cells.extend_constant("", -len(cells) % step).reshape((-1, step)).arr.join("\n")
    found = cells.to_frame("text").select(
        pl.col("text").str.contains(pattern).any().alias(str(index))
        for index, pattern in enumerate(patterns)
    )
    return [pattern for pattern, is_found in zip(patterns, found.row(0), strict=True) if is_found]
