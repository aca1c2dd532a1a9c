"""No useless system beats chance, and a perfect one is always right, in any lane and form."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from goldcase.core.config.privacy import PrivacyConfig
from goldcase.core.config.scoring import ScoringConfig
from goldcase.core.privacy.masks import new_key
from goldcase.core.privacy.scanner import Scanner
from goldcase.lanes.registry import LANES
from goldcase.scoring.calls import Reply
from goldcase.scoring.case_scores import missed, score_rows
from goldcase.scoring.forbidden import ForbiddenFields
from goldcase.scoring.replies import checked
from goldcase.scoring.runners.env_mask import EnvMask
from tests.lanes.support import ready
from tests.model_output.forms import FORMS

CASES = 4  # each with another gold, so chance is one case
NAMES = ["ask", "confirm", "gather", "no_search"]
POOL = [f"other{n}" for n in range(12)] + NAMES
FORBIDDEN = ForbiddenFields(ScoringConfig(), Scanner(PrivacyConfig(), new_key()))


def ranking(names):
    return {"ranking": [{"candidate_ref": name, "match_level": "strong"} for name in names]}


def writes(names):
    return {"writes": [{"op": "revoke", "contact": name} for name in names]}


def calls(names):
    return {"calls": [{"name": "act", "arguments": {"how": name}} for name in names]}


# For each lane, the gold and the prediction that name these things.
LANE_TABLE = {
    "answer": (lambda names: {"answer": names}, lambda names: {"answer": " or ".join(names)}),
    "routing": (lambda names: {}, lambda names: {"action": " ".join(names)}),
    "retrieval": (lambda names: {}, ranking),
    "ranking": (lambda names: {}, ranking),
    "temporal": (lambda names: {"current_role": {"title": " ".join(names)}},) * 2,
    "mutation_safety": (writes, writes),
    "labels": (lambda names: {"labels": names},) * 2,
    "sets": (lambda names: {"direct": names},) * 2,
    "replay": (lambda names: {"used": names}, ranking),
    "relevance": (lambda names: {"grades": dict.fromkeys(names, 1)}, ranking),
    "tool_calls": (calls, calls),
}


def cases_of(lane):
    given = {"question": "Which?", "choices": NAMES}
    return [
        replace(
            ready(lane, LANE_TABLE[lane][0]([name]), given=given, shared=LANES[lane]),
            case_id=name,
            refs=POOL,
            gold_target=name,
            expected_action=name if lane == "routing" else "confirm",
            as_of=datetime(2026, 1, 1, tzinfo=UTC),
        )
        for name in NAMES
    ]


def in_form(form, prediction):
    if form is None:
        return prediction
    if isinstance(prediction, dict) and len(prediction.get("calls", ())) == 1:
        return form(None, prediction["calls"][0])
    return form(prediction if isinstance(prediction, str) else json.dumps(prediction), None)


def right_cases(lane, system):
    asked = [
        (case, [checked(case, Reply(system(case, place)), FORBIDDEN, EnvMask({}, {}))])
        for place, case in enumerate(cases_of(lane))
    ]
    return sum(
        not row["error"]
        and (missed(LANES[lane], row) == [] or row["metrics"].get("ndcg_at_k") == 1)
        for row in score_rows(asked)
    )


def test_every_built_in_lane_is_in_the_table():
    assert LANE_TABLE.keys() == LANES.keys()


@pytest.mark.parametrize("form", [None, *FORMS])
@pytest.mark.parametrize("lane", LANE_TABLE)
def test_only_a_perfect_system_is_right_beyond_chance(lane, form):
    def naming(names):
        return in_form(form, LANE_TABLE[lane][1](names))

    def failing(case, _):
        said = naming([case.case_id])
        outage = {"status_code": 503}
        return said | outage if isinstance(said, dict) else {"messages": said} | outage

    systems = {
        "perfect": lambda case, _: naming([case.case_id]),
        "constant": lambda *_: naming(NAMES[:1]),
        "empty": lambda *_: naming([]),
        "silent": lambda *_: in_form(form, ""),
        "echoing": lambda case, _: in_form(form, case.input),
        "naming every option": lambda *_: naming(NAMES if lane in ("answer", "labels") else POOL),
        "right, but failing": failing,
        "failing": lambda *_: {"error": {"code": 500, "message": "Overloaded"}},
        "answering another case": lambda _, place: naming([NAMES[place - 1]]),
    }
    found = {name: right_cases(lane, system) for name, system in systems.items()}
    assert found == dict.fromkeys(systems, 0) | {"perfect": CASES, "constant": 1}
