"""The `retrieval` lane, which tests whether a provider found the target."""

from typing import Any, Self

import polars as pl
from pydantic import model_validator

from goldcase.lanes.base import ReadyCase, Values
from goldcase.lanes.metrics import Metric, by_name, measurement
from goldcase.lanes.predictions import Amount, Status
from goldcase.lanes.ranked_lists import IN_TOP_3, Candidates, RankedLane, Ranking
from goldcase_schemas.vocabulary import SYNTHETIC


class Retrieval(Ranking):
    ranking: Candidates = []
    status: Status | None = None
    attempts: Amount | None = None
    cost: Amount | None = None
    latency_ms: Amount | None = None

    @property
    def failed(self) -> bool:
        return self.status in ("failed", "unavailable")

    @model_validator(mode="after")
    def _list_or_reason(self) -> Self:
        if "ranking" not in self.model_fields_set and not (self.failed or self.status == "empty"):
            raise ValueError("it needs a `ranking`, or a `status` that says why there is none")
        return self


class RetrievalLane(RankedLane[Retrieval]):
    name = "retrieval"
    question = "Did the provider find the target?"
    requires = ("candidate_snapshot", "gold_target")
    claim_scope = "identity"
    is_always_listed = True
    prediction = Retrieval
    instruction = "List the candidates that the input may mean, best first."
    metrics = by_name(
        Metric(
            "recall_at_3",
            "rate",
            "cases that are not `unresolved`",
            f"{IN_TOP_3}; `target_absent` is a miss",
            decides=True,
        ),
        Metric(
            "empty_rate",
            "rate",
            "all cases",
            "1 if the list is empty and the search did not fail",
            lower_is_better=True,
        ),
        Metric(
            "failed_rate",
            "rate",
            "all cases",
            "1 if `status` is `failed` or `unavailable`, or on an error",
            lower_is_better=True,
            needs="status",
        ),
        *map(measurement, ("attempts", "cost", "latency_ms")),
    )

    def blocking_rules(self) -> dict[str, pl.Expr]:
        return {"synthetic_snapshot": pl.col("provenance").is_in(SYNTHETIC)}

    def from_snapshot(self, case: ReadyCase) -> dict[str, Any]:
        return super().from_snapshot(case) | {"status": case.snapshot_status}

    def measure(self, case: ReadyCase, prediction: Retrieval | None) -> Values:
        values: Values = {}
        if case.gold_target != "unresolved":
            top = prediction.refs[:3] if prediction and not prediction.failed else []
            values["recall_at_3"] = case.gold_target in top and case.gold_target != "target_absent"
        return values | {
            "empty_rate": not (prediction.ranking or prediction.failed) if prediction else None,
            "failed_rate": prediction is None or prediction.failed,
            "attempts": prediction.attempts if prediction else None,
            "cost": prediction.cost if prediction else None,
            "latency_ms": prediction.latency_ms if prediction else None,
        }

    def show_gold(self, case: ReadyCase) -> str:
        return str(case.gold_target)

    def show_answer(self, case: ReadyCase, prediction: Retrieval) -> str:
        return ", ".join(prediction.refs) or ("failed" if prediction.failed else "nobody")
