"""The `relevance` lane, which measures a ranking against graded judgements as trec_eval does."""

import math
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from goldcase.core.names import quote, spelt
from goldcase.core.results import Row
from goldcase.lanes.base import Answers, ReadyCase, Values
from goldcase.lanes.gold import GoldField
from goldcase.lanes.metrics import Metric, by_name
from goldcase.lanes.predictions import as_name, names_in
from goldcase.lanes.ranked_lists import RankedLane, Ranking, dcg, places_of

_RELEVANT = "A ref is relevant from grade 1"


def _grades(value: Any) -> dict[str, Any]:
    if isinstance(value, list) and all(isinstance(ref, str | int) for ref in value):
        value = dict.fromkeys(map(as_name, value), 1)
    if not (isinstance(value, dict) and value):
        raise ValueError(f"{quote(value, 40)} is not an object with a grade for each ref")
    for ref, grade in value.items():
        if isinstance(grade, bool) or not isinstance(grade, int | float) or grade % 1:
            raise ValueError(f"the grade of {quote(ref)} is {spelt(grade, 20)}, not a whole number")
    if len(names_in(value)) < len(value):
        raise ValueError("it grades one ref twice")
    return value


class RelevanceLane(RankedLane[Ranking]):
    name = "relevance"
    question = "Did it rank the relevant documents first?"
    requires = ("expected.grades",)
    gold = (
        GoldField(
            "expected.grades",
            "any",
            "each judged ref's grade; 0 is not relevant",
            parse=_grades,
            grades_refs=(0, 1, 2, 3),
            hint='Each ref\'s grade, as JSON: {"a": 2, "b": 0}. 0 is not relevant.',
            example="{a: 2, b: 0}",
            needs="graded judgements",
            effort=4,
        ),
    )
    has_own_gold = True
    prediction = Ranking
    uses_k = True
    leading_metric = "ndcg_at_k"
    caveats = ("A document that nobody judged counts as not relevant.",)
    instruction = "Rank the documents by their relevance to the query, best first."
    metrics = by_name(
        Metric(
            "ndcg_at_k",
            "mean",
            "all cases",
            "DCG of the first k places over the best possible, with each grade as its gain",
        ),
        Metric(
            "map",
            "mean",
            "all cases",
            f"the mean precision at each relevant ref, or 0 if it is left out. {_RELEVANT}",
        ),
        Metric("mrr", "mean", "all cases", "1 / the place of the first relevant ref"),
        Metric(
            "precision_at_k", "mean", "all cases", "the relevant refs in the first k places, over k"
        ),
        Metric(
            "recall_at_k",
            "mean",
            "all cases",
            "the share of the relevant refs that are in the first k places",
        ),
    )

    def measure(self, case: ReadyCase, prediction: Ranking | None) -> Values:
        gains = _gains(case.gold)
        ranked = [
            gains.get(ref or "", 0) for ref in places_of(prediction.refs if prediction else ())
        ]
        places = [place for place, gain in enumerate(ranked, 1) if gain]
        if not places:
            return dict.fromkeys(("ndcg_at_k", "map", "mrr", "precision_at_k", "recall_at_k"), 0)
        found = sum(place <= case.k for place in places)
        return {
            "ndcg_at_k": dcg(ranked[: case.k]) / dcg(list(gains.values())[: case.k]),
            "map": math.fsum(count / place for count, place in enumerate(places, 1)) / len(gains),
            "mrr": 1 / places[0],
            "precision_at_k": found / case.k,
            "recall_at_k": found / len(gains),
        }

    def show_gold(self, case: ReadyCase) -> str:
        return ", ".join(f"{ref} ({gain})" for ref, gain in _gains(case.gold).items()) or "nothing"

    def show_answer(self, case: ReadyCase, prediction: Ranking) -> str:
        return ", ".join(prediction.refs) or "nothing"

    def is_gold(self, shown_gold: str, ref: str) -> bool:
        return f", {ref} (" in f", {shown_gold}"

    def known_refs(self, case: ReadyCase) -> set[str]:
        return {*case.refs, *case.gold["grades"]}

    def warnings(self, answers: Answers[Ranking], spec_ids: Collection[str]) -> Iterator[str]:
        ranked = [(case, prediction.refs) for case, prediction in answers if prediction.ranking]
        if ranked and all(case.gold["grades"].keys().isdisjoint(refs) for case, refs in ranked):
            judged = next(iter(ranked[0][0].gold["grades"]))
            yield (
                f"ranked {quote(ranked[0][1][0])}, but never a judged ref, such as {quote(judged)}"
            )

    def right_prediction(self, case: Row) -> Row:
        return {"ranking": list(_gains(case["expected"]))}

    def relevance(self, case: Row) -> dict[str, int]:
        return {as_name(ref): int(grade) for ref, grade in case["expected"]["grades"].items()}

    def natural_form(self, case: Row) -> Row:
        return {"grades": self.relevance(case)}


def _gains(expected: Mapping[str, Any]) -> dict[str, int]:
    """Return the grades of the relevant refs, highest first."""
    grades = sorted(expected["grades"].items(), key=lambda pair: -pair[1])
    return {as_name(ref): int(grade) for ref, grade in grades if grade > 0}
