from collections import Counter

import pytest

from goldcase import RunError
from goldcase.core import limits
from tests.scoring.support import compiled, errors, fractions, routing_cases, with_command
from tests.support import rows

ECHOES = "SELECT count(*) FROM scores WHERE explanation ->> 'of' = case_id"


def test_each_misbehaviour_costs_only_its_own_case(bench):
    source = """
        for case in cases:
            match case["case_id"]:
                case "crash": raise ValueError("boom")
                case "hang": time.sleep(600)
                case "mute": continue
                case "flood":
                    while True: print("still here " * 50)
                case "told":
                    print(json.dumps({"case_id": "told", "error": "quota"}))
                    continue
                case "twice": answer(case, of="twice")
                case "noise":
                    print("starting\\n[1]\\n{")
                    print(json.dumps({"level": "info", "case_id": "noise", "status": 200}))
                    answer({"case_id": "a"}, of="a")
                    print("50%... ", end="")
            answer(case, of=case["case_id"])
    """
    expected = {"crash": "crash", "told": "crash"} | dict.fromkeys(
        ["hang", "mute", "flood"], "timeout"
    )
    workspace = with_command(bench, source, ids=["a", *expected, "noise", "twice", "z"])
    result = workspace.score("s", timeout=2)
    assert errors(workspace) == expected
    assert rows(workspace, ECHOES) == [(4,)]
    assert 'exited with code 1; it printed "ValueError: boom"' in result.failures[0]["detail"]
    assert (bench.root / "runs" / result.run_id / "scorer.log").stat().st_size <= limits.LOG_BYTES


def test_noise_is_counted(bench):
    source = "for case in cases: print('hello'); print('log', file=sys.stderr); answer(case)"
    result = with_command(bench, source).score("s")
    assert (result.passed, result.run["noise_lines"]) == (True, 3 * 2 * 2)


@pytest.mark.parametrize(
    "loop",
    [
        "for case in reversed(list(cases)): tell(case)",
        "tell(next(cases))",
        "for case in cases: time.sleep(0.7); tell(case)",
        "for c in list(cases): log(c); print(json.dumps(dict(action='ask', of=c['case_id'])))",
    ],
    ids=["out of order at the end", "one and gone", "slow", "nameless at the end"],
)
def test_however_it_answers_each_call_is_made_once_and_matched_to_its_case(bench, loop):
    source = (
        "def log(case): print(case['case_id'], file=open('calls', 'a'))\n"
        f"def tell(case): log(case); answer(case, of=case['case_id'])\n{loop}"
    )
    workspace = with_command(bench, source, ids="abcde")
    assert workspace.score("s").passed
    assert rows(workspace, ECHOES) == [(5,)]
    assert Counter((bench.root / "calls").read_text().split()) == dict.fromkeys("abcde", 2)


@pytest.mark.parametrize(
    ("fault", "error"), [("sys.exit(1)", "crash"), ("time.sleep(600)", "timeout")]
)
def test_a_fault_in_a_batch_is_traced_to_its_case(bench, fault, error):
    source = f"""
        batch = list(cases)
        print(len(batch), file=open("sizes", "a"))
        for case in reversed(batch):
            if case["case_id"] == "e": {fault}
            answer(case)
    """
    workspace = with_command(bench, source, "timeout = 3", ids="abcdefg")
    assert fractions(workspace.score("s"))["action_accuracy"] == (6, 7)
    assert errors(workspace) == {"e": error}
    assert max(map(int, (bench.root / "sizes").read_text().split())) > 1


def test_a_slow_command_that_quits_when_its_input_ends(bench):
    source = """
        import threading
        for case in cases:
            threading.Timer(0.9, answer, [case]).start()
        os._exit(0)
    """
    assert with_command(bench, source, ids="ab").score("s").passed


def test_a_command_that_reads_nothing_does_not_end_goldcase(bench):
    cases = [case | {"input_text": "秋" * 100_000} for case in routing_cases("a", "b")]
    workspace = compiled(bench, cases, '[scorers.s]\ncommand = "exit 7"')
    assert bench.run("score", "s").returncode == 1
    assert errors(workspace) == {"a": "crash", "b": "crash"}


def test_an_endless_line_is_refused(bench):
    workspace = with_command(bench, "while True: print('x' * 65536, end='')", ids="a")
    assert "over the limit of 32 MiB" in workspace.score("s").failures[0]["detail"]


@pytest.mark.parametrize(
    ("printed", "detail"),
    [
        ("dict(case_id=case['case_id'], decision='ask')", 'no "action"'),
        ("dict(action='ask'), indent=2", "not JSON on one line"),
    ],
)
def test_an_answer_of_the_wrong_form_is_named_and_not_paid_for_twice(bench, printed, detail):
    source = f"for case in cases: print(1, file=open('calls', 'a')); print(json.dumps({printed}))"
    result = with_command(bench, source).score("s")
    assert [detail in row["detail"] for row in result.failures] == [True] * 3
    assert (bench.root / "calls").read_text() == "1\n" * 3


def test_a_log_line_with_the_lanes_key_is_no_answer(bench):
    source = "for case in cases: print(json.dumps(dict(level=30, action='start'))); answer(case)"
    assert fractions(with_command(bench, source).score("s"))["action_accuracy"] == (3, 3)


def test_surplus_answers_without_a_case_id_cannot_be_matched(bench):
    source = "for case in cases: print((json.dumps(dict(action='ask')) + '\\n') * 2)"
    with pytest.raises(RunError, match="more answers than it was asked for"):
        with_command(bench, source).score("s")


def test_a_missing_program(bench):
    workspace = compiled(bench, routing_cases("a"), '[scorers.s]\ncommand = ["node rank.js"]')
    with pytest.raises(RunError, match=r'cannot start "node rank.js"'):
        workspace.score("s")
