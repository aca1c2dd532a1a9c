"""The sets lane, its corpus, its judge, and several scorers at once."""

import json
import random

import pytest
from junitparser import JUnitXml
from sklearn import metrics as sk
from sklearn.preprocessing import MultiLabelBinarizer

from goldcase import ConfigError
from tests.compile.sources.archives import PROPOSAL, archive
from tests.scoring.support import by_metric, fractions, with_saved
from tests.support import gold_case, rows

CHANGES = {"2026-03-01-add-x": (PROPOSAL, ["cli"]), "2026-03-02-add-y": (PROPOSAL, ["db"])}
CODE = """
import os
from pathlib import Path

def look(case):
    files = sorted(at for at in Path(case["corpus"]).rglob("*") if at.is_file())
    return {"direct": ["cli"], "saw": {at.parent.name: at.read_text() for at in files}}

def waver(case):
    direct = ["db"] if "y" in case["case_id"] else [str(os.getpid())]
    return {"direct": direct, "related": [os.getpid()]}

def reasoned(case):
    return {"direct": [{"id": "cli", "reason": case["case_id"]}]}

def judge(case):
    open("judged", "a").write(" ".join(sorted(case)) + "\\n")
    reason = case["prediction"]["direct"][0]["reason"]
    if "y" in reason and os.path.exists("kill"):
        os.remove("kill")
        os.kill(os.getppid(), 9)
    return {"score": 0.5 if "x" in reason else case["params"]["other"]}
"""


def sets_case(case_id, direct, **more):
    return gold_case(
        case_id, lanes=["sets"], expected={"direct": direct, **more}, without=["candidate_snapshot"]
    )


def with_code(bench, other=1):
    bench.write("s.py", CODE)
    extras = {"waver": "deterministic = false", "judge": f"params.other = {other}"}
    names = ("look", "waver", "reasoned", "judge")
    tables = (f'[scorers.{at}]\npython = "s.py:{at}"\n{extras.get(at, "")}\n' for at in names)
    workspace = archive(bench, CHANGES, settings="".join(tables))
    workspace.compile()
    return workspace


def test_the_means_agree_with_scikit_learn(bench):
    chance = random.Random(3)
    gold, direct, related = (
        [chance.sample("abcde", chance.randint(fewest, 3)) for _ in range(50)]
        for fewest in (1, 0, 0)
    )
    cases = [sets_case(f"c{at}", ids) for at, ids in enumerate(gold)]
    said = {f"c{at}": {"direct": direct[at], "related": related[at]} for at in range(50)}
    found = by_metric(with_saved(bench, cases, s=said).score("s"))
    binary = MultiLabelBinarizer().fit(["abcde"]).transform
    both = binary(gold), binary(direct)
    any_tier = binary(gold), binary(direct) | binary(related)
    options = {"average": "samples", "zero_division": 0}
    expected = {
        "direct_precision": sk.precision_score(*both, **options),
        "direct_recall": sk.recall_score(*both, **options),
        "direct_f1": sk.f1_score(*both, **options),
        "exact_direct_match": sk.accuracy_score(*both),
        "any_tier_recall": sk.recall_score(*any_tier, **options),
    }
    assert {name: found[name]["value"] for name in expected} == pytest.approx(expected)
    assert (found["unavailable_rate"]["value"], "reason_quality" in found) == (None, False)


def test_statuses_errors_and_empty_gold(bench):
    cases = [sets_case(name, ["a"], related=["b", "c"]) for name in ("down", "cut", "absent")]
    said = {
        "down": {"status": "unavailable"},
        "cut": {"direct": ["a", "a", "b"], "related": [], "status": "truncated", "tool_calls": 12},
        "none": {"direct": [], "tool_calls": 2},
    }
    found = fractions(with_saved(bench, [*cases, sets_case("none", [])], s=said).score("s"))
    assert found["direct_precision"] == (1.5, 4)
    assert found["direct_recall"] == (2, 4)
    assert found["related_recall"] == (0.5, 3)
    assert found["unavailable_rate"] == found["truncated_rate"] == (1, 4)
    assert found["tool_calls"] == (14, 2)


def test_a_scorer_gets_the_builds_specs_and_no_answer(bench):
    with_code(bench)
    bench.write("raw/p/specs/cli/spec.md", "Created by archiving change add-x. Not add-xy.")
    workspace = bench.configure((bench.root / "goldcase.toml").read_text())
    workspace.compile()
    first = workspace.score("look")
    bench.write("raw/p/specs/db/spec.md", "Later.")
    assert (
        '"raw/p/specs/db/spec.md" changed' in workspace.score("look", build="current").warnings[0]
    )
    ((saw,),) = rows(workspace, "SELECT DISTINCT explanation -> 'saw' FROM scores")
    assert json.loads(saw) == {
        "cli": "Created by archiving change [change]. Not add-xy.",
        "cli-init": "About cli-init.\n",
        "db": "About db.\n",
    }
    workspace.compile()
    assert "different corpora" in workspace.compare(first.run_id, "look").warnings[0]


def test_several_scorers_with_repeats(bench):
    workspace = with_code(bench)
    result = workspace.score_many("look", "waver", repeat=3)
    stability = [fractions(run, provenance="mined")["stability"] for run in result.runs]
    assert (stability, result.passed) == ([(2, 2), (1, 2)], True)

    done = bench.run("score", "look", "judge", "--format", "csv", "--junit", bench.root / "j.xml")
    assert done.returncode == 1
    assert "look,sets,mined,exact_direct_match,0.5" in done.stdout
    assert [suite.failures for suite in JUnitXml.fromfile(str(bench.root / "j.xml"))] == [0, 1]


def test_a_judge_grades_each_answer_once_and_sees_no_gold(bench):
    workspace = with_code(bench)
    assert [row["calls"] for row in workspace.plan("reasoned", judge="judge").calls] == [4, 2]
    result = workspace.score("reasoned", judge="judge")
    assert fractions(result, provenance="mined")["reason_quality"] == (1.5, 2)
    keys = "candidate_snapshot case_id corpus input_clues input_text lane params prediction\n"
    assert (bench.root / "judged").read_text() == keys * 2
    with pytest.raises(ConfigError, match="runs no code"):
        workspace.score("reasoned", judge="snapshot")


def test_a_judges_failure_is_no_grade_and_fails_the_run(bench):
    result = with_code(bench, other=7).score("reasoned", judge="judge")
    row = by_metric(result, provenance="mined")["reason_quality"]
    assert (row["value"], row["unreported"], result.contract["errors"]) == (0.5, 1, 1)
    assert not result.passed
    assert result.failures[0]["detail"].startswith("the judge failed: score is 7")


def test_a_judge_that_reports_an_error_has_failed(bench):
    workspace = with_code(bench)
    bench.write("s.py", CODE + 'def judge(case): return {"score": 1, "error": "rate limit"}')
    assert workspace.score("reasoned", judge="judge").contract["errors"] == 2


def test_grades_are_not_paid_for_twice(bench):
    workspace = with_code(bench)
    bench.write("kill", "")
    assert bench.run("score", "reasoned", "--judge", "judge").returncode == -9
    result = workspace.score("reasoned", judge="judge", resume=True)
    assert fractions(result, provenance="mined")["reason_quality"] == (1.5, 2)
    assert (bench.root / "judged").read_text().count("\n") == 3
