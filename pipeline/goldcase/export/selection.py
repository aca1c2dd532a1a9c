"""Decide which cases may leave, and count each that does not."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from goldcase.core.errors import BuildError, ConfigError
from goldcase.core.names import listing, quote, suggest
from goldcase.core.results import Rows
from goldcase.lanes.base import Lane
from goldcase.lanes.registry import UNASSIGNED
from goldcase.store.builds import Build
from goldcase.store.migrations import is_before_the_lock
from goldcase_schemas.vocabulary import SPLITS_OF_CHOICE

# Notes, owners and unmapped columns are for the team, and stay behind.
IDENTITY = (
    *"case_id lane case_sha256 input_sha256 family_id".split(),
    *"status split source provenance labeller_kind".split(),
)
COLUMNS = (
    *IDENTITY,
    *"input input_text input_clues candidate_snapshot snapshot_status".split(),
    *"gold_target expected_action expected source_tier observed_at valid_until".split(),
)
FATES = {
    "exported": "exported",
    "blocked": "blocked",
    "private": "private by today's rules",
    "privacy_unchecked": "without a passed privacy check",
    "holdout": "held out",
    "filtered": "not of this status or split",
    "unsupported": "of a lane that the format cannot hold",
}
_STATUSES = ("gate", "shadow")
_SPLITS = SPLITS_OF_CHOICE | {"rolling": ("rolling",)}


@dataclass(frozen=True)
class Filters:
    lanes: Sequence[str]
    statuses: Sequence[str]
    split: str | None

    def check(self, lanes: Collection[str]) -> None:
        if "blocked" in self.statuses:
            fix = "`goldcase next` says what would unblock them."
            raise ConfigError("--status: a blocked case is never exported", fix)
        for flag, given, known in (
            ("lane", self.lanes, lanes),
            ("status", self.statuses, _STATUSES),
            (
                "split",
                [] if self.split is None else [self.split],
                [split for split in _SPLITS if split],
            ),
        ):
            for value in (value for value in given if value not in known):
                is_list = "," in value and flag != "split"
                fix = f"Give --{flag} once for each." if is_list else suggest(value, known)
                raise ConfigError(f"--{flag}: {quote(value)} is not a {flag}", fix)


def choose(
    build: Build,
    lanes: Mapping[str, Lane[Any]],
    filters: Filters,
    held: list[str],
    now_private: Callable[[pl.DataFrame], list[str]],
) -> tuple[pl.DataFrame, Rows]:
    """Return a row for each case and lane, with its `fate`, and each lane's count of every fate."""
    filters.check(lanes)
    if is_before_the_lock(build.manifest.format_version):
        cause = f"build {build.manifest.build_id} is of format 1, which had no privacy scan"
        raise BuildError(cause, "Run `goldcase compile`, and export the new build.")
    rows = build.read("readiness", ["case_id", "lane", "status"])
    if filters.lanes:
        rows = rows.filter(pl.col("lane").is_in(filters.lanes))
    if lost := sorted(set(rows["lane"]) - {*lanes, UNASSIGNED.name}):
        cause = f"goldcase.toml no longer has the lane {listing(lost)}"
        raise ConfigError(cause, "Compile again, or name the other lanes with --lane.")
    cases = build.read("cases")
    private = now_private(cases.join(rows.filter(pl.col("status") != "blocked"), "case_id", "semi"))
    rows = rows.join(cases, "case_id", maintain_order="left").with_columns(
        fate=_fate(filters, held, private),
        labeller_kind=pl.col("adjudication").struct["labeller_kind"],
    )
    counts = rows.group_by("lane", maintain_order=True).agg(
        cases=pl.len(), **{fate: (pl.col("fate") == fate).sum() for fate in FATES}
    )
    return rows, counts.to_dicts()


def _fate(filters: Filters, held_lanes: list[str], private: list[str]) -> pl.Expr:
    """Return the first reason that applies. Privacy is last, to count what approving frees."""
    is_other_split = ~pl.col("split").is_in(_SPLITS[filters.split])
    reasons = {
        "blocked": pl.col("status") == "blocked",
        "unsupported": ~pl.col("lane").is_in(held_lanes),
        "holdout": is_other_split & (pl.col("split") == "holdout"),
        "filtered": is_other_split | ~pl.col("status").is_in(filters.statuses or _STATUSES),
        "private": pl.col("case_id").is_in(private),
        "privacy_unchecked": ~pl.col("privacy_check").struct["passed"].fill_null(False),
    }
    found = (pl.when(applies).then(pl.lit(fate)) for fate, applies in reasons.items())
    return pl.coalesce(*found, pl.lit("exported"))
