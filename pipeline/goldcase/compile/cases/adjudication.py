"""Decide a case's gold and status from its judgements, and its owner from its approvals.

In these frames `case` is a case's index, and `index` a statement's. A panel is each labeller's
latest judgement of a case, with the latest ruling. There is a panel for each standing.
"""

from typing import NamedTuple

import polars as pl

from goldcase.compile.cases.frames import CaseFrames
from goldcase.compile.cases.standings import latest
from goldcase.lanes.registry import ALTERNATIVES, Lanes, required_gold

_CASE, _STANDING, _VALUE = pl.col("case"), pl.col("standing"), pl.col("value")
_IS_LABEL, _IS_COUNTED = pl.col("role") == "labeller", _STANDING == "counted"
# Where counted judgements leave a case unsettled, the others supply gold, in this order.
_PRECEDENCE = _STANDING.replace_strict(
    {"counted": 0, "stale": 1, "not_independent": 2}, return_dtype=pl.Int8
)


class Adjudicated(NamedTuple):
    judgements: pl.DataFrame  # with their final standings
    decisions: pl.DataFrame  # a row for each case that gets gold: its status and flags
    answers: pl.DataFrame  # `case`, `field` and `value`, which is null if the field is disputed


def adjudicate(
    frames: CaseFrames,
    judgements: pl.DataFrame,
    answers: pl.DataFrame,
    lanes: Lanes,
    min_labellers: int,
) -> Adjudicated:
    """Return what the judgements, which have their first standings, decide of each case."""
    members = _panels(judgements)
    is_member = pl.col("index").is_in(members["index"].implode())
    why_not = (
        pl.when(_IS_LABEL | pl.col("note").is_not_null())
        .then(pl.lit("replaced"))
        .otherwise(pl.lit("no_note"))
    )
    judgements = judgements.with_columns(
        standing=pl.when(_IS_COUNTED & ~is_member).then(why_not).otherwise(_STANDING)
    )
    cases = frames.cases.rename({"index": "case"}).join(members, "case", "semi")
    votes, needs = _votes(members, answers), _needs(cases, lanes)
    panels = _summaries(members).join(
        _settlements(votes, cases, needs, min_labellers), "case", "left"
    )
    panels = panels.with_columns(pl.col("is_settled", "is_settled_by_people").fill_null(False))
    chosen = _chosen_answers(votes, panels, frames.gold.rename({"index": "case"}))
    return Adjudicated(
        judgements, _decisions(chosen, panels, cases, needs), chosen["case", "field", "value"]
    )


def apply_approvals(frames: CaseFrames, approvals: pl.DataFrame) -> tuple[CaseFrames, pl.DataFrame]:
    """Return the cases with their owners and privacy checks, and the approvals' final standings."""
    fresh = approvals.filter(_IS_COUNTED)
    owners, checks = latest(fresh, "case"), latest(fresh.filter("privacy_checked"), "case")
    is_used = pl.col("index").is_in(pl.concat([owners["index"], checks["index"]]).implode())
    stale = approvals.filter(standing="stale").join(fresh, "case", "anti")
    # A check that failed is no mistake to be written over.
    failed = frames.cases.filter(~pl.col("privacy_check.passed")).select(case="index")
    frames = (
        frames.with_field("adjudication.owner", owners.select(index="case", value="person"))
        .with_field(
            "privacy_check.passed",
            checks.join(failed, "case", "anti").select(index="case", value="privacy_checked"),
        )
        .updated(stale.select(index=_CASE.unique()).with_columns(is_stale=True))
    )
    standing = pl.when(_IS_COUNTED & ~is_used).then(pl.lit("replaced")).otherwise(_STANDING)
    return frames, approvals.with_columns(standing=standing)


def _panels(judgements: pl.DataFrame) -> pl.DataFrame:
    """Return the members of the panels, in the order in which their labellers first appear."""
    seat = ("case", "standing", "role", "seat")
    eligible = judgements.filter(_IS_LABEL | pl.col("note").is_not_null()).with_columns(
        seat=pl.when(_IS_LABEL).then("voice")
    )
    return latest(eligible.with_columns(first=pl.col("index").min().over(seat)), *seat).sort(
        "first"
    )


def _votes(members: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """Return each panel's answer for each field, with how many agree on it."""
    given = members.join(answers, "index", maintain_order="left")
    # A ruling stands, and else the first spelling, so that a labeller who agrees changes no hash.
    votes = (
        given.sort(_IS_LABEL, maintain_order=True)
        .group_by("case", "standing", "field")
        .agg(
            pl.first("value", "compared"),
            differs=pl.col("compared").filter(_IS_LABEL).n_unique() > 1,
            ruled_by=pl.when(~_IS_LABEL).then("labeller_kind").first(),
            voices=pl.col("voice").n_unique(),
            people=pl.col("voice").filter(labeller_kind="human").n_unique(),
        )
    )
    is_decided = ~pl.col("differs") | pl.col("ruled_by").is_not_null()
    return votes.with_columns(pl.when(is_decided).then(_VALUE))


def _needs(cases: pl.DataFrame, lanes: Lanes) -> pl.DataFrame:
    """Return each case's `required` gold, with each `field` that would supply it."""
    rows = [
        (name, path, option)
        for name, lane in lanes.items()
        for path in required_gold([lane])
        for option in filter(None, [path, ALTERNATIVES.get(path)])
    ]
    of_lanes = pl.DataFrame(
        rows, dict.fromkeys(("lanes", "required", "field"), pl.String), orient="row"
    )
    return (
        cases["case", "lanes"]
        .explode("lanes", empty_as_null=False)
        .join(of_lanes, "lanes")
        .drop("lanes")
        .unique()
    )


def _summaries(members: pl.DataFrame) -> pl.DataFrame:
    is_best_panel = _PRECEDENCE.min().over("case") == _PRECEDENCE
    is_model = is_best_panel & (pl.col("labeller_kind") == "model")
    return (
        members.with_columns(is_model=is_model)
        .group_by("case")
        .agg(
            has_counted=_IS_COUNTED.any(),
            has_ruling=(_IS_COUNTED & ~_IS_LABEL).any(),
            has_stale=(_STANDING == "stale").any(),
            has_model=pl.col("is_model").any(),
        )
    )


def _settlements(
    votes: pl.DataFrame, cases: pl.DataFrame, needs: pl.DataFrame, min_labellers: int
) -> pl.DataFrame:
    """Return whether enough counted labellers agree on the gold that each case's lanes need."""
    needed = needs["case", "field"].unique().with_columns(is_needed=True)
    declared = cases.select(
        "case", is_declared_dispute=pl.col("adjudication.status").eq_missing("disputed")
    )
    counted = (
        votes.filter(_IS_COUNTED).join(needed, ["case", "field"], "left").join(declared, "case")
    )
    is_needed, differs, ruled_by = (
        pl.col("is_needed").fill_null(False),
        pl.col("differs"),
        pl.col("ruled_by"),
    )
    counted = counted.with_columns(decides=is_needed | ~is_needed.any().over("case"))

    def is_settled(voices: str, is_ruled: pl.Expr) -> pl.Expr:
        by_ruling = is_ruled & (differs | pl.col("is_declared_dispute"))
        return (
            by_ruling | (~differs & (pl.col(voices) >= min_labellers)) | ~pl.col("decides")
        ).all()

    return counted.group_by("case").agg(
        is_settled=is_settled("voices", ruled_by.is_not_null()),
        is_settled_by_people=is_settled("people", ruled_by.eq_missing("human")),
        is_ruled_by_model=ruled_by.eq_missing("model").any(),
        fewest_voices=pl.when("decides").then("voices").min(),
    )


def _chosen_answers(votes: pl.DataFrame, panels: pl.DataFrame, gold: pl.DataFrame) -> pl.DataFrame:
    """Return one answer for each case and field., so that unsettled cases can be scored too."""
    own = gold.select(
        "case",
        "field",
        "is_valid",
        pl.when("is_from_overlay").then(pl.col("value", "compared")).name.prefix("overlay_"),
    )
    rows = votes.join(panels["case", "is_settled"], "case").join(own, ["case", "field"], "left")
    fills_a_gap = (_STANDING == "stale") | ~pl.col("is_valid").fill_null(False)
    rows = rows.filter(_IS_COUNTED | (~pl.col("is_settled") & fills_a_gap))
    is_judged = _IS_COUNTED & _VALUE.is_not_null()
    overlay = pl.when(is_judged | (_STANDING == "stale")).then("overlay_value")
    return (
        rows.sort("case", "field", _PRECEDENCE)
        .unique(["case", "field"], keep="first", maintain_order=True)
        .with_columns(
            value=pl.coalesce(overlay, _VALUE),
            is_conflict=is_judged & (pl.col("compared") != pl.col("overlay_compared")),
        )
    )


def _decisions(
    chosen: pl.DataFrame, panels: pl.DataFrame, cases: pl.DataFrame, needs: pl.DataFrame
) -> pl.DataFrame:
    answered = needs.join(chosen, ["case", "field"], "semi")
    unanswered = needs.join(answered, ["case", "required"], "anti")["case"]
    rows = (
        chosen.group_by("case")
        .agg(
            disputed=pl.col("field").filter(_VALUE.is_null()),
            has_overlay_conflict=pl.col("is_conflict").any(),
        )
        .join(panels, "case")
        .join(cases["case", "adjudication.labeller_kind"], "case")
    )
    is_settled = pl.col("is_settled")
    status = (
        pl.when(pl.col("disputed").list.len() > 0)
        .then(pl.lit("disputed"))
        .when(is_settled & pl.col("has_ruling"))
        .then(pl.lit("adjudicated"))
        .when(is_settled & (pl.col("fewest_voices") > 1))
        .then(pl.lit("double_labeled"))
        .when("has_counted")
        .then(pl.lit("single_labeled"))
        .otherwise(pl.lit("unlabeled"))
    )
    rests_on_models = pl.col("has_model") & (
        ~pl.col("is_settled_by_people") | pl.col("is_ruled_by_model")
    )
    keeps_model_gold = (pl.col("adjudication.labeller_kind") == "model") & _CASE.is_in(
        unanswered.implode()
    )
    return rows.select(
        "disputed",
        "has_overlay_conflict",
        index=_CASE,
        is_stale=pl.col("has_stale") & ~is_settled,
        status=status,
        labeller_kind=pl.when(rests_on_models | keeps_model_gold)
        .then(pl.lit("model"))
        .otherwise(pl.lit("human")),
    )
