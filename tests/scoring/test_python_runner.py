import hashlib
import subprocess
import sys
import venv

import pytest

from goldcase import RunError
from tests.scoring.support import compiled, errors, fractions, routing_cases, with_function
from tests.support import rows

ASKS = "def score(case): return {'action': 'ask'}\n"


@pytest.mark.parametrize("jobs", [1, 3])
def test_each_misbehaviour_costs_only_its_own_case(bench, jobs):
    source = """
        import os, signal, sys, time
        print("loading")
        def score(case):
            match case["case_id"]:
                case "hang": time.sleep(600)
                case "raise": raise KeyError("boom \\ud83d")
                case "exit": sys.exit(0)
                case "die": os._exit(3)
                case "kill": os.kill(os.getpid(), signal.SIGKILL)
                case "read": input()
                case "none": return None
                case "list": return ["ask"]
                case "set": return {"action": {"ask"}}
                case "noise": os.write(1, b'{"prediction": {"action": "gather"}}\\n\\xff' * 9000)
            return {"action": "ask", "half": "\\ud83d"}
    """
    expected = dict.fromkeys(["raise", "exit", "die", "kill", "read"], "crash")
    expected |= {"hang": "timeout", "none": "absent", "list": "invalid", "set": "invalid"}
    workspace = with_function(bench, source, ids=[*expected, "noise", "z"])
    result = workspace.score("s", jobs=jobs, timeout=2)
    assert errors(workspace) == expected
    assert fractions(result)["action_accuracy"] == (2, 11)
    assert result.contract == {"errors": 9, "nondeterministic": 0, "forbidden_fields": 0}
    assert result.run["noise_lines"] > 18_000
    details = {row["case_id"]: row["detail"] for row in result.failures}
    assert details["raise"].startswith("crash: KeyError at s.py:7: 'boom")
    assert "Traceback" in (bench.root / "runs" / result.run_id / "scorer.log").read_text()


def test_an_async_function_keeps_one_event_loop_and_may_return_objects(bench):
    source = """
        from __future__ import annotations
        import asyncio, dataclasses, datetime, decimal
        loops = set()
        @dataclasses.dataclass
        class Answer:
            action: str
            more: list
        async def score(case):
            loops.add(asyncio.get_running_loop())
            return Answer("ask", [len(loops), datetime.date(2026, 1, 2), decimal.Decimal("0.5")])
    """
    workspace = with_function(bench, source)
    assert workspace.score("s").passed
    assert rows(workspace, "SELECT DISTINCT explanation FROM scores") == [
        ('{"more":[1,"2026-01-02",0.5]}',)
    ]


def test_jobs_run_side_by_side(bench):
    source = """
        import glob, time
        def score(case):
            open(case["case_id"] + ".here", "w").close()
            while len(glob.glob("*.here")) < 3:
                time.sleep(0.01)
            return {"action": "ask"}
    """
    assert with_function(bench, source).score("s", jobs=3).passed


def test_the_users_interpreter_environment_and_setup(bench):
    venv.create(bench.root / "own env", symlinks=True)
    (site,) = bench.root.glob("own env/lib/*/site-packages")
    (site / "theirs.py").write_text("import os\nACTION = os.environ['A'] + open('made').read()")
    source = "import theirs\ndef score(case): return {'action': theirs.ACTION}"
    settings = 'interpreter = "own env/bin/python"\nenv.A = "as"\nsetup = "printf k > made"'
    assert fractions(with_function(bench, source, settings).score("s"))["ask_recall"] == (3, 3)


@pytest.mark.parametrize("target", ["app.rank:Ranker.score", "app/rank.py:Ranker.score"])
def test_a_module_of_a_package_whose_hash_covers_what_it_imports(bench, target):
    bench.write("app/__init__.py", "")
    bench.write("app/rank.py", "from .rules import score\nclass Ranker: score = score")
    bench.write("app/rules.py", ASKS)
    workspace = compiled(bench, routing_cases("a"), f'[scorers.s]\npython = "{target}"')
    first = workspace.score("s")
    bench.write("app/rules.py", ASKS + "# changed")
    assert first.passed
    assert first.run["source_sha256"] != workspace.score("s").run["source_sha256"]
    assert list(bench.root.rglob("__pycache__")) == []


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        ("import absent", "", "ModuleNotFoundError at s.py:1: No module named 'absent'"),
        ("def score(:", "", r"SyntaxError.*s.py, line 1"),
        ("def scor(case): ...", "", "has no attribute 'score'"),
        ("import os; os._exit(4)", "", "exited with code 4"),
        (ASKS, 'interpreter = "gone/python"', "cannot start"),
        (ASKS, 'setup = "echo no lock file >&2; exit 1"', "setup failed.*no lock file"),
        (ASKS, 'rev = "v1"', 'cannot find the revision "v1"'),
    ],
)
def test_a_scorer_that_cannot_start_is_an_error_and_leaves_no_run(bench, source, settings, message):
    with pytest.raises(RunError, match=f"scorers.s: .*{message}"):
        with_function(bench, source, settings).score("s")
    assert list(bench.root.glob("runs/*")) == []


def git(root, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    command = ["git", "-C", root, *identity, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def repository(bench):
    """Revision v1 says "old" twice; the work tree says "new". The workspace is a folder in it."""
    root = bench.root
    for word in ("old", "new"):
        bench.write("src/app/__init__.py", f"WORD = '{word}'")
        answer = f"{{'action': '{word} ' + app.WORD}}"
        bench.write("evals/s.py", f"import app\ndef score(case): return {answer}")
        bench.write("evals/s.sh", f'while read line; do echo \'{{"action": "{word}"}}\'; done')
        if word == "old":
            bench.write(".gitattributes", "evals export-ignore")
            for step in (["init"], ["add", "."], ["commit", "-m", "old"], ["tag", "v1"]):
                git(root, *step)
    bench.root = root / "evals"
    return root


@pytest.mark.parametrize(
    ("settings", "answer"),
    [
        ('python = "s.py:score"\nenv.PYTHONPATH = "../src"', "old old"),
        ('python = "s.py:score"\nrev_paths = "../src"', "new old"),
        ('python = "s.py:score"\nrev_paths = "../src/app"', "new old"),
        ('python = "s.py:score"\nrev_paths = ["../src", "s.py"]', "old old"),
        ('command = "sh s.sh"', "old"),
    ],
)
def test_a_revision_runs_without_touching_the_repository(bench, repository, settings, answer):
    def files():
        found = (
            path
            for path in repository.rglob("*")
            if {"runs", "reports", ".goldcase-cache"}.isdisjoint(path.parts)
        )
        return {path: path.read_bytes() for path in found if path.is_file()}

    workspace = compiled(bench, routing_cases("a"), f'[scorers.s]\nrev = "v1"\n{settings}')
    before = files()
    result = workspace.score("s")
    assert files() == before
    assert rows(workspace, "SELECT answer FROM scores") == [(answer,)]
    assert (result.run["revision"], result.run["dirty"]) == (
        git(repository, "rev-parse", "v1"),
        False,
    )


@pytest.mark.parametrize("source", ["import app", "def score(case): import app"])
def test_an_editable_install_cannot_pass_for_an_old_revision(bench, repository, source):
    bench.write("s.py", f"{ASKS}{source}")
    git(repository, "commit", "-am", "imports")
    table = f'[scorers.s]\npython = "s.py:score"\nrev = "HEAD"\nenv.PYTHONPATH = "{repository}/src"'
    with pytest.raises(RunError, match=r"uses today's .*app/__init__.py.*\n.*rev_paths"):
        compiled(bench, routing_cases("a"), table).score("s")


def test_nor_can_a_command_that_is_named_by_its_full_path(bench, repository):
    table = f'[scorers.s]\ncommand = ["sh", "{bench.root}/s.sh"]\nrev = "v1"'
    with pytest.raises(RunError, match=r"uses today's .*s.sh"):
        compiled(bench, routing_cases("a"), table).score("s")


def test_a_run_records_its_source_and_whether_that_was_committed(bench, repository):
    workspace = with_function(bench, ASKS)
    run = workspace.score("s").run
    assert run["source_sha256"] == hashlib.sha256(ASKS.encode()).hexdigest()
    assert (run["revision"], run["dirty"]) == (git(repository, "rev-parse", "HEAD"), True)
    git(repository, "commit", "-am", "new")
    assert workspace.score("s").run["dirty"] is False


def test_the_worker_imports_only_the_standard_library():
    from goldcase.scoring.runners import python_worker

    command = [sys.executable, "-S", "-I", python_worker.__file__, "", "", "json:dumps"]
    said = subprocess.run(command, input="1\n", capture_output=True, text=True).stdout
    assert said.splitlines()[1] == '{"prediction": "1"}'
