"""From a running service to a gate by commands alone, and both workflows over fresh clones."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from goldcase import BuildError, Workspace
from tests.services import KEYS, pull_table, serving, span
from tests.support import CHECKOUT, TOO_EARLY, Bench, gold_case, jsonl, rows, standing

TEAM = """
def search(case):
    return [{"id": "far", "name": "Someone else"}, {"id": "near", "name": case["input"]}]

def rank(case):
    return {"ranking": [{"candidate_ref": "near"}, {"candidate_ref": "far"}]}
"""
TABLES = """
[providers.search]
python = "team.py:search"
ref = "id"
[scorers.mine]
python = "team.py:rank"
lanes = ["retrieval"]
[lanes.retrieval]
owner = "search-team"
[[gates]]
lane = "retrieval"
min_cases = 2
min = { recall_at_3 = 1 }
"""


@pytest.fixture
def service(monkeypatch):
    for key, value in KEYS.items():
        monkeypatch.setenv(key, value)
    with serving() as found:
        yield found


def ran(bench, *arguments):
    result = (
        bench.run(*arguments, env={})
        if arguments[0] in ("pull", "nightly")
        else bench.run(*arguments)
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_three_nights_from_a_service_to_a_gate(bench, service):
    ran(bench, "init", "--days", "2", "--end", "2026-08-11")
    bench.write("team.py", TEAM)
    config = bench.root / "goldcase.toml"
    drafts = 'draft.defaults = { lanes = ["retrieval"], source_tier = "user_report" }\n'
    settings = config.read_text().replace("holdout = 0.2", "holdout = 0")
    settings = settings.replace("max_age_days = 2", "") + pull_table("langfuse", service.url)
    config.write_text(settings + drafts + TABLES)
    for night, day in enumerate((10, 11, 12), 1):
        service.spans += (
            span("langfuse", f"t{day}-{n}", f"2026-08-{day}T0{n}:00:00Z", f"Find guest {day}-{n}")
            for n in range(3)
        )
        ran(bench, "pull", "--as-of", f"2026-08-{day + 1}")
        ran(bench, "nightly", "--as-of", f"2026-08-{day + 1}")
        ran(bench, "draft", "--sample", "2", "--where", f"day(created_at) = {day}")
        assert "2 ok" in ran(bench, "freeze")
        for who in ("first", "second"):
            sheet = bench.root / f"sheets/{who}-{night}.csv"
            ran(bench, "label", "sheet", "--labeller", who, "--out", sheet)
            cells = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines(True)))
            with sheet.open("w", newline="") as file:
                writer = csv.DictWriter(file, cells[0])
                writer.writeheader()
                writer.writerows(row | {"gold_target": "near"} for row in cells)
            ran(bench, "label", "import", sheet)
        assert "Approved 2 cases" in ran(
            bench, "approve", "--lane", "retrieval", "--settled", "--privacy"
        )
        gates = json.loads(ran(bench, "score", "mine", "--format", "json"))["gates"]
        assert [(gate["value"], gate["passed"]) for gate in gates] == [(2 * night, True), (1, True)]
    workspace = Workspace(bench.root)  # the first night's tasks have left the window by now
    assert rows(workspace, "SELECT min(day(created_at)) FROM population") == [(11,)]
    assert rows(workspace, "SELECT DISTINCT owner FROM approvals") == [("search-team",)]


def git(folder, *arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def committed(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "A change")
    return git(folder, "rev-parse", "HEAD").strip()


def run_workflow(origin, name, scratch, context):
    """Run a workflow's steps in a fresh clone as GitHub would, and return the failed ones."""
    clone, cache, programs = scratch / "clone", scratch / "cache", scratch / "bin"
    shutil.rmtree(clone, ignore_errors=True)
    git(origin, "clone", "-q", origin, clone)
    for program, script in {"pip": "true", "gh": f"cat > {scratch}/comment"}.items():
        Bench(programs).write(program, f"#!/bin/sh\n{script}\n").chmod(0o755)
    (job,) = yaml.safe_load((clone / ".github/workflows" / name).read_text())["jobs"].values()
    path = os.pathsep.join([str(programs), str(Path(sys.executable).parent), os.environ["PATH"]])
    usual, failed = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": str(scratch / "summary")}, []
    for step in job["steps"]:
        needed = re.search(r"hashFiles\('(.*)'\)", step.get("if", ""))
        if not (clone / needed[1]).exists() if needed else failed:
            continue
        action = step.get("uses", "").partition("@")[0]
        places = {"actions/cache/restore": (cache, clone), "actions/cache/save": (clone, cache)}
        for kept in step["with"]["path"].split() if action in places else ():
            source, target = (folder / kept for folder in places[action])
            if source.exists():
                shutil.rmtree(target, ignore_errors=True)
                shutil.copytree(source, target, symlinks=True)
        if "run" in step:
            given = job.get("env", {}) | step.get("env", {})
            env = usual | {key: context.get(text.strip("${} "), "") for key, text in given.items()}
            shell = ["bash", "-eo", "pipefail", "-c", step["run"]]
            result = subprocess.run(shell, cwd=clone, env=env, capture_output=True, text=True)
            failed += [(step["name"], result.stderr)] * bool(result.returncode)
    return failed


def test_the_nightly_workflow_pulls_and_carries_the_lock(tmp_path, service):
    """On the second night the service shows the case's task only as a leak, which is no news."""
    bench = Bench(tmp_path / "origin")
    Workspace.init(bench.root, days=1)
    yesterday = (datetime.now(UTC) - timedelta(days=1)).date()
    table = '[sources.book]\nkind = "catalog"\npath = "raw/cases.jsonl"\nsplit = "dev"\n'
    with (bench.root / "goldcase.toml").open("a") as config:
        config.write(pull_table("phoenix", service.url) + "nightly.max_leaked_rows = 9\n" + table)
    bench.write("raw/cases.jsonl", jsonl(gold_case(task_id="t1")))
    git(bench.root, "init", "-q")
    committed(bench.root)
    context = {
        "vars.GOLDCASE_PACKAGE": "goldcase",
        "secrets.PHOENIX_API_KEY": KEYS["PHOENIX_API_KEY"],
    }
    for night, time in enumerate((f"{yesterday}T09:00:00Z", TOO_EARLY), 1):
        spans = [span("phoenix", "t1", time), span("phoenix", "t2", f"{yesterday}T10:00:00Z")]
        service.rows_between = lambda start, end, spans=spans: spans
        assert run_workflow(bench.root, "nightly.yml", tmp_path, context) == []
        built = Workspace(tmp_path / "clone")
        assert standing(built) == ("gate", [])
        assert rows(built, "SELECT count(*) FROM builds") == [(night,)]
    assert "before_window" in (tmp_path / "clone/reports/rejected.csv").read_text()
    service.faults = [401]
    ((step, error),) = run_workflow(bench.root, "nightly.yml", tmp_path, context)
    assert (step[:4], "refused the keys" in error) == ("Pull", True)


def test_the_pull_request_workflow_posts_the_diff_and_fails_a_regression(tmp_path):
    bench = Bench(tmp_path / "origin")
    workspace = Workspace.init(bench.root, end="latest")
    leak = "id,created_at\nt1,2026-06-01T00:00:00Z\nt2,2026-08-10T00:00:00Z\n"
    workspace.add(Bench(tmp_path).write("logs-2026-08-16.csv", leak))
    cases = [gold_case("leaked", task_id="t1"), gold_case("c1"), gold_case("c2")]
    workspace.add(Bench(tmp_path).write("cases.jsonl", jsonl(*cases)), holdout=False)
    bench.write("team.py", TEAM.replace('"near"', '"a"'))
    with (bench.root / "goldcase.toml").open("a") as config:
        config.write(TABLES.partition("[[gates]]")[0])
    workspace.compile()
    git(bench.root, "init", "-q")
    base = committed(bench.root)
    assert "raw/exports" not in git(bench.root, "ls-files")
    bench.write("raw/catalogs/cases.jsonl", jsonl(*cases, gold_case("newcomer")))
    bench.write("team.py", TEAM.replace('"near"', '"b"'))
    workspace.compile()
    committed(bench.root)
    context = {"vars.GOLDCASE_PACKAGE": "goldcase", "vars.GOLDCASE_SCORER": "mine"}
    context["github.event.pull_request.base.sha"] = base
    failed = run_workflow(bench.root, "pull-request.yml", tmp_path, context)
    assert [step for step, _ in failed] == ["Compare the scorer with its base"]
    comment = (tmp_path / "comment").read_text()
    assert re.search(r"newcomer.*recall_at_3 *\| *3/3 *\| *0/3", comment, re.DOTALL), comment
    clone = Workspace(tmp_path / "clone")
    for query in ("FROM cases", "FROM readiness"):
        assert rows(clone, query) == rows(workspace, query)
    Bench(clone.path).write("raw/catalogs/cases.jsonl", jsonl(*cases))
    with pytest.raises(BuildError, match="stopped gating"):
        clone.compile(gold_only=True, locked=True)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflows_pass_actionlint(tmp_path):
    Workspace.init(tmp_path)
    files = [file for root in (tmp_path, CHECKOUT) for file in root.glob(".github/workflows/*")]
    result = subprocess.run(["actionlint", *files], capture_output=True, text=True)
    assert (len(files), result.returncode, result.stdout) == (3, 0, "")
