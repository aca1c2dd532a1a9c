"""Remove the builds that are past `keep_builds`, and that nothing refers to or reads."""

import os
from contextlib import suppress
from pathlib import Path

from goldcase.core.disk import try_lock
from goldcase.core.errors import GoldcaseError
from goldcase.store.builds import current_build, kept_builds
from goldcase.store.journal import journalled_builds
from goldcase.store.runs import stored_runs
from goldcase.store.tags import read_tags


def prune(root: Path, keep: int | None, scratch: Path) -> list[str]:
    """Remove all but the newest `keep` builds and those in use, and return any warnings.

    The new build is already published, so nothing here may fail the compile.
    """
    if keep is None:
        return []
    try:
        current = current_build(root).folder.name
        spared = {*read_tags(root).values(), *journalled_builds(root)}
        spared |= {run.record["build_id"] for run in stored_runs(root)}
        others = [build.folder for build in kept_builds(root) if build.folder.name != current]
        for folder in others[::-1][keep - 1 :]:
            if folder.name not in spared:
                _remove_unless_held(folder, scratch)
    except (GoldcaseError, OSError) as error:
        return [f"old builds were not removed: {' '.join(str(error).split())}"]
    return []


def _remove_unless_held(folder: Path, scratch: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # NFS has no such lock on a folder
            if not try_lock(descriptor):
                return
        folder.rename(scratch / folder.name)  # atomic, so that no reader finds half a build
    finally:
        os.close(descriptor)
