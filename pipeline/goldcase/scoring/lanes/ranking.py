"""Did the scorer put the target first, and was it sure only when it should be?"""

from goldcase.scoring.lanes.base import Marker, Values
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.predictions import Ranking
from goldcase_schemas.vocabulary import NO_TARGET


def _measure(case: ReadyCase, ranked: Ranking | None) -> Values:
    refs = ranked.refs if ranked else []
    values = {} if case.gold_target in NO_TARGET else _placing(case, refs)
    is_strong = bool(ranked and refs and ranked.ranking[0].match_level == "strong")
    is_target = refs[:1] == [case.gold_target]
    if case.expected_action == "confirm":
        values["confirm_recall"] = is_strong and is_target
        values["wrong_strong"] = is_strong and not is_target if ranked else None
    else:
        values["abstain_accuracy"] = ranked is not None and not is_strong
        values["false_strong"] = is_strong if ranked else None
    return values


def _placing(case: ReadyCase, refs: list[str]) -> Values:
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


def _answer(ranked: Ranking) -> str:
    words = (filter(None, (item.candidate_ref, item.match_level)) for item in ranked.ranking)
    return ", ".join(map(" ".join, words)) or "nobody"


MARKER = Marker[Ranking](
    _measure,
    gold=lambda case: f"{case.gold_target}, {case.expected_action}",
    answer=_answer,
    names=lambda gold, ref: gold.rpartition(", ")[0] == ref,
)
