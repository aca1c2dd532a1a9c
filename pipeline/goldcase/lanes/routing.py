"""The `routing` lane, which tests whether an agent searched, asked or held back."""

from typing import Any

from goldcase.core.results import Row
from goldcase.lanes.base import Lane, ReadyCase, Values
from goldcase.lanes.metrics import Metric, by_name
from goldcase.lanes.predictions import Amount, Prediction, Word, is_one_word


class Routing(Prediction):
    action: Word
    search_calls: Amount | None = None


class RoutingLane(Lane[Routing]):
    name = "routing"
    question = "Did the agent search, ask or hold back?"
    requires = ("expected_action",)
    claim_scope = "routing"
    is_always_listed = True
    prediction = Routing
    keys = ("action",)
    instruction = "Decide what to do next."
    reply_form = '{"action": "confirm" | "ask" | "gather" | "no_search"}'
    metrics = by_name(
        Metric(
            "action_accuracy",
            "rate",
            "all cases",
            "1 if `action` is the `expected_action`",
            decides=True,
        ),
        Metric(
            "no_search_precision",
            "rate",
            "cases answered with `no_search`",
            "1 if that was expected",
            scorer_picks_cases=True,
        ),
        Metric("ask_recall", "rate", "cases that expect `ask`", "1 if `action` is `ask`"),
        Metric(
            "search_calls", "mean", "cases that report it", "`search_calls`", lower_is_better=True
        ),
    )

    def from_output(self, case: ReadyCase, output: Any) -> Any:
        return {"action": output} if is_one_word(output) else output

    def measure(self, case: ReadyCase, prediction: Routing | None) -> Values:
        action = prediction.action if prediction else None
        is_right = action == case.expected_action
        values: Values = {"action_accuracy": is_right}
        if action == "no_search":
            values["no_search_precision"] = is_right
        if case.expected_action == "ask":
            values["ask_recall"] = is_right
        return values | {"search_calls": prediction.search_calls if prediction else None}

    def show_gold(self, case: ReadyCase) -> str:
        return str(case.expected_action)

    def show_answer(self, case: ReadyCase, prediction: Routing) -> str:
        return prediction.action

    def right_prediction(self, case: Row) -> Row:
        return {"action": case["expected_action"]}
