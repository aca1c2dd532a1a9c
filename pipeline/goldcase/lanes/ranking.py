"""The `ranking` lane, which tests whether the target is first and the scorer rightly sure."""

from collections.abc import Collection, Iterator

import polars as pl

from goldcase.core.names import listing, quote
from goldcase.lanes.base import Answers, ReadyCase, Values
from goldcase.lanes.metrics import Metric, by_name
from goldcase.lanes.ranked_lists import IN_TOP_3, RankedLane, Ranking
from goldcase_schemas.vocabulary import NO_TARGET

_TARGETED = "cases whose `gold_target` is a ref"
_TO_CONFIRM = "cases whose `expected_action` is `confirm`"
_NOT_TO_CONFIRM = "cases whose `expected_action` is not `confirm`"


class RankingLane(RankedLane[Ranking]):
    name = "ranking"
    question = "Did the scorer put the target first?"
    requires = ("candidate_snapshot", "gold_target", "expected_action")
    claim_scope = "identity"
    is_always_listed = True
    prediction = Ranking
    instruction = 'Rank the candidates, best first. Say "strong" only if you are sure.'
    reply_form = '{"ranking": [{"candidate_ref": ..., "match_level": "strong" | "weak"}, ...]}'
    metrics = by_name(
        Metric("top1", "rate", _TARGETED, "1 if the target is first", decides=True),
        Metric("mrr", "mean", _TARGETED, "1 / the target's place; 0 if it is left out"),
        Metric("recall_at_3", "rate", _TARGETED, IN_TOP_3),
        Metric(
            "pairwise",
            "mean",
            _TARGETED,
            "the share of the snapshot's other candidates that are below the target or left out; "
            "1 if there are none, 0 if the target is left out",
        ),
        Metric(
            "abstain_accuracy",
            "rate",
            _NOT_TO_CONFIRM,
            "1 if the first is not `strong`",
            decides=True,
            needs="match_level",
        ),
        Metric(
            "false_strong",
            "count",
            _NOT_TO_CONFIRM,
            "1 if the first is `strong`",
            lower_is_better=True,
            needs="match_level",
        ),
        Metric(
            "confirm_recall",
            "rate",
            _TO_CONFIRM,
            "1 if the first is the target and `strong`",
            decides=True,
            needs="match_level",
        ),
        Metric(
            "wrong_strong",
            "count",
            _TO_CONFIRM,
            "1 if the first is someone else and `strong`",
            lower_is_better=True,
            needs="match_level",
        ),
    )

    def blocking_rules(self) -> dict[str, pl.Expr]:
        refs, target = pl.col("refs"), pl.col("gold_target")
        is_elsewhere = ~target.is_in(NO_TARGET) & ~refs.list.contains(target)
        return {
            "empty_snapshot": refs.list.len() == 0,
            "gold_not_in_snapshot": (refs.list.len() > 0) & is_elsewhere,
        }

    def measure(self, case: ReadyCase, prediction: Ranking | None) -> Values:
        refs = prediction.refs if prediction else []
        values = {} if case.gold_target in NO_TARGET else _place_values(case, refs)
        is_strong = bool(prediction and refs and prediction.ranking[0].match_level == "strong")
        is_target = refs[:1] == [case.gold_target]
        if case.expected_action == "confirm":
            values["confirm_recall"] = is_strong and is_target
            values["wrong_strong"] = is_strong and not is_target if prediction else None
        else:
            values["abstain_accuracy"] = prediction is not None and not is_strong
            values["false_strong"] = is_strong if prediction else None
        return values

    def show_gold(self, case: ReadyCase) -> str:
        return f"{case.gold_target}, {case.expected_action}"

    def show_answer(self, case: ReadyCase, prediction: Ranking) -> str:
        words = (
            filter(None, (item.candidate_ref, item.match_level)) for item in prediction.ranking
        )
        return ", ".join(map(" ".join, words)) or "nobody"

    def is_gold(self, shown_gold: str, ref: str) -> bool:
        return shown_gold.rpartition(", ")[0] == ref

    def warnings(self, answers: Answers[Ranking], spec_ids: Collection[str]) -> Iterator[str]:
        ranked = [(case, prediction) for case, prediction in answers if prediction.ranking]
        # A scorer with a word of its own for being sure would seem never to be.
        levels = {prediction.ranking[0].match_level or "weak" for _, prediction in ranked}
        if "strong" not in levels and (words := sorted(levels - {"plausible", "weak"})):
            yield f'gave the match_level {listing(words, most=3)}; only "strong" means sure'
        if ranked and all(set(answer.refs).isdisjoint(case.refs) for case, answer in ranked):
            given, known = ranked[0][1].refs[0], ranked[0][0].refs[0]
            yield f"ranked {quote(given)}, but never a candidate, such as {quote(known)}"


def _place_values(case: ReadyCase, refs: list[str]) -> Values:
    if case.gold_target not in refs:
        return dict.fromkeys(("top1", "mrr", "recall_at_3", "pairwise"), 0)
    place = refs.index(case.gold_target) + 1
    others = set(case.refs) - {case.gold_target}
    return {
        "top1": place == 1,
        "mrr": 1 / place,
        "recall_at_3": place <= 3,
        "pairwise": len(others - set(refs[:place])) / len(others) if others else 1,
    }
