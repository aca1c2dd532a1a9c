"""The cases of a workspace as frames, which each later stage takes and returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from goldcase.compile.cases.batches import LazyFrames
from goldcase.core.canonical import content_sha256
from goldcase_schemas.fields import EXPORTED_FIELDS, GOLD_FIELDS


@dataclass(frozen=True)
class CaseFrames:
    """Frames with the columns of `normalise.SCHEMAS`, joined by each case's `index`.

    They hold private values too. Only `tables.py` takes out what is withheld.
    """

    cases: pl.DataFrame
    gold: pl.DataFrame
    gaps: pl.DataFrame
    findings: pl.DataFrame
    overlays: pl.LazyFrame
    ties: pl.LazyFrame
    # These two are most of a catalog's bytes, so they stay on disk.
    snapshots: pl.LazyFrame
    candidates: pl.LazyFrame

    @classmethod
    def of(cls, frames: LazyFrames, left_out: pl.Series) -> Self:
        """Return the frames of all batches, without the rows whose indexes are `left_out`."""
        is_kept = ~pl.col("index").is_in(left_out.implode())
        kept = {
            name: rows.filter(is_kept) if len(left_out) else rows for name, rows in frames.items()
        }
        cases, gold, gaps, findings = pl.collect_all(
            kept[name] for name in ("cases", "gold", "gaps", "findings")
        )
        # These are for judgements and approvals to set.
        cases = cases.with_columns(
            disputed=pl.lit([], pl.List(pl.String)), has_overlay_conflict=False, is_stale=False
        )
        on_disk = (kept[name] for name in ("overlays", "ties", "snapshots", "candidates"))
        return cls(cases.rechunk(), gold, gaps, findings, *on_disk)

    def updated(self, changes: pl.DataFrame) -> Self:
        """Return the frames with some cases' columns replaced by those of `changes`."""
        return replace(self, cases=self.cases.update(changes, on="index", include_nulls=True))

    def with_field(self, path: str, values: pl.DataFrame) -> Self:
        """Return the frames with a struct's key, such as `adjudication.owner`, set to `value`."""
        parent = path.partition(".")[0]
        values = values.join(self.gaps.filter("is_misspelt", field=parent), "index", "anti")
        is_filled = pl.col("field").is_in([parent, path]) & pl.col("index").is_in(
            values["index"].implode()
        )
        changes = values.select(
            "index", pl.col("value").alias(path), pl.lit(True).alias(f"has_{parent}")
        )
        return replace(self.updated(changes), gaps=self.gaps.filter(~is_filled))

    def only(self, indexes: Sequence[int]) -> Self:
        """Return the frames with only these cases in `cases` and `gaps`."""
        is_wanted = pl.col("index").is_in(indexes)
        return replace(self, cases=self.cases.filter(is_wanted), gaps=self.gaps.filter(is_wanted))

    def with_snapshots(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Return these rows of `cases` with the column `candidate_snapshot`."""
        wanted = self.snapshots.filter(pl.col("index").is_in(rows["index"].implode()))
        return rows.join(wanted.collect(), "index", "left", maintain_order="left")

    def content_hashes(self, indexes: pl.Series) -> pl.DataFrame:
        """Return these cases' `content_sha256`, which is of all that an export carries of them."""
        names = [name for name in EXPORTED_FIELDS if name in self.cases.columns]
        rows = self.cases.filter(pl.col("index").is_in(indexes.implode())).select("index", *names)
        # A slice at a time, so that the snapshots are never all in memory.
        hashes = [
            content_sha256(case)
            for some in rows.iter_slices(25_000)
            for case in self.with_snapshots(some).iter_rows(named=True)
        ]
        return rows.select("index", content_sha256=pl.Series(hashes, dtype=pl.String))


def is_gold_field() -> pl.Expr:
    """Return a filter on the column `field` for the fields that are gold."""
    return pl.col("field").str.extract("^([^.]*)").is_in(GOLD_FIELDS)


def withholds(*names: str) -> pl.Expr:
    """Return a filter for the cases of which any of these fields is withheld."""
    return pl.any_horizontal(pl.col("withheld").list.contains(name) for name in names)
