"""The interface of a lane, and the case that a lane is given to score."""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import polars as pl

from goldcase.core.results import Row, Rows
from goldcase.lanes.gold import GoldField
from goldcase.lanes.metrics import Metric, by_name, repeat_metric
from goldcase.lanes.predictions import Prediction
from goldcase.model_output.reply import ModelReply
from goldcase.model_output.text import decoded, unfenced
from goldcase_schemas.fields import GOLD_FIELDS, INPUT_FIELDS

# A case's value for each metric. It is absent if the metric is not about the case, and None if
# it is not known.
Values = dict[str, float | None]
Tally = tuple[str, str | None, str | None]  # the field, the gold's label, and the scorer's
AnyPrediction = TypeVar("AnyPrediction", bound=Prediction)


@dataclass(frozen=True)
class ReadyCase:
    """A case that can be scored in one lane. Its free-form fields are JSON text, as in `cases`."""

    lane: Lane[Any]
    case_id: str
    source: str
    provenance: str
    status: str
    split: str
    family_id: str
    input_sha256: str
    case_sha256: str
    input: str | None
    input_text: str | None
    input_clues: str | None
    candidate_snapshot: str | None
    snapshot_status: str | None
    gold_target: str | None
    expected_action: str | None
    expected: str | None
    refs: list[str]
    as_of: datetime | None  # the time up to which a source's age is counted
    zone: tzinfo  # for times that are written without one
    k: int  # how many places of a ranking count
    sampling: str | None = None
    also_given: Mapping[str, Any] = field(default_factory=dict)  # such as a corpus

    @cached_property
    def gold(self) -> dict[str, Any]:
        return dict(json.loads(self.expected or "{}"))

    @property
    def text(self) -> str:
        return "\n".join(getattr(self, name) or "" for name in (*INPUT_FIELDS, *GOLD_FIELDS))

    def request(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """Return all that a scorer may see of the case."""
        return {
            "case_id": self.case_id,
            "lane": self.lane.name,
            **({} if self.input is None else {"input": json.loads(self.input)}),
            "input_text": self.input_text,
            "input_clues": json.loads(self.input_clues or "null"),
            "candidate_snapshot": json.loads(self.candidate_snapshot or "null"),
            "params": params,
            **self.also_given,
        }


Answers = Sequence[tuple[ReadyCase, AnyPrediction]]


class Lane(ABC, Generic[AnyPrediction]):
    """One question that cases can test, with its gold, rules, predictions, metrics and prompt.

    A subclass sets the attributes without a default, and writes the three abstract methods.
    """

    name: str
    question: str
    guidelines: str | None = None  # for labellers
    owner: str | None = None

    # What a case needs.
    requires: tuple[str, ...]
    gold: tuple[GoldField, ...] = ()
    has_own_gold: bool = False  # so in other lanes' cases, those keys may have any shape
    options: tuple[str, ...] = ()  # the attributes that its table in goldcase.toml may set
    alternatives: Mapping[str, str] = {}  # a required field, and another that will do instead
    claim_scope: str | None = None  # the scope that puts a case in this lane
    expires: bool = False  # its gold holds only until `valid_until`, so its cases are rolling
    is_always_listed: bool = False  # `lane_readiness` has its row even if it has no case

    # What a scorer answers.
    prediction: type[AnyPrediction]
    keys: tuple[str, ...]  # any of these makes a JSON object a prediction
    has_common_keys: bool = False  # so in other lanes they are as likely to be a log line's
    takes_any_prediction: bool = False
    metrics: Mapping[str, Metric] = by_name()
    judge_metric: str | None = None  # the metric that --judge fills
    uses_k: bool = False
    rules_since: tuple[int, ...] = ()  # runs of earlier releases have other values

    # How results are reported.
    always_shows_stability: bool = False
    explains_problems: bool = False  # it has `problems`
    leading_metric: str | None = None  # changed cases are sorted by how far it moved
    change_words: Mapping[str, str] = {}  # its own words for "better" and "worse"
    wrong_heading: str | None = None
    caveats: tuple[str, ...] = ()

    # How other tools are asked.
    instruction: str
    reply_form: str
    is_ranked: bool = False  # so TREC can hold it, and it has `relevance`

    @property
    def like(self) -> str:
        """Return the name of the built-in lane whose rules and metrics it has."""
        return type(self).name

    def __repr__(self) -> str:
        """Return all that sets this lane apart from its class, which keys of the cache rely on."""
        settings = {name: value for name, value in vars(self).items() if name != "metrics"}
        return f"{type(self).__name__}({settings})"

    @property
    def settings(self) -> Row:
        """Return the options that goldcase.toml sets for it."""
        return {name: value for name, value in vars(self).items() if name in self.options}

    @property
    def main_metric(self) -> Metric | None:
        """Return the one metric that best sums the lane up, or None if nothing measures it."""
        own = [metric for metric in self.metrics.values() if not metric.is_shared]
        return max(own, key=lambda metric: (metric.is_summary, metric.decides), default=None)

    @property
    def has_tallies(self) -> bool:
        return any(metric.kind == "pooled" for metric in self.metrics.values())

    def changed(self, **attributes: Any) -> Self:
        """Return a copy of the lane with other attributes, such as a name or metrics."""
        lane = copy(self)
        vars(lane).update(attributes)
        return lane

    def blocking_rules(self) -> dict[str, pl.Expr]:
        """Return each reason that blocks a case here, with its test on the frame of cases."""
        return {}

    def invalid_gold(self, values: Mapping[str, Any], refs: Collection[str]) -> dict[str, str]:
        """Return each gold field that no prediction could match, with the cause."""
        return {}

    def can_score(self, case: ReadyCase) -> bool:
        """Return whether a case has what scoring needs, which an older build may not ensure."""
        return True

    def unscorable(self, cases: Sequence[ReadyCase]) -> tuple[str, str] | None:
        """Return the cause and the fix, if its options keep these cases from being scored."""
        return None

    def parse(self, prediction: Any) -> AnyPrediction:
        """Return a scorer's answer as a model, or raise pydantic's ValidationError."""
        return self.prediction.model_validate(prediction)

    def prepared(self, case: ReadyCase, prediction: Any) -> Any:
        """Return a prediction as it is stored, or raise ValueError if it is no answer."""
        return prediction

    def for_run(self, predictions: Iterable[tuple[ReadyCase, Any]]) -> Self:
        """Return the lane as it reads one run, where the whole run shows what an answer means."""
        return self

    def from_reply(self, case: ReadyCase, reply: ModelReply) -> Any:
        """Return the prediction that a model's reply means, or raise ValueError with the cause."""
        return self.from_text(case, reply.text)

    def from_text(self, case: ReadyCase, text: str) -> Any:
        """Return the prediction that a model's text means: JSON, fenced or not, or one word."""
        bare = re.sub(r'\A"([^"\\]*)"\Z', r"\1", unfenced(text))
        return self.from_output(case, decoded(bare)) if bare else None

    def from_output(self, case: ReadyCase, output: Any) -> Any:
        """Return the prediction that a model's bare list, word or number means."""
        return output

    def from_ranked(self, ranked: Sequence[tuple[str, float]]) -> dict[str, Any]:
        """Return the prediction that a TREC run's names and scores mean."""
        return {"ranking": [{"candidate_ref": name, "score": score} for name, score in ranked]}

    @abstractmethod
    def measure(self, case: ReadyCase, prediction: AnyPrediction | None) -> Values:
        """Return the case's value for each metric. The prediction is None if the scorer failed."""

    @abstractmethod
    def show_gold(self, case: ReadyCase) -> str: ...

    @abstractmethod
    def show_answer(self, case: ReadyCase, prediction: AnyPrediction) -> str:
        """Return a text that is equal for two predictions that decide the same."""

    def show_remark(self, prediction: AnyPrediction) -> str:
        """Return what reports add after the answer."""
        return ""

    def problems(self, case: ReadyCase, prediction: AnyPrediction) -> list[str]:
        """Return what is wrong with an answer, where that is not plain from the gold beside it."""
        return []

    def given_text(self, prediction: Any) -> str:
        """Return the text in an unchecked prediction that the system was only given."""
        return ""

    def known_refs(self, case: ReadyCase) -> set[str]:
        """Return the names that a ranking of this case could have."""
        return {*case.refs, str(case.gold_target)}

    def tally(self, case: ReadyCase, prediction: AnyPrediction | None) -> Iterable[Tally]:
        """Return the pairs of gold and predicted labels from which pooled metrics are counted."""
        return ()

    def find_metric(self, name: str) -> Metric:
        """Return the metric that a gate names, or raise KeyError."""
        return repeat_metric(name) or self.metrics[name]

    def warnings(self, answers: Answers[AnyPrediction], spec_ids: Collection[str]) -> Iterable[str]:
        """Return signs that the scorer misread the contract, each to follow the scorer's name."""
        return ()

    def can_regress(self, provenance: str) -> bool:
        return True

    def conclusions(self, metrics: Rows) -> list[tuple[str, bool]] | None:
        """Return its own sentences on a comparison, each with whether the evidence shows it."""
        return None

    def word_for(self, verdict: str) -> str:
        return self.change_words.get(verdict, verdict)

    def right_prediction(self, case: Row) -> Row:
        """Return the prediction that matches an exported case's gold."""
        gold = case["expected"] or {}
        return {key: gold[key] for key in self.keys if gold.get(key) is not None}

    def natural_form(self, case: Row) -> Row:
        """Return an exported case's gold as other tools' own datasets have it, if they do."""
        return {}

    def relevance(self, case: Row) -> dict[str, int]:
        """Return the gain of each relevant ref of an exported case, if the lane `is_ranked`."""
        return {}
