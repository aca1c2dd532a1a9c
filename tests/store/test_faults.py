"""Whatever happens to a compile, the published build stays whole and the next run recovers."""

import fcntl
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from goldcase import InputError, Workspace
from goldcase.store.builds import current_build
from goldcase.store.staged_build import hash_files
from goldcase.store.staging import staging_folder
from tests.support import INSIDE, rows


def export_of(count):
    return "id,ts\n" + "".join(f"r{number},{INSIDE}\n" for number in range(count))


@pytest.fixture
def workspace(bench):
    """One row is published, and a second waits in raw/."""
    workspace = bench.export(export_of(1))
    workspace.compile()
    bench.write("raw/a.csv", export_of(2))
    return workspace


def published_rows(workspace):
    build = current_build(workspace.path)
    assert hash_files(build.folder) == build.manifest.compiled
    return build.read("population").height


def assert_recovers(workspace):
    workspace.compile()
    assert published_rows(workspace) == 2
    assert workspace.verify().passed
    assert sorted(os.listdir(workspace.path / "compiled")) == [
        ".lock",
        "builds",
        "current",
        "history.json",
    ]
    assert sorted(os.listdir(workspace.path / "reports")) == [
        f"readiness.{kind}" for kind in ("html", "json", "md")
    ]


def crashes(original, copies, signal_name, first_step=""):
    """The steps, and the exit code of each copy that was stopped at one."""
    script = Path(__file__).with_name("crash.py")
    command = [sys.executable, script, original.path, copies, signal_name, first_step]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert "Traceback" not in result.stderr
    steps, ended = json.loads((copies / "ended.json").read_text())
    return steps, {Workspace(copies / step): code for step, code in ended.items()}


@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGINT"])
def test_a_signal_at_every_step(workspace, tmp_path_factory, signal_name):
    steps, ended = crashes(workspace, tmp_path_factory.mktemp("copies"), signal_name)
    assert {"auditing the build", "os.symlink", "os.rename"} <= set(steps)
    assert set(ended.values()) == {-signal.SIGKILL if signal_name == "SIGKILL" else 130}
    seen = list(map(published_rows, ended))
    assert seen == sorted(seen)
    assert set(seen) == {1, 2}
    for copy in ended:
        assert_recovers(copy)


def test_sigkill_while_a_damaged_build_is_replaced(workspace, tmp_path_factory):
    workspace.compile()
    (workspace.path / "compiled/current/maturity.parquet").write_bytes(b"damaged")
    ended = crashes(workspace, tmp_path_factory.mktemp("copies"), "SIGKILL", "shutil.copytree")[1]
    assert set(ended.values()) == {-signal.SIGKILL}
    for copy in ended:
        assert current_build(copy.path).read("population").height == 2
        assert_recovers(copy)


@pytest.mark.parametrize("largest_file", [100, 3_000, 40_000])
def test_a_write_that_fails(workspace, bench, largest_file):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    result = bench.run("compile", preexec_fn=limit, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert result.returncode == 2
    assert "no space left" in result.stderr
    assert published_rows(workspace) == 1
    assert_recovers(workspace)


@pytest.mark.parametrize("folder", ["compiled", "reports"])
def test_a_disk_that_is_really_full(workspace, bench, folder):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("a small disk needs Linux mount namespaces")
    script = f"""
        cp -a {folder} saved && mount -t tmpfs -o size=4m tmpfs {folder} && cp -a saved/. {folder}
        rm -r saved; cat /dev/zero > {folder}/filler 2>/dev/null
        "$0" -m goldcase compile; echo "exit $?"
        "$0" -m goldcase sql --format csv "SELECT count(*) AS n FROM population"
        rm {folder}/filler && "$0" -m goldcase compile >/dev/null && "$0" -m goldcase verify
    """
    command = ["unshare", "-rm", "sh", "-c", script, sys.executable]
    result = subprocess.run(command, cwd=bench.root, capture_output=True, text=True, timeout=120)
    assert "no space left" in result.stderr
    assert result.stdout.startswith("exit 2\nn\n1\n")
    assert result.returncode == 0


def test_two_compiles_at_once_take_turns(workspace):
    command = [sys.executable, "-m", "goldcase", "-C", workspace.path, "compile"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (workspace.path / "compiled/.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        compiles = [subprocess.Popen(command, **pipes) for _ in range(2)]
        assert all(any("waiting" in line for line in process.stderr) for process in compiles)
        assert published_rows(workspace) == 1
    screens = {process.communicate(timeout=120)[0] for process in compiles}
    assert [process.returncode for process in compiles] == [0, 0]
    parsed, reused = "Parsed 1 file; 0 came", "Parsed 0 files; 1 came"
    assert (len(screens), len({screen.replace(reused, parsed) for screen in screens})) == (2, 1)
    assert_recovers(workspace)


def test_a_reader_during_publishes_always_sees_one_whole_build(workspace, bench):
    def publish():
        for count in range(2, 8):
            bench.write("raw/a.csv", export_of(count))
            workspace.compile()

    writer, seen = threading.Thread(target=publish), set()
    writer.start()
    while writer.is_alive():
        seen |= set(
            rows(workspace, "SELECT accepted, (SELECT count(*) FROM population) FROM ledger")
        )
    assert len(seen) > 1
    assert all(accepted == found for accepted, found in seen)


def test_a_file_that_changes_while_it_is_read_is_refused(workspace, bench):
    def meddle(message):
        if message.endswith("rows"):
            bench.write("raw/a.csv", export_of(3))

    with pytest.raises(InputError, match="changed while it was being read"):
        workspace.compile(progress=meddle)
    assert published_rows(workspace) == 1


def test_a_copy_that_turned_the_link_into_a_folder(workspace, tmp_path_factory):
    copy = Workspace(
        shutil.copytree(workspace.path, tmp_path_factory.mktemp("c"), dirs_exist_ok=True)
    )
    assert published_rows(copy) == 1
    assert_recovers(copy)


def test_ctrl_c_ends_a_compile_that_waits_for_another(example_copy):
    command = [sys.executable, "-m", "goldcase", "-C", example_copy.path, "compile"]
    with (
        staging_folder(example_copy.path, print),
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as waiting,
    ):
        try:
            assert any("waiting for another" in line for line in waiting.stderr)
            waiting.send_signal(signal.SIGINT)
            assert waiting.wait(timeout=30) == 130
        finally:
            waiting.kill()


def test_a_build_is_not_pruned_under_its_reader(bench):
    workspace = bench.export(export_of(1), "[history]\nkeep_builds = 1")
    first = workspace.compile().build_id

    def compile_meanwhile(message):
        if workspace.status().build_id == first:
            bench.write("raw/b.csv", f"id,ts\nb,{INSIDE}\n")
            assert bench.run("compile").returncode == 0

    assert workspace.verify(progress=compile_meanwhile).passed
    assert published_rows(workspace) == 2
    assert first in os.listdir(bench.root / "compiled/builds")
    assert [workspace.compile().build_id] == os.listdir(bench.root / "compiled/builds")
