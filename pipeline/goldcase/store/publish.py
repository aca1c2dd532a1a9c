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
    root: Path, draft: Build, reports: Mapping[str, str], as_of: str | None, config_end: str | None
) -> Build:
    """The reports are written first, so that a full disk stops us before anything is visible."""
    compiled = root / "compiled"
    home = compiled / "builds" / draft.manifest.build_id
    with _staged_reports(root / "reports", reports):
        if not _holds_the_same(home, draft):
            sync_tree(draft.folder)
            _vacate(compiled, home, draft)
            draft.folder.rename(home)
            sync(home.parent)
        record_publication(root, home.name, as_of, config_end)
        _point_current_at(compiled, home)
    return Build(home).held()


def _holds_the_same(home: Path, draft: Build) -> bool:
    """Whether an earlier compile left this very build, still intact."""
    try:
        kept = Build(home).manifest
        # DuckDB's bytes differ from run to run, but it is made from the tables.
        same = kept.compiled | {DATABASE: ""} == draft.manifest.compiled | {DATABASE: ""}
        same &= (kept.id, kept.warnings) == (draft.manifest.id, draft.manifest.warnings)
        return same and kept.build_id == kept.id and hash_files(home) == kept.compiled
    except (BuildError, OSError):
        return False


def _vacate(compiled: Path, home: Path, draft: Build) -> None:
    """Move a damaged build out of the way, with a copy of the new one standing in meanwhile."""
    if not os.path.lexists(home):
        return
    if is_current(compiled, home):
        stand_in = Path(tempfile.mkdtemp(prefix=STAND_IN, dir=home.parent))
        shutil.copytree(draft.folder, stand_in, dirs_exist_ok=True)
        sync_tree(stand_in)
        _point_current_at(compiled, stand_in)
    home.rename(compiled / WORK / "damaged")


def _point_current_at(compiled: Path, home: Path) -> None:
    current, link = compiled / "current", compiled / WORK / "link"
    link.symlink_to(home.relative_to(compiled))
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
