"""Put each family in dev or in the holdout. A case that was ever in dev stays there."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import polars as pl

from goldcase.compile.cases.families import id_hash
from goldcase.compile.cases.standings import expires
from goldcase.core.canonical import sha256
from goldcase.core.names import counted, listing
from goldcase.lanes.registry import Lanes
from goldcase.store.lock import LOCK_FILE, Lock
from goldcase_schemas.vocabulary import SYNTHETIC


def assign_splits(
    cases: pl.DataFrame, ties: pl.DataFrame, lanes: Lanes, share: float, lock: Lock
) -> tuple[pl.DataFrame, Lock, list[str]]:
    """Return the cases with their `split`, the lock with their sides, and warnings of moves."""
    before = pl.DataFrame(
        {"case_id": list(lock.splits), "before": list(lock.splits.values())},
        dict.fromkeys(("case_id", "before"), pl.String),
    )
    seen = [*chain(*lock.dev_ties.values()), *map(id_hash, before.filter(before="dev")["case_id"])]
    has_seen_tie = ties.filter(pl.col("hash").is_in(pl.Series(seen, dtype=pl.String).implode()))[
        "index"
    ]
    drawn = (
        [family for family in cases["family_id"].unique() if _draw(family) < share] if share else []
    )

    def in_family(condition: pl.Expr) -> pl.Expr:
        return condition.any().over("family_id")

    is_rolling = pl.col("rolling").fill_null(False) | expires(lanes)
    is_always_seen = is_rolling | pl.col("is_dev") | pl.col("provenance").is_in(SYNTHETIC)
    was_held = pl.col("before").eq_missing("holdout")
    may_be_held = (in_family(was_held) | pl.col("family_id").is_in(drawn)) & ~in_family(
        is_always_seen
    )
    sides = (
        cases.join(before, "case_id", "left", maintain_order="left")
        .select(
            "index",
            "case_id",
            is_rolling=is_rolling,
            was_held=was_held,
            may_be_held=may_be_held,
            is_held=may_be_held & ~in_family(pl.col("index").is_in(has_seen_tie.implode())),
        )
        .with_columns(side=pl.when("is_held").then(pl.lit("holdout")).otherwise(pl.lit("dev")))
    )
    split = sides.select(split=pl.when("is_rolling").then(pl.lit("rolling")).otherwise("side"))
    released = sides.filter("was_held", is_held=False)["case_id"].to_list()
    is_emptied = sides["may_be_held"].any() and not sides["is_held"].any()
    warnings = list(_warnings(released, is_emptied=is_emptied))
    return cases.with_columns(split["split"]), _with_sides(lock, sides, ties), warnings


def _with_sides(lock: Lock, sides: pl.DataFrame, ties: pl.DataFrame) -> Lock:
    """Return the lock with each case's side, and the ties of those in dev apart from their ids."""
    others = ties.filter(~pl.col("index").is_first_distinct()).join(
        sides.filter(is_held=False), "index"
    )
    dev_ties = dict(lock.dev_ties)
    for case_id, tie in others["case_id", "hash"].iter_rows():
        if tie not in (known := dev_ties.get(case_id, frozenset())):
            dev_ties[case_id] = known | {tie}
    splits = lock.splits | dict(sides["case_id", "side"].iter_rows())
    return replace(lock, splits=splits, dev_ties=dev_ties)


def _warnings(released: list[str], *, is_emptied: bool) -> Iterator[str]:
    if released:
        yield (
            f"{counted(len(released), 'case')} moved from holdout to dev for good, since their "
            f"family now has a case that is not held out: {listing(released, most=5)}"
        )
    elif is_emptied:
        yield (
            "the holdout is empty: a case that was ever in dev stays there, so only new families "
            f"can be held out. If nothing was tuned on these cases, delete the lines of "
            f'{LOCK_FILE} that have "split" to draw anew'
        )


def _draw(family_id: str) -> float:
    """Return a number from 0 to under 1 that is uniform, and depends only on the family."""
    return int(sha256(f"split:{family_id}")[:12], 16) / 16**12
