"""Lock and empty compiled/.work, the folder in which a build is written before it is published."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from goldcase.core.disk import wait_for_lock
from goldcase.core.progress import Progress

WORK = ".work"
STAND_IN = ".stand-in-"


@contextmanager
def staging_folder(root: Path, progress: Progress) -> Iterator[Path]:
    """Yield an empty folder to build in, and keep other compiles of this workspace waiting.

    Anything that a killed compile left behind is removed first.
    """
    compiled = root / "compiled"
    (compiled / "builds").mkdir(parents=True, exist_ok=True)
    with (compiled / ".lock").open("a") as lock:
        wait_for_lock(lock, lambda: progress("waiting for another compile of this workspace"))
        _remove(compiled / WORK)
        for stand_in in compiled.glob(f"builds/{STAND_IN}*"):
            if not is_current(compiled, stand_in):
                _remove(stand_in)
        (compiled / WORK).mkdir()
        try:
            yield compiled / WORK
        finally:
            _remove(compiled / WORK)


def is_current(compiled: Path, folder: Path) -> bool:
    return os.path.realpath(compiled / "current") == os.path.realpath(folder)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
