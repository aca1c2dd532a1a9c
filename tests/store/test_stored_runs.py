"""Runs of each format version, kept as they were written, still open whole."""

import shutil

import pytest

from goldcase import Workspace
from goldcase.store.runs import FORMAT_VERSION
from tests.support import CHECKOUT, rows


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_stored_runs_open_compare_and_resume(version, tmp_path):
    stored = CHECKOUT / f"tests/stored/runs-{version}"
    workspace = Workspace(shutil.copytree(stored, tmp_path / "copy"))
    finished, interrupted = sorted(path.name for path in stored.glob("runs/*"))
    workspace.compile()
    assert rows(workspace, "SELECT run_id, params FROM runs") == [(finished, '{"k": 3}')]
    assert rows(workspace, "SELECT verdict, explanation ->> 'why' FROM scores") == [
        ("right", "总是追问"),
        ("wrong", "总是追问"),
    ]
    assert rows(workspace, "SELECT value FROM run_metrics WHERE metric = 'ask_recall'") == [(1,)]

    assert workspace.plan("s", resume=True).calls[0]["calls"] == 3
    result = workspace.compare(finished, "s", resume=True)
    assert (result.after.run_id, result.paired, result.changed) == (interrupted, 2, [])
    assert rows(workspace, "SELECT DISTINCT judge, k FROM runs") == [(None, None)]
