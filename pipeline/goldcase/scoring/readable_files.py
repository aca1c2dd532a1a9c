"""Record the files that a scorer could read, so that --resume notices a change to any of them."""

import os
import re
import stat
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from goldcase.core.file_hashes import sha256_of
from goldcase.core.git import work_tree_of
from goldcase.core.globs import covers
from goldcase.core.limits import MIB
from goldcase.store.journal import FileStates

# Files past these limits are compared by stamp, which changes even if they are only saved again.
_MAX_FILES_HASHED, _LARGEST_HASHED, _MAX_BYTES_HASHED = 2_000, 4 * MIB, 64 * MIB
_NEVER_READ = re.compile(r"\.git|__pycache__|\.DS_Store|\..*\.sw[a-p]|~\$.*")
# The journal's header covers what goldcase.toml and the profiles say of a scorer.
_WORKSPACE_FILES = re.compile(r"compiled|reports|sheets|goldcase\.(toml|lock|profiles\.json)")
_RUN_FOLDER = re.compile(r"\d{8}-\d{6}-[\w-]*-[0-9a-f]{4}|\..*")
_OUTPUT_MARKERS = {"CACHEDIR.TAG", "goldcase-export.json"}
_JUNIT = b"<testsuites"
_REDIRECTED_OUTPUT: list[str | None] = [None, None]


@dataclass(frozen=True)
class ReadableFiles:
    root: Path = Path()
    states: FileStates = field(default_factory=dict)
    outputs: Sequence[str] = ()

    def changed_since(self, before: FileStates) -> list[str]:
        """Return the files that were added, removed or changed, apart from outputs."""
        names = (name for name in sorted(before | self.states) if self._differs(name, before))
        return [name for name in names if not self._is_output(name)]

    def _differs(self, name: str, before: FileStates) -> bool:
        old, new = before.get(name), self.states.get(name)
        if _REDIRECTED_OUTPUT in (old, new):
            return False
        if old is None or new is None:
            return True
        if old[1]:
            return old[1] != (new[1] or _hash(self.root / name))
        return old[0] != new[0]

    def _is_output(self, name: str) -> bool:
        patterns = (os.path.normpath(pattern) for pattern in self.outputs)
        if any(covers(pattern, name) or covers(f"{pattern}/**", name) for pattern in patterns):
            return True
        with suppress(OSError), (self.root / name).open("rb") as stream:
            return _JUNIT in stream.read(200)
        return False


def readable_files(root: Path, outputs: Sequence[str]) -> ReadableFiles:
    """Record each file of the workspace's repository, or of the workspace if it is in none."""
    states: FileStates = {}
    streams, hashed, size = _standard_streams(), 0, 0
    for name, status in _walk(root):
        if (status.st_dev, status.st_ino) in streams:  # as with  goldcase score > log.txt
            states[name] = _REDIRECTED_OUTPUT
            continue
        digest = None
        has_room = hashed < _MAX_FILES_HASHED and size < _MAX_BYTES_HASHED
        if has_room and status.st_size <= _LARGEST_HASHED:
            digest, hashed, size = _hash(root / name), hashed + 1, size + status.st_size
        states[name] = [f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}", digest]
    return ReadableFiles(root, states, outputs)


def _walk(root: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield the files nearest to the top first, since those are hashed. Links are followed."""
    folders, seen = deque([root, work_tree_of(root) or root]), set[str]()
    while folders:
        folder = folders.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        prefix = "" if folder == root else f"{os.path.relpath(folder, root)}/".removeprefix("./")
        for name in _names_in(folder):
            with suppress(OSError):  # such as a broken link, which no scorer could read either
                status = os.stat(os.path.join(folder, name))
                if stat.S_ISDIR(status.st_mode):
                    folders.append(folder / name)
                elif stat.S_ISREG(status.st_mode):
                    yield prefix + name, status


def _names_in(folder: Path) -> list[str]:
    try:
        names = sorted(name for name in os.listdir(folder) if not _NEVER_READ.fullmatch(name))
    except OSError:
        return []
    if "goldcase.toml" in names:
        return [name for name in names if not _WORKSPACE_FILES.fullmatch(name)]
    if folder.name == "runs" and (folder.parent / "goldcase.toml").exists():
        return [name for name in names if not _RUN_FOLDER.fullmatch(name)]
    return names if _OUTPUT_MARKERS.isdisjoint(names) or "pyvenv.cfg" in names else []


def _standard_streams() -> set[tuple[int, int]]:
    inodes = set()
    for descriptor in (1, 2):
        with suppress(OSError):
            status = os.fstat(descriptor)
            inodes.add((status.st_dev, status.st_ino))
    return inodes


def _hash(path: Path) -> str | None:
    try:
        return sha256_of(path)[:32]
    except OSError:
        return None
