import os
import subprocess
import sys
import tomllib
from datetime import date

import pytest
import yaml

from goldcase import ConfigError, Workspace


def test_the_window_is_written_as_given(bench):
    result = bench.run("init", "--timezone", "Asia/Shanghai", "--days", "7", "--end", "2026-08-16")
    assert "the 7 days before 2026-08-16, in Asia/Shanghai" in result.stdout
    text = (bench.root / "goldcase.toml").read_text()
    assert tomllib.loads(text)["window"] == {
        "timezone": "Asia/Shanghai",
        "days": 7,
        "end": date(2026, 8, 16),
    }
    assert "# exclusive" in text
    assert Workspace(bench.root).compile().window["start"] == "2026-08-09T00:00:00+08:00"


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"timezone": "Asia/Shangai"}, '--timezone: .*\n.*"Asia/Shanghai"'),
        ({"days": 0}, "--days: "),
        ({"end": "soon"}, "--end: "),
    ],
)
def test_a_bad_option_writes_nothing(tmp_path, option, message):
    with pytest.raises(ConfigError, match=message):
        Workspace.init(tmp_path / "new", **option)
    assert not (tmp_path / "new").exists()


def test_the_makefile_and_gits_files_do_their_jobs(bench):
    Workspace.init(bench.root, end="2026-08-31").add(
        bench.write("raw/a.csv", "id,ts\r\na,2026-08-10\r\n")
    )
    path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"

    def run(*command):
        options = {"cwd": bench.root, "env": os.environ | {"PATH": path}, "check": True}
        return subprocess.run(command, capture_output=True, **options).stdout.decode()

    run("make", "-s")
    assert run("make", "-s", "sql", "Q=SELECT '$x' || task_id AS t FROM population") == "t\n$xa\n"
    run("git", "init")
    run("git", "-c", "core.autocrlf=true", "add", ".")
    assert run("git", "ls-files").split() == [
        ".gitattributes",
        ".github/workflows/nightly.yml",
        ".github/workflows/pull-request.yml",
        ".gitignore",
        "Makefile",
        "goldcase.lock",
        "goldcase.toml",
        "raw/a.csv",
    ]
    assert run("git", "show", ":raw/a.csv").count("\r\n") == 2


def test_the_workflow_runs_at_night_in_the_windows_zone(tmp_path):
    Workspace.init(tmp_path, timezone="Asia/Shanghai")
    workflow = yaml.load((tmp_path / ".github/workflows/nightly.yml").read_text(), yaml.BaseLoader)
    assert workflow["on"]["schedule"] == [{"cron": "17 18 * * *"}]


def test_a_projects_own_files_are_kept(bench):
    bench.write("Makefile", "all:\n")
    bench.write(".gitignore", "*.log\n/runs/")
    result = bench.run("init")
    assert (result.returncode, result.stderr.count("Makefile was there already")) == (0, 1)
    assert (bench.root / "Makefile").read_text() == "all:\n"
    lines = (bench.root / ".gitignore").read_text().splitlines()
    assert (lines[:2], lines.count("/runs/"), lines.count("/compiled/")) == (
        ["*.log", "/runs/"],
        1,
        1,
    )
