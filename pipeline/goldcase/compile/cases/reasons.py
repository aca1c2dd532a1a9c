"""State why a case is blocked, or only shadow, in a lane. The readiness views add these up.

Each rule is an expression on the frame of cases, which here also has three lists of fields:
those that are `invalid`, those that hold a `placeholder`, and those that its lanes are `lacking`.
"""

from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

import polars as pl

from goldcase.compile.cases.frames import CaseFrames
from goldcase.core.config.tables import GoldConfig
from goldcase.lanes.base import Lane
from goldcase.lanes.registry import UNASSIGNED, Lanes
from goldcase_schemas.tables import dtypes
from goldcase_schemas.vocabulary import NO_TARGET

FUTURE = "observed_in_future"
_STATUS, _KIND = pl.col("adjudication.status"), pl.col("kind")


def owes_a_note() -> pl.Expr:
    """Return a filter for disputes that a catalog declares. Judgements have notes of their own."""
    is_declared = _STATUS.eq_missing("disputed") & (pl.col("disputed").list.len() == 0)
    return pl.col("disputes_need_note") & (is_declared | pl.col("is_marked_disputed"))


def check_lanes(
    frames: CaseFrames,
    lanes: Lanes,
    gold: GoldConfig,
    window_end: datetime | None,
    leaked_tasks: Collection[str],
) -> pl.DataFrame:
    """Return the table `case_reasons`, with each case's `index`."""
    is_own = pl.col("is_own")
    lists = {
        "invalid": is_own & (_KIND == "invalid"),
        "placeholder": is_own & (_KIND == "placeholder"),
        "lacking": pl.col("is_required") & (_KIND != "invalid"),
    }
    gaps = frames.gaps.group_by("index").agg(
        **{name: pl.col("field").filter(rule) for name, rule in lists.items()}
    )
    cases = frames.cases.join(gaps, "index", "left", maintain_order="left").with_columns(
        pl.col(*lists).fill_null([])
    )
    placed = cases.select(
        "index", lane="lanes", place=pl.int_ranges(pl.col("lanes").list.len())
    ).explode("lane", "place", empty_as_null=False)
    everywhere = _blocking_rules(leaked_tasks)
    shadow = _shadow_rules(gold, cases["adjudication.owner"].drop_nulls().unique())
    invalid = cases.select("index", reason="invalid").explode("reason", empty_as_null=False)
    blocked = [
        invalid.with_columns(reason="invalid:" + pl.col("reason")),
        _reasons(cases, everywhere),
    ]
    blocked.append(
        cases.select("index", reason="maturity:" + pl.col("blocking_maturity")).drop_nulls()
    )
    in_lanes = [
        _reasons(
            cases.filter(pl.col("lanes").list.contains(name)),
            _lane_rules(lanes.get(name, UNASSIGNED), window_end),
        ).with_columns(lane=pl.lit(name))
        for name in placed["lane"].unique()
    ]

    def in_each_lane(reasons: pl.DataFrame, severity: str) -> pl.DataFrame:
        key = [name for name in ("index", "lane") if name in reasons.columns]
        return reasons.join(placed, key, maintain_order="left").select(
            "index", "place", "lane", "reason", severity=pl.lit(severity)
        )

    found = [in_each_lane(reasons, "blocked") for reasons in (*blocked, *in_lanes)]
    found.append(in_each_lane(_reasons(cases, shadow), "shadow"))
    ordered = pl.concat(found).sort("index", "place", maintain_order=True)
    distinct = ordered.unique(["index", "lane", "reason"], keep="first", maintain_order=True)
    return distinct.join(cases["index", "case_id"], "index", maintain_order="left").select(
        "index", *dtypes("case_reasons")
    )


def _blocking_rules(leaked_tasks: Collection[str]) -> dict[str, pl.Expr]:
    """Return the rules that block a case in every lane."""
    has_invalid_input = (
        _lists("invalid", "input")
        | _lists("invalid", "input_text")
        | _lists("invalid", "input_clues")
    )
    return {
        "missing:input": ~pl.col("has_input") & ~has_invalid_input,
        # These two have trusting defaults, which must not settle what a person left undecided.
        "missing:provenance": _lists("placeholder", "provenance"),
        "missing:adjudication.labeller_kind": _lists("placeholder", "adjudication.labeller_kind"),
        "snapshot_hash_mismatch": pl.col("has_wrong_pin"),
        "contradictory_gold": (pl.col("expected_action") == "confirm")
        & pl.col("gold_target").is_in(NO_TARGET),
        "task_leaked": pl.col("task").is_in(list(leaked_tasks)),
        "disputed": _STATUS == "disputed",
        "overlay_conflict": pl.col("has_overlay_conflict"),
        "excluded": pl.col("exclude"),
        "missing:note": owes_a_note() & pl.col("note").is_null(),
        "privacy_failed": ~pl.col("privacy_check.passed"),
        "privacy_finding": pl.col("has_finding"),
    }


def _lane_rules(lane: Lane[Any], window_end: datetime | None) -> dict[str, pl.Expr]:
    rules = {f"missing:{path}": _lists("lacking", path) for path in lane.requires}
    rules |= {"missing:lanes": pl.col("has_empty_lanes")} | lane.blocking_rules()
    if lane.expires and window_end:
        rules["expired"] = pl.col("valid_until") < window_end
    return rules


def _shadow_rules(gold: GoldConfig, owners: Iterable[str]) -> dict[str, pl.Expr]:
    """Return the rules that keep a case which can be scored from gating."""
    independent = list(filter(gold.is_independent, owners))
    labelled = [
        "double_labeled",
        "adjudicated",
        "disputed",
        *["single_labeled"] * (gold.min_labellers == 1),
    ]
    tomorrow = datetime.now(UTC) + timedelta(days=1)  # the day allows for time zones
    return {
        "no_independent_owner": ~pl.col("adjudication.owner").is_in(independent).fill_null(False),
        "not_double_labeled": ~_STATUS.is_in(labelled).fill_null(False),
        "model_labelled": (pl.col("adjudication.labeller_kind") == "model")
        & (not gold.allow_model_labels),
        "weak_labels": pl.col("provenance") == "weak",
        "gold_not_in_corpus": pl.col("lacks_specs"),
        "stale_labels": pl.col("is_stale"),
        "privacy_unchecked": pl.col("privacy_check.passed").is_null(),
        **{
            f"missing:{name}": pl.col(name).is_null() & ~_lists("invalid", name)
            for name in ("observed_at", "source_tier")
        },
        FUTURE: pl.col("observed_at") > tomorrow,
    }


def _lists(column: str, path: str) -> pl.Expr:
    return pl.col(column).list.contains(path)


def _reasons(cases: pl.DataFrame, rules: Mapping[str, pl.Expr]) -> pl.DataFrame:
    """Return `index` and `reason` for each rule that holds of a case, in the order of the rules."""
    holds = cases.select("index", *(rule.alias(reason) for reason, rule in rules.items()))
    return holds.unpivot(index="index", variable_name="reason").filter("value").drop("value")
