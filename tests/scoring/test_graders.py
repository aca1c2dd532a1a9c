"""Users' own lanes and graders. Expected values are worked by hand."""

import pytest

from goldcase import ConfigError, RunError
from goldcase.compile.config import parse_config
from tests.scoring.support import PYTHON, by_metric, fractions, with_saved
from tests.support import gold_case, holdout_source, rows

LANE = '[lanes.qa]\ngold = { answer = "text" }\n'
GRADER = LANE + '[graders.g]\nlanes = ["qa"]\n'
FUNCTION = GRADER + 'python = "g.py:grade"\n'
GATE = '[[gates]]\nlane = "qa"\nmin = { g = 0.5 }\n'
EQUAL = "case['prediction']['answer'] == case['expected']['answer']"


def question(name):
    return gold_case(name, lanes=["qa"], input={"q": name}, expected={"answer": name})


def answers(**by_case):
    return {name: {"answer": answer} for name, answer in by_case.items()}


def grader(bench, value=EQUAL):
    log = "print(case['case_id'], file=(log := open('calls', 'a'))); log.close()"
    bench.write("g.py", f"def grade(case):\n    {log}\n    return {value}\n")


def graded(bench, value=EQUAL, settings=FUNCTION, **more):
    grader(bench, value)
    return with_saved(
        bench, list(map(question, "abc")), settings, s=answers(a="a", b="b", c="x"), **more
    )


def calls(bench):
    return "".join((bench.root / "calls").read_text().split())


def test_a_grade_is_paid_for_once_for_each_prediction(bench):
    workspace = graded(bench, settings=FUNCTION + GATE, t=answers(a="a", b="x", c="x"))
    result = workspace.compare("s", "t")
    assert (fractions(result.before)["g"], fractions(result.after)["g"]) == ((2, 3), (1, 3))
    assert (result.before.passed, result.after.passed, calls(bench)) == (True, False, "abcb")
    assert [(case["case_id"], case["change"]) for case in result.changed] == [("b", "worse")]
    assert fractions(workspace.score("t"))["g"] == (1, 3)
    assert calls(bench) == "abcb"


def test_a_change_to_a_file_that_the_grader_read_is_graded_again(bench):
    bench.write("right.txt", "a")
    workspace = graded(
        bench, "case['case_id'] in __import__('pathlib').Path('right.txt').read_text()"
    )
    first = workspace.score("s")
    bench.write("right.txt", "abc")
    second = workspace.score("s")
    assert (fractions(first)["g"], fractions(second)["g"]) == ((1, 3), (3, 3))
    with pytest.raises(RunError, match="changed between the two runs"):
        workspace.compare(first.run_id, second.run_id)


def test_a_stored_run_is_graded_again_without_its_scorer(bench):
    workspace = graded(bench)
    first = workspace.score("s")
    (bench.root / "s.jsonl").unlink()
    grader(bench, "{'value': case['prediction']['answer'] == 'x', 'reason': 'no x'}")
    again = workspace.score(first.run_id)
    assert (again.run["regraded_from"], again.run["scorer"]) == (first.run_id, "s")
    assert [(case["case_id"], case["reason"]) for case in again.wrong] == [
        ("a", "no x"),
        ("b", "no x"),
    ]


@pytest.mark.parametrize("value", ["1 / 0", "None", "'false'", "float('nan')", "{'score': 1}"])
def test_a_grader_that_fails_fails_the_run_and_its_gate(bench, value):
    result = graded(bench, f"True if case['case_id'] != 'c' else {value}", FUNCTION + GATE).score(
        "s"
    )
    assert [failure["case_id"] for failure in result.failures] == ["c"]
    assert [check["passed"] for check in result.gates] == [True, False]


@pytest.mark.parametrize(
    ("value", "better", "kind", "mean"),
    [
        ("True", "higher", "rate", 2 / 3),
        ("False", "lower", "rate", 1 / 3),
        ("1", "higher", "mean", 2 / 3),
        ("0.6", "higher", "mean", 0.4),
        ("4", "higher", "mean", 4),
    ],
)
def test_a_missing_prediction_gets_the_worst_value_of_the_scale(bench, value, better, kind, mean):
    workspace = graded(bench, value, FUNCTION + f'better = "{better}"\n', t=answers(a="a", b="b"))
    row = by_metric(workspace.score("t"))["g"]
    assert (row["kind"], row["value"]) == (kind, pytest.approx(mean))


def test_a_command_is_asked_again_when_a_script_of_the_workspace_changes(bench):
    workspace, results = graded(bench, settings=GRADER + f'command = [{PYTHON}, "-m", "m"]\n'), []
    for value in (True, False, False):
        bench.write("m.py", f"import sys\nfor line in sys.stdin: print({value})")
        results.append(workspace.score("s"))
    assert [fractions(result)["g"] for result in results] == [(3, 3), (0, 3), (0, 3)]
    assert rows(workspace, "SELECT count(*) FROM grades WHERE reused") == [(3,)]


@pytest.mark.parametrize("value", ["list(Path('rules').glob('*'))", "Path('rules/a').read_text()"])
def test_a_grader_is_asked_again_when_a_file_that_it_looked_for_appears(bench, value):
    workspace = graded(bench)
    (bench.root / "rules").mkdir()
    body = f"try: return bool({value})\n    except OSError: return False"
    bench.write("g.py", f"from pathlib import Path\ndef grade(case):\n    {body}")
    assert fractions(workspace.score("s"))["g"] == (0, 3)
    bench.write("rules/a", "a rule")
    assert fractions(workspace.score("s"))["g"] == (3, 3)


def test_a_lane_without_a_grader_cannot_pass_a_check_for_regressions(bench):
    workspace = graded(bench, settings=LANE, t=answers(a="x", b="x", c="x"))
    with pytest.raises(RunError, match="qa has no grader"):
        workspace.compare("s", "t", fail_on_regression=True)


def test_a_command_may_print_bare_grades(bench):
    bench.write("c.py", f"import json, sys\nfor case in map(json.loads, sys.stdin): print({EQUAL})")
    workspace = graded(bench, settings=GRADER + f'command = [{PYTHON}, "c.py"]\n')
    assert fractions(workspace.score("s"))["g"] == (2, 3)


def test_a_file_of_grades_must_have_each_case(bench):
    bench.write("g.csv", "case_id,scorer,value\na,s,TRUE\nb,s,no\nc,other,1\n")
    result = graded(bench, settings=GRADER + 'grades = "g.csv"\n').score("s")
    assert (fractions(result)["g"], [row["case_id"] for row in result.failures]) == ((1, 3), ["c"])


def test_a_reason_never_gives_away_the_holdouts_gold(bench):
    grader(bench, "print(case['expected']) or {'value': 0, 'reason': case['expected']['answer']}")
    held = question("held") | {"expected": {"answer": "秘密"}}
    first = holdout_source(bench, held)
    workspace = with_saved(bench, [question("a")], FUNCTION, first, s=answers(a="x", held="x"))
    workspace.score("s", split="all")
    assert rows(workspace, "SELECT case_id, reason FROM grades") == [("a", "a"), ("held", None)]
    assert "秘密" not in str(rows(workspace, "FROM scores") + rows(workspace, "FROM grades"))
    assert list(bench.root.glob("runs/*/*.log")) == []


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (FUNCTION + "judge = true\n" + GATE, "a judge's opinion"),
        (FUNCTION + 'grades = "g.csv"', "in one way"),
        (LANE + GATE, "not a metric of qa"),
        ('[graders.top1]\nlanes = "ranking"\ngrades = "g.csv"', "has a metric of this name"),
        ('[lanes.qa]\ngold = { answer = "string" }', "is not a shape"),
    ],
)
def test_a_bad_table_is_refused(table, cause):
    with pytest.raises(ConfigError, match=cause):
        parse_config('[window]\ntimezone = "UTC"\n' + table)
