"""The example's scorers give the result of the study that it is modelled on."""

import json
from datetime import UTC, datetime

import pytest

from goldcase.scoring import run
from tests.scoring.support import by_metric, fractions

REPLAY = "synthetic_candidate_replay"


def test_before_and_after(example_copy):
    result = example_copy.compare("before", "after", fail_on_regression=True)
    found = {
        name: (row["before"], row["after"], row["p_value"], row["verdict"])
        for name, row in by_metric(result, provenance=REPLAY).items()
    }
    assert found["top1"] == (3 / 8, 8 / 8, 0.0625, "inconclusive")
    assert found["abstain_accuracy"] == (2 / 4, 4 / 4, 0.5, "inconclusive")
    assert found["false_strong"] == (2, 0, 0.5, "inconclusive")
    assert found["wrong_strong"][:2] == (3, 0)
    assert found["recall_at_3"] == (1, 1, 1, "unchanged")
    assert (result.before.passed, result.after.passed, result.passed) == (False, True, True)
    rumour = result.changed[-1]
    assert json.loads(rumour["before"]["explanation"])["c1"]["score"] == 80
    assert json.loads(rumour["after"]["explanation"])["c1"]["unverified"] == ["company", "title"]


@pytest.mark.parametrize(
    ("scorer", "metric", "expected"),
    [
        ("router", "action_accuracy", (6, 6)),
        ("namesakes", "recall_at_3", (1, 3)),
        ("roles", "current_role_accuracy", (2, 2)),
        ("corrections", "revocation_accuracy", (2, 3)),
    ],
)
def test_the_other_lanes(example_copy, monkeypatch, scorer, metric, expected):
    monkeypatch.setattr(run, "now", lambda: datetime(2026, 9, 1, tzinfo=UTC))  # before gold expires
    result = example_copy.score(scorer)
    assert (result.passed, fractions(result)[metric]) == (True, expected)
