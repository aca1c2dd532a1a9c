"""The `replay` lane, which measures how close new picks are to what was used in the past."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import polars as pl

from goldcase.core.results import Row, Rows
from goldcase.lanes.base import ReadyCase, Values
from goldcase.lanes.gold import GoldField
from goldcase.lanes.metrics import Metric, by_name
from goldcase.lanes.predictions import names_in
from goldcase.lanes.ranked_lists import Candidates, RankedLane, Ranking, dcg, places_of


class Replay(Ranking):
    pool: Candidates | None = None


class ReplayLane(RankedLane[Replay]):
    name = "replay"
    question = "Did it rank what was used?"
    requires = ("candidate_snapshot", "expected.used")
    gold = (
        GoldField(
            "expected.used",
            "texts",
            "the candidates that were used, in order",
            names_refs=True,
            needs="a record of what was used",
            effort=8,
        ),
    )
    prediction = Replay
    uses_k = True
    leading_metric = "ndcg_at_k"
    # The gold is what was picked before, so matching it is not being better.
    change_words = {"better": "closer", "worse": "further"}
    wrong_heading = "Without all that was used"
    caveats = ("Closer to past picks is not the same as better: this system made those picks.",)
    instruction = "Rank the candidates by their use for the input, best first."
    metrics = by_name(
        Metric(
            "ndcg_at_k",
            "mean",
            "all cases",
            "DCG of the first k places over that of the used order; the first of n used items has "
            "gain n, and the last 1",
            negligible=0.02,
        ),
        Metric(
            "missed",
            "count",
            "all cases",
            "the used items that are not in its first k places, or its first n if n were used",
            lower_is_better=True,
            decides=True,
        ),
        Metric(
            "pool_mismatch",
            "count",
            "all cases",
            "1 if its `pool` is not the recorded one, in items or in order",
            lower_is_better=True,
            needs="pool",
        ),
    )

    def blocking_rules(self) -> dict[str, pl.Expr]:
        is_valid = ~pl.col("invalid").list.contains("expected.used")
        listed = pl.when(is_valid).then("expected").str.json_path_match("$.used")
        used = pl.when(listed.str.starts_with("[")).then(listed).str.json_decode(pl.List(pl.String))
        name = pl.element().str.strip_chars().str.normalize("NFC")
        refs = pl.col("refs").list.eval(name)
        found = used.list.eval(name).list.set_intersection(refs).list.len()
        return {
            "nothing_used": used.list.len() == 0,
            "gold_not_in_snapshot": (used.list.len() > 0) & (refs.list.len() > 0) & (found == 0),
        }

    def can_score(self, case: ReadyCase) -> bool:
        return bool(case.gold["used"])

    def measure(self, case: ReadyCase, prediction: Replay | None) -> Values:
        gains = _gains(case.gold["used"])
        picked = _refs(case, prediction.ranking if prediction else [])
        ideal = dcg(islice(gains.values(), case.k))
        pool = prediction.pool if prediction else None
        return {
            "ndcg_at_k": dcg(gains.get(ref or "", 0) for ref in picked[: case.k]) / ideal,
            "missed": len(gains.keys() - picked[: max(case.k, len(gains))]),
            "pool_mismatch": None
            if pool is None
            else names_in(filter(None, _refs(case, pool))) != names_in(case.refs),
        }

    def show_gold(self, case: ReadyCase) -> str:
        return ", ".join(names_in(case.gold["used"]))

    def show_answer(self, case: ReadyCase, prediction: Replay) -> str:
        return ", ".join(prediction.refs) or "nothing"

    def is_gold(self, shown_gold: str, ref: str) -> bool:
        return f", {ref}, " in f", {shown_gold}, "

    def can_regress(self, provenance: str) -> bool:
        return provenance != "weak"

    def conclusions(self, metrics: Rows) -> list[tuple[str, bool]]:
        sentences = []
        for row in metrics:
            if row["metric"] == "ndcg_at_k" and row["verdict"] == "about_the_same":
                same = "The picks are about the same: the mean nDCG moved by less than 0.02."
                sentences.append((same, True))
            elif row["metric"] == "ndcg_at_k":
                side = "closer to" if row["delta"] > 0 else "further from"
                doubt = ", but chance could explain that" * (row["verdict"] == "inconclusive")
                sentences.append((f"The picks are {side} what was used{doubt}.", not doubt))
            elif row["metric"] == "pool_mismatch" and (row["before"] or row["after"]):
                drift = "Where the pool is not the recorded one, nDCG measures that drift too."
                sentences.append((drift, False))
        return sentences

    def right_prediction(self, case: Row) -> Row:
        return {"ranking": case["expected"]["used"]}

    def relevance(self, case: Row) -> dict[str, int]:
        return _gains(case["expected"]["used"])


def _gains(used: Iterable[Any]) -> dict[str, int]:
    """Return each used ref's gain, which is highest for the first and 1 for the last."""
    refs = names_in(used)
    return {ref: len(refs) - place for place, ref in enumerate(refs)}


def _refs(case: ReadyCase, candidates: Candidates) -> list[str | None]:
    """Return the candidates' refs without the corrected ones, which production would drop."""
    marked = case.gold.get("corrected")
    corrected = names_in(marked if isinstance(marked, list) else None)
    refs = places_of(candidate.candidate_ref for candidate in candidates)
    return [ref for ref in refs if ref not in corrected]
