"""A run for each value of a param, in one command."""

import json

import pytest

from goldcase import ConfigError
from tests.scoring.support import with_function

SCORER = """
def score(case):
    return {"action": "ask" if case["case_id"] <= case["params"]["last"] else "gather"}
"""


def test_each_value_gets_a_run_and_a_column(bench):
    workspace = with_function(bench, SCORER, 'params = { last = "a", n = 1 }')
    result = json.loads(bench.run("score", "s", "--sweep", "last=a,c", "--format", "json").stdout)
    assert [(run["run"]["scorer"], run["metrics"][0]["numerator"]) for run in result["runs"]] == [
        ("s[last=a]", 1),
        ("s[last=c]", 3),
    ]
    plan = workspace.plan("s", sweep={"last": ["a", "b", "b"], "n": [1, 2]})
    assert sum(row["calls"] for row in plan.calls) == 4 * 3 * 2
    with pytest.raises(ConfigError, match="too many"):
        workspace.score_many("s", sweep={"n": range(101)})
