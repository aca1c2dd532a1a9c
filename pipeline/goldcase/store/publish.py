"""Publish a build so that, whenever the process dies, `compiled/current` is a whole build.

The one step that readers can see is the rename of a link.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from goldcase.core.disk import sync, sync_tree
from goldcase.core.errors import BuildError
from goldcase.store.builds import DATABASE, Build
from goldcase.store.history import record_publication
from goldcase.store.staged_build import hash_files
from goldcase.store.staging import STAND_IN, WORK, is_current


def publish(
    root: Path, staged: Build, reports: Mapping[str, str], as_of: str | None, config_end: str | None
) -> Build:
    """Move a staged build into compiled/builds, make it current, and return it.

    The reports are written first, so that a full disk stops this before anything is visible.
    """
    compiled = root / "compiled"
    target = compiled / "builds" / staged.manifest.build_id
    with _staged_reports(root / "reports", reports):
        if not _is_intact_copy(target, staged):
            sync_tree(staged.folder)
            _move_damaged_aside(compiled, target, staged)
            staged.folder.rename(target)
            sync(target.parent)
        record_publication(root, target.name, as_of, config_end)
        _point_current_at(compiled, target)
    return Build(target).held()


def _is_intact_copy(target: Path, staged: Build) -> bool:
    """Return whether `target` already holds this same build, undamaged."""
    try:
        kept = Build(target).manifest
        # DuckDB's bytes differ from run to run, but it is made from the tables.
        same = kept.compiled | {DATABASE: ""} == staged.manifest.compiled | {DATABASE: ""}
        same &= (kept.id, kept.warnings) == (staged.manifest.id, staged.manifest.warnings)
        return same and kept.build_id == kept.id and hash_files(target) == kept.compiled
    except (BuildError, OSError):
        return False


def _move_damaged_aside(compiled: Path, target: Path, staged: Build) -> None:
    """Move a damaged build out of the way, with a copy of the new one standing in meanwhile."""
    if not os.path.lexists(target):
        return
    if is_current(compiled, target):
        stand_in = Path(tempfile.mkdtemp(prefix=STAND_IN, dir=target.parent))
        shutil.copytree(staged.folder, stand_in, dirs_exist_ok=True)
        sync_tree(stand_in)
        _point_current_at(compiled, stand_in)
    target.rename(compiled / WORK / "damaged")


def _point_current_at(compiled: Path, target: Path) -> None:
    current, link = compiled / "current", compiled / WORK / "link"
    link.symlink_to(target.relative_to(compiled))
    if current.is_dir() and not current.is_symlink():  # as a copy or a ZIP of a workspace has it
        current.rename(compiled / WORK / "copied")
    link.replace(current)
    with suppress(OSError):  # it is published now, so failing here would be a false report
        sync(compiled)


@contextmanager
def _staged_reports(folder: Path, reports: Mapping[str, str]) -> Iterator[None]:
    folder.mkdir(exist_ok=True)
    staged = {name: folder / f".{name}.new" for name in reports}
    try:
        for name, path in staged.items():
            if (folder / name).is_dir():
                raise BuildError(
                    f"reports/{name} is a folder", "Move it, to make room for the report."
                )
            path.write_text(reports[name], encoding="utf-8")
        yield
        for name, path in staged.items():
            path.replace(folder / name)
    finally:
        for path in staged.values():
            path.unlink(missing_ok=True)
