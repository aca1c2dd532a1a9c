"""Did the agent search, ask or hold back?"""

from goldcase.scoring.lanes.base import Marker, Values
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.predictions import Routing


def _measure(case: ReadyCase, prediction: Routing | None) -> Values:
    action = prediction.action if prediction else None
    is_right = action == case.expected_action
    values: Values = {"action_accuracy": is_right}
    if action == "no_search":
        values["no_search_precision"] = is_right
    if case.expected_action == "ask":
        values["ask_recall"] = is_right
    return values | {"search_calls": prediction.search_calls if prediction else None}


MARKER = Marker[Routing](
    _measure, gold=lambda case: str(case.expected_action), answer=lambda routed: routed.action
)
