"""A command that was killed, or that met a full disk, can simply be run again."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from goldcase import Workspace
from goldcase.store.cache import CACHE
from tests.authoring.support import answer, fill
from tests.support import INSIDE, Bench, gold_case

# Names and rows have the time of writing in them, and a hash of that.
TIMES = re.compile(r'-[0-9a-f]{6}(?=\.jsonl)|"(approved|labelled)_at": "[^"]*"')


def files(root):
    found = (path for path in root.rglob("*") if path.is_file())
    found = (path for path in found if not {CACHE, "compiled"} & set(path.relative_to(root).parts))
    return {
        TIMES.sub("", str(path.relative_to(root))): TIMES.sub("", path.read_text())
        for path in found
    }


def initial(bench, outside):
    bench.write(".gitignore", "mine\n")
    return ["init"], Workspace.init


def adding(bench, outside):
    Workspace.init(bench.root)
    paths = [
        outside.write("logs.csv", f"id,created_at\na,{INSIDE}\n"),
        outside.write("cases.csv", "id,question,action\nR1,Who?,ask\n"),
    ]
    return ["add", *paths], lambda root: Workspace(root).add(*paths)


def approving(bench, outside):
    bench.catalog([gold_case()])
    return ["approve", "c", "--owner", "o"], lambda root: Workspace(root).approve("c", owner="o")


def importing(bench, outside):
    sheet = outside.root / "x.csv"
    bench.catalog([gold_case()]).label_sheet("c", labeller="x", out=sheet)
    fill(sheet, c=answer())
    return ["label", "import", sheet], lambda root: Workspace(root).label_import(sheet)


@pytest.mark.parametrize("prepare", [initial, adding, approving, importing])
def test_a_second_run_gives_what_an_unbroken_one_would(bench, tmp_path_factory, prepare):
    arguments, run = prepare(bench, Bench(tmp_path_factory.mktemp("outside")))
    copies = tmp_path_factory.mktemp("copies")
    script = Path(__file__).with_name("rerun.py")
    done = subprocess.run(
        [sys.executable, script, bench.root, copies, *arguments], capture_output=True, text=True
    )
    assert (done.returncode, "a fault in goldcase" in done.stderr) == (0, False), done.stderr
    run(bench.root)
    stopped = sorted(copies.iterdir())
    assert len(stopped) >= 8
    for copy in stopped:
        run(copy)
        assert files(copy) == files(bench.root), copy.name
