"""The `sets` lane, which tests whether a scorer named the documents that a task needs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from goldcase.core.names import quote
from goldcase.core.results import Row
from goldcase.lanes.base import Answers, Lane, ReadyCase, Values
from goldcase.lanes.gold import GoldField
from goldcase.lanes.metrics import Metric, by_name, measurement
from goldcase.lanes.predictions import (
    Amount,
    Name,
    OpenModel,
    Prediction,
    Status,
    as_name,
    names_in,
)

_OF_NOTHING = "if there is none, 1 for answering none"


def _bare_id(given: Any) -> Any:
    return {"id": given} if isinstance(given, str | int) else given


class Document(OpenModel):
    id: Name


Documents = list[
    Annotated[Document, BeforeValidator(_bare_id, json_schema_input_type=Document | str | int)]
]


class Sets(Prediction):
    direct: Documents = []
    related: Documents | None = None
    status: Status | None = None
    tool_calls: Amount | None = None
    latency_ms: Amount | None = None

    def explanation(self) -> dict[str, Any]:
        """Return its other keys, and those of each document, such as a `reason`."""
        keys = {item.id: item.model_extra for item in (*(self.related or ()), *self.direct)}
        return {name: keys[name] for name in keys if keys[name]} | super().explanation()

    @model_validator(mode="after")
    def _list_or_reason(self) -> Self:
        if "direct" not in self.model_fields_set and self.status in (None, "ok"):
            raise ValueError("it needs `direct`, or a `status` that says why there is none")
        return self


class SetsLane(Lane[Sets]):
    name = "sets"
    question = "Did it name the right documents?"
    requires = ("expected.direct",)
    gold = (
        GoldField(
            "expected.direct",
            "texts",
            "the documents that must be named",
            is_unordered=True,
            names_refs=True,
            needs="direct gold",
            effort=4,
        ),
        GoldField(
            "expected.related",
            "texts",
            "the documents that may be named",
            is_unordered=True,
            names_refs=True,
        ),
    )
    prediction = Sets
    keys = ("direct",)
    has_common_keys = True
    judge_metric = "reason_quality"
    always_shows_stability = True
    instruction = "Name the documents that the task needs."
    reply_form = '{"direct": [id, ...]}'
    is_ranked = True
    metrics = by_name(
        Metric(
            "direct_precision",
            "mean",
            "all cases",
            "the share of its `direct` that is direct gold; 0 for none, unless the gold has none",
        ),
        Metric(
            "direct_recall",
            "mean",
            "all cases",
            f"the share of the direct gold that is in its `direct`; {_OF_NOTHING}",
        ),
        Metric("direct_f1", "mean", "all cases", "the harmonic mean of those two, or 0"),
        Metric(
            "exact_direct_match", "rate", "all cases", "1 if the two sets are equal", decides=True
        ),
        Metric(
            "any_tier_recall",
            "mean",
            "all cases",
            f"the share of the direct gold that is in its `direct` or `related`; {_OF_NOTHING}",
        ),
        Metric(
            "related_recall",
            "mean",
            "cases with some `expected.related`",
            "the share of that which is in its `direct` or `related`",
            needs="related",
        ),
        *(
            Metric(
                f"{status}_rate",
                "rate",
                "all cases",
                f"1 if `status` is `{status}`",
                lower_is_better=True,
                needs="status",
            )
            for status in ("unavailable", "truncated")
        ),
        *map(measurement, ("tool_calls", "latency_ms")),
        Metric(
            judge_metric,
            "mean",
            "all cases, in a run with `--judge`",
            "the judge's `score`",
            is_measurement=True,
            is_optional=True,
        ),
    )

    def invalid_gold(self, values: Mapping[str, Any], refs: Collection[str]) -> dict[str, str]:
        known = names_in(refs)
        return {
            field.name: f"{quote(ref)} is not a candidate of its snapshot"
            for field in self.gold
            for ref in reversed(values.get(field.name, ()))  # so that the first one is named
            if known and as_name(ref) not in known
        }

    def from_output(self, case: ReadyCase, output: Any) -> Any:
        return {"direct": output} if isinstance(output, list) else output

    def known_refs(self, case: ReadyCase) -> set[str]:
        return {*case.refs, *map(str, case.gold.get("direct") or ())}

    def from_ranked(self, ranked: Sequence[tuple[str, float]]) -> dict[str, Any]:
        return {"direct": [{"id": name, "score": score} for name, score in ranked]}

    def measure(self, case: ReadyCase, prediction: Sets | None) -> Values:
        gold, gold_related = _gold(case, "direct"), _gold(case, "related")
        found = (
            None if prediction and prediction.status in ("failed", "unavailable") else prediction
        )
        direct, related = (_ids(found.direct), _ids(found.related)) if found else (set(), set())
        is_exact, hits = found is not None and direct == gold, len(direct & gold)

        def share(part: int, whole: int) -> float:
            return part / whole if whole else is_exact

        values: Values = {
            "direct_precision": share(hits, len(direct)),
            "direct_recall": share(hits, len(gold)),
            "direct_f1": share(2 * hits, len(direct) + len(gold)),
            "exact_direct_match": is_exact,
            "any_tier_recall": share(len((direct | related) & gold), len(gold)),
        }
        if gold_related:
            values["related_recall"] = len((direct | related) & gold_related) / len(gold_related)
        return values | {
            "unavailable_rate": prediction.status == "unavailable" if prediction else None,
            "truncated_rate": prediction.status == "truncated" if prediction else None,
            "tool_calls": prediction.tool_calls if prediction else None,
            "latency_ms": prediction.latency_ms if prediction else None,
        }

    def show_gold(self, case: ReadyCase) -> str:
        return _listed(_gold(case, "direct"))

    def show_answer(self, case: ReadyCase, prediction: Sets) -> str:
        return _listed(_ids(prediction.direct))

    def show_remark(self, prediction: Sets) -> str:
        status = "" if prediction.status in (None, "ok") else f" ({prediction.status})"
        return status + (
            f"; related: {_listed(_ids(prediction.related))}" if prediction.related else ""
        )

    def warnings(self, answers: Answers[Sets], spec_ids: Collection[str]) -> Iterator[str]:
        named = names_in(
            document.id
            for case, prediction in answers
            if "corpus" in case.also_given
            for document in prediction.direct
        )
        if named and spec_ids and set(named).isdisjoint(spec_ids):
            example = quote(min(spec_ids))
            yield f"named {quote(named[0])}, but never the id of a spec, such as {example}"

    def relevance(self, case: Row) -> dict[str, int]:
        return dict.fromkeys(names_in(case["expected"]["direct"]), 1)


def _ids(documents: Documents | None) -> set[str]:
    return set(names_in(document.id for document in documents or ()))


def _gold(case: ReadyCase, tier: str) -> set[str]:
    named = case.gold.get(tier)
    return set(names_in(named if isinstance(named, list) else None))


def _listed(ids: set[str]) -> str:
    return ", ".join(sorted(ids)) or "nothing"
