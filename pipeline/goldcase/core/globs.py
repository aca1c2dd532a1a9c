"""List the files that a glob or a folder covers. For quick start-up, this imports no polars."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from goldcase.core.errors import InputError

# Not all of runs/, since people also keep exports of their agents' runs under that name.
_OUTPUT_FOLDERS = re.compile(
    r"compiled/|reports/|\.goldcase-cache/|runs/\d{8}-\d{6}-[\w-]*-[0-9a-f]{4}/"
)
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


def on_disk(root: Path, name: str) -> Path:
    return root / local(name)


def local(name: str) -> str:
    """Convert a portable name to the file system's encoding.

    Portable names are UTF-8 whatever the locale, so that a build is the same everywhere.
    """
    return name if name.isascii() else os.fsdecode(name.encode(errors="surrogateescape"))


def portable(name: str) -> str:
    return os.fsencode(name).decode(errors="surrogateescape")


def given_file(root: Path, path: Path) -> Path:
    """Find a path that a user typed in the working directory, or else in the workspace."""
    return root / path if (root / path).exists() and not path.exists() else path


def is_office_lock(name: str) -> bool:
    return name.startswith("~$")


def is_litter(name: str) -> bool:
    """Return whether a file's name is hidden, or one that a system or an office suite leaves."""
    return name.startswith(".") or is_office_lock(name) or name.lower() in _SYSTEM_FILES


def matches(root: Path, pattern: str) -> list[str]:
    name = str(on_disk(Path(), pattern))
    # A name such as "export [1].csv" means itself, not a character class.
    paths = [name] if (root / name).is_file() else glob.glob(name, root_dir=root, recursive=True)
    return [portable(name) for name in paths if _is_input(root, name)]


def covers(pattern: str, name: str) -> bool:
    """Return whether `matches` would find a file of this name, if it existed."""
    return pattern == name or _segments_match(pattern.split("/"), name.split("/"))


def _segments_match(pattern: list[str], segments: list[str]) -> bool:
    if not (pattern and segments):
        return pattern == segments
    if pattern[0] == "**":
        return pattern == ["**"] or any(
            _segments_match(pattern[1:], segments[start:]) for start in range(len(segments))
        )
    return fnmatchcase(segments[0], pattern[0]) and _segments_match(pattern[1:], segments[1:])


def with_other_suffixes(pattern: str) -> list[str]:
    """Return variants of a glob such as *.csv for upper-case, compressed and Excel files."""
    stem, star, suffix = pattern.rpartition("*.")
    others = (suffix.upper(), f"{suffix}.gz", f"{suffix}.zip", "xlsx", "xls")
    return [stem + star + other for other in others if star]


def _is_input(root: Path, name: str) -> bool:
    path = PurePosixPath(name)
    return not (
        is_office_lock(path.name) or _OUTPUT_FOLDERS.match(str(path)) or (root / name).is_dir()
    )


def walk(root: Path, folder: str, above: Sequence[Path] = ()) -> Iterator[str]:
    """Yield the files under a folder, apart from hidden and system files.

    Links are followed, unless they lead back to one of the folders `above`.
    """
    path = on_disk(root, folder).resolve()
    try:
        names = [] if path in above else list(map(portable, os.listdir(path)))
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}", "Make it readable.") from None
    for name in names:
        if is_litter(name):
            continue
        inner = f"{folder}/{name}"
        yield from walk(root, inner, [*above, path]) if on_disk(root, inner).is_dir() else [inner]
