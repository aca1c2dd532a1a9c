"""Compare what a compile makes of its cache with what it makes without one."""

import shutil
import tempfile
from pathlib import Path

from goldcase import Workspace
from goldcase.store.builds import DATABASE, current_build
from goldcase.store.staged_build import hash_files


def content(workspace):
    """The published build's id, and the hash of each table as it lies on disk."""
    build = current_build(workspace.path)
    found = hash_files(build.folder)
    assert found == build.manifest.compiled
    return build.manifest.build_id, build.manifest.warnings, found | {DATABASE: None}


def cold(workspace, as_of=None):
    """The report and content of a first compile of the same files."""
    with tempfile.TemporaryDirectory() as folder:
        ours = shutil.ignore_patterns("compiled", "reports", ".goldcase-cache")
        copy = Workspace(shutil.copytree(workspace.path, Path(folder, "copy"), ignore=ours))
        return copy.compile(as_of), content(copy)


def assert_equals_cold(workspace, as_of=None):
    expected = cold(workspace, as_of)
    report = workspace.compile(as_of)
    # A first compile has no older builds to warn of.
    report.warnings[:] = [at for at in report.warnings if not at.startswith("older builds")]
    assert (report, content(workspace)) == expected


def files_read(workspace, as_of=None):
    """Compile, and give the names of the files that were parsed."""
    said = []
    workspace.compile(as_of, progress=said.append)
    return {line.split()[1].rstrip(":") for line in said if line.startswith("reading ")}
