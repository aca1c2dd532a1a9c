"""What a run or a comparison can show, and what it cannot."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from goldcase.core.names import counted
from goldcase.core.results import Comparison, Row, Score
from goldcase.core.statistics import ALPHA, wilson
from goldcase.lanes.registry import lane_like
from goldcase.report import scores
from goldcase.report.comparison import findings, lanes_of

Claim = tuple[str, str]  # the lane and provenance that it is about, if only one; and its words


class Evidence(NamedTuple):
    can: list[Claim]
    cannot: list[Claim]


def of_run(score: Score) -> Evidence:
    can = [(_name(group), _strength(group)) for group in score.groups]
    if score.groups and not score.failures:
        twice = ", the same way each time" * scores.determinism_was_checked(score)
        can.append(("", f"That the scorer answers every case{twice}."))
    cannot = [(_name(group), " ".join(scores.caveats(group))) for group in score.groups]
    paired = "Whether it beats another scorer: goldcase compare has the paired test for that."
    cannot += (("", limit) for limit in (*_limits(score), paired))
    return Evidence(can or [("", "Nothing: no case was scored.")], cannot)


def of_comparison(result: Comparison) -> Evidence:
    can, cannot = [], []
    for group in result.groups:
        found = list(
            findings(lanes_of(result)[group["lane"]], scores.in_group(result.metrics, group))
        )
        shown, unshown = (
            [conclusion.sentence for conclusion in found if conclusion.is_shown is is_shown]
            for is_shown in (True, False)
        )
        can.append((_name(group), " ".join([*_changes(result, group), *shown])))
        cannot.append((_name(group), " ".join([*unshown, *scores.caveats(group)])))
    cannot += (("", limit) for limit in (*_limits_of_pairing(result), *_limits(result.after)))
    return Evidence(can, cannot)


def _name(group: Row) -> str:
    return f"{group['lane']}, {group['provenance']}"


def _strength(group: Row) -> str:
    cases, families = group["cases"], group["families"]
    reach = f"±{(wilson(cases / 2, cases)[1] - 0.5) * 100:.2g} points"
    if families < cases:
        reach += " at best, and less well if a family's cases go together"
    return (
        f"How it does on {counted(cases, 'case')}, {cases - group['shadow']:,} with trusted gold. "
        f"With that many, a rate near 50% is known to {reach}."
    )


def _changes(result: Comparison, group: Row) -> Iterator[str]:
    if changes := Counter(case["change"] for case in scores.in_group(result.changed, group)):
        lane = lane_like(group)
        counts = ", ".join(
            f"{count:,} {lane.word_for(change)}" for change, count in changes.items()
        )
        yield f"Which of {counted(group['cases'], 'case')} changed: {counts}."


def _limits_of_pairing(result: Comparison) -> Iterator[str]:
    if left_out := sum(result.left_out.values()):
        yield f"Anything about the {counted(left_out, 'case')} that could not be paired."
    if result.before.failures:
        yield "A fair baseline: the earlier side broke its contract, which can flatter the other."
    if len(result.groups) > 1 and any(
        row["p_adjusted"] < ALPHA for row in result.metrics if row["test"]
    ):
        yield "That one verdict among many is no luck: p is adjusted within each table only."


def _limits(score: Score) -> Iterator[str]:
    yield "How it does in production, unless these cases are a fair sample of that."
    if not score.run["holdout_cases"]:
        yield "How it does on cases that nobody tuned on: no holdout case was scored."
    if not scores.determinism_was_checked(score):
        yield "That a second run would give the same answers: determinism was not checked."
