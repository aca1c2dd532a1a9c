"""goldcase as people install and start it."""

import os
import shutil
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.support import CHECKOUT

SOURCES = (
    "pyproject.toml hatch_build.py README.md goldcase.toml pipeline schemas raw examples".split()
)


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_goldcase_builds_its_example_and_ships_no_private_export(
    example, tmp_path, origin
):
    clone, site, work = (tmp_path / name for name in ("clone", "site", "work"))
    clone.mkdir()
    run("cp", "-R", *SOURCES, clone, cwd=CHECKOUT)
    for folder in ("exports", "bundles"):
        (clone / "raw" / folder / "private-2026-09-01.csv").write_text("production text")
    if origin == "wheel":
        run(sys.executable, "-m", "hatchling", "build", cwd=clone)
        assert "private" not in run("tar", "tzf", *clone.glob("dist/*.tar.gz"))
        (package,) = clone.glob("dist/*.whl")
    else:
        git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
            run(*git, *step)
        package = f"git+{clone.as_uri()}"
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, package)
    shutil.rmtree(clone)

    work.mkdir()
    options = {"cwd": work, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert str(site) in run(sys.executable, "-c", "import goldcase; print(goldcase)", **options)
    run(site / "bin/goldcase", "init", "--example", **options)
    assert example.status().build_id in run(site / "bin/goldcase", "compile", **options)
    assert "3/8    8/8" in run(site / "bin/goldcase", "compare", "before", "after", **options)
    assert list(site.rglob("private*")) == []
    files = sorted((CHECKOUT / "pipeline/goldcase/review/static").iterdir())
    command = [
        site / "bin/goldcase",
        "review",
        "--owner",
        "team",
        "--no-browser",
        "--format",
        "csv",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            link = [server.stdout.readline() for _ in range(2)][1].rpartition(",")[2]
            with closing(HTTPConnection(urlsplit(link).netloc)) as connection:
                for file in files:
                    connection.request("GET", "/" if file.name == "index.html" else f"/{file.name}")
                    assert connection.getresponse().read() == file.read_bytes()
        finally:
            server.kill()


def test_make_sql_passes_a_query_as_it_was_typed(example_copy):
    (example_copy.path / ".venv").mkdir()
    (example_copy.path / ".venv/bin").symlink_to(os.path.dirname(sys.executable))
    text = '$HOME $(shell touch x) `touch x` "秋" #'
    make = ["make", "-s", "-f", CHECKOUT / "Makefile", "-o", ".venv/.installed"]
    output = run(
        *make, "sql", f"Q=SELECT '{text}' AS t", "ARGS=--format table", cwd=example_copy.path
    )
    assert output == f"t\n{text}\n"
    assert not (example_copy.path / "x").exists()
