"""A build of each format version, kept as it was written, still opens whole."""

import shutil

import pytest

from goldcase import Workspace
from goldcase.store.manifest import FORMAT_VERSION
from tests.support import CHECKOUT, rows


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_build_opens(version, tmp_path):
    stored = CHECKOUT / f"tests/stored/format-{version}"
    workspace = Workspace(shutil.copytree(stored, tmp_path / "copy", symlinks=True))
    assert workspace.verify().differences == []
    assert [entry["read"] for entry in workspace.status().ledger] == [4, 2]
    assert workspace.cases(lane="ranking", status="shadow")["case_id"].to_list() == ["c1"]
    assert rows(workspace, "SELECT task_id, channel, bundle_status FROM population") == [
        ("t1", "微信", "readable"),
        ("t2", "web", "not_found"),
    ]
    assert rows(
        workspace, "SELECT row, reason FROM (FROM skipped UNION FROM rejected) ORDER BY 1"
    ) == [
        (3, "duplicate"),
        (5, "before_window"),
    ]

    bundle = workspace.path / "raw/bundles/t2.json"
    bundle.write_text("{}")
    assert workspace.nightly().changes[0] == "the bundles changed"
    history = "SELECT shadow, blocked FROM readiness_history WHERE lane = 'ranking'"
    assert rows(workspace, history) == [(1, 1), (1, 1)]
