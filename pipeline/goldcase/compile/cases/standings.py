"""Join judgements and approvals to their cases, and decide which of them count."""

from collections.abc import Sequence

import polars as pl

from goldcase.compile.cases.statements import SEEN
from goldcase.core.canonical import sha256
from goldcase.core.config.tables import GoldConfig
from goldcase.lanes.registry import Lanes
from goldcase.store.lock import Bindings


def with_standings(
    statements: pl.DataFrame, now: pl.DataFrame, gold: GoldConfig, known: Bindings
) -> tuple[pl.DataFrame, Bindings]:
    """Return the statements with a `standing`, and the bindings that the lock must keep.

    `now` has each `case` with those of `SEEN` that these statements are bound to. Where a
    statement does not say what it saw, it is bound to the case as a compile first finds it.
    """
    names = [name for name in SEEN if name in now.columns]
    rows = statements.join(now, "case", suffix="_now", maintain_order="left")
    rows, bindings = _bound(rows, names, known)
    dependent = [person for person in rows["person"].unique() if not gold.is_independent(person)]
    has_changed = pl.any_horizontal(
        pl.col(name).is_not_null()
        & pl.col(name).ne_missing(pl.col(f"{name}_now"))
        # A date that the case no longer has, or that no lane of it reads, changes nothing.
        & (pl.col(f"{name}_now").is_not_null() | (name != "valid_until"))
        for name in names
    )
    standing = (
        pl.when(pl.col("person").is_in(dependent))
        .then(pl.lit("not_independent"))
        .when(has_changed)
        .then(pl.lit("stale"))
        .otherwise(pl.lit("counted"))
    )
    return rows.with_columns(standing=standing), bindings


def latest(statements: pl.DataFrame, *group: str) -> pl.DataFrame:
    """Return each group's latest statement: by time if all have one, and otherwise by place."""
    time = pl.when(pl.col("made_at").is_not_null().all().over(group)).then("made_at")
    return statements.sort(time, "index").unique(group, keep="last", maintain_order=True)


def valid_until_now(lanes: Lanes) -> pl.Expr:
    """Return a case's `valid_until` as statements record it, or null if no lane of it expires."""
    time = pl.when(expires(lanes)).then("valid_until").dt.strftime("%Y-%m-%dT%H:%M:%S%.6f+00:00")
    return time.str.replace(".000000", "", literal=True).alias("valid_until")


def expires(lanes: Lanes) -> pl.Expr:
    """Return a filter for the cases that are in a lane whose gold expires."""
    names = [name for name, lane in lanes.items() if lane.expires]
    return pl.any_horizontal(pl.col("lanes").list.contains(name) for name in names)


def _bound(
    rows: pl.DataFrame, names: Sequence[str], known: Bindings
) -> tuple[pl.DataFrame, Bindings]:
    is_unsaid = pl.any_horizontal(
        pl.col(name).is_null() & pl.col(f"{name}_now").is_not_null() for name in names
    )
    # The key is by content, so that neither moving a row nor exporting it again renews it.
    copy = pl.int_range(1, pl.len() + 1).over("case", "file", "content")
    unsaid = rows.filter(is_unsaid).with_columns(content=pl.format("{}{}", "content", copy))
    keys = [sha256(content)[:16] for content in unsaid["content"]]
    bindings: Bindings = {}
    for name in names:
        seen = []
        for key, (case_id, said, now) in zip(
            keys, unsaid["case_id", name, f"{name}_now"].iter_rows(), strict=True
        ):
            if now and not said:
                said = bindings[case_id, key, name] = known.get((case_id, key, name), now)
            seen.append(said)
        unsaid = unsaid.with_columns(pl.Series(name, seen, pl.String))
    return rows.update(unsaid.select("index", *names), on="index"), bindings
