"""Merge patch rows, such as LangSmith's `patch` lines, into the rows that they complete."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl

IS_PATCH = "is_patch"

_IS_PATCH = pl.col(IS_PATCH)
_read_part = partial(pl.read_parquet, glob=False, hive_partitioning=False)


def fold_patches(
    parts: Sequence[Path], values: Sequence[str]
) -> Iterator[tuple[Path, pl.DataFrame]]:
    """Yield each of one file's parts with its patches merged in.

    A patch whose row is not in the same file stays a record of its own.
    """

    def rows(which: pl.Expr, *columns: str) -> pl.DataFrame:
        frames = (_read_part(path).filter(which).select(columns) for path in parts)
        return pl.concat(frames).drop_nulls("task_id")

    patches = rows(_IS_PATCH, "task_id", *values)
    firsts = rows(~_IS_PATCH, "task_id", "row").group_by("task_id").agg(first=pl.min("row"))
    # The last patch that has a value wins.
    latest = patches.group_by("task_id").agg(pl.all().drop_nulls().last().name.suffix(":patch"))
    folded = firsts.join(latest, on="task_id")
    is_folded = _IS_PATCH & pl.col("first").is_not_null()
    for path in parts:
        frame = _read_part(path)
        frame = (
            frame.join(folded, on="task_id", how="left", maintain_order="left")
            .with_columns(
                *(pl.coalesce(f"{name}:patch", name).alias(name) for name in values),
                *(pl.when(~is_folded).then(name) for name in ("created_at", "second_reading")),
                reason=pl.when(is_folded).then(pl.lit("superseded")).otherwise("reason"),
                detail=pl.when(is_folded)
                .then(pl.format("it is a patch, and was folded into row {}", "first"))
                .otherwise("detail"),
            )
            .select(frame.columns)
        )
        yield path, frame
