"""Find a source's files and hash them."""

import glob
import hashlib
import json
import os
import re
import shlex
import stat
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from goldcase.config.source import SourceConfig
from goldcase.errors import InputError
from goldcase.names import counted, is_text, listing, quote

# Not all of runs/, since people also keep exports of their agents' runs under that name.
_OWN_FILES = re.compile(r"compiled/|reports/|runs/\d{8}-\d{6}-[\w-]*-[0-9a-f]{4}/")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')


@dataclass(frozen=True)
class RawFile:
    path: Path
    name: str  # a POSIX path within the workspace
    source: str
    config: SourceConfig
    is_new: bool = False  # `add` is looking at it, so it has no source to edit yet

    @property
    def suffix(self) -> str:
        return split_suffix(self.path.name.lower())[1].removesuffix(".gz")

    def setting(self, key: str, value: str) -> str:
        """The line to put in goldcase.toml, or the option to give, for the fix in a message."""
        if self.is_new:
            words = _QUOTED.sub(lambda match: shlex.quote(json.loads(match[0])), value)
            return f"Pass  --set {key}={words}"
        return f"Set  sources.{self.source}.{key} = {value}"

    def places(self, rows: Sequence[int]) -> str:
        """The first of these rows and how many follow, to begin a message."""
        more = f" (and {counted(len(rows) - 1, 'more row')})" if len(rows) > 1 else ""
        return f"{self.name}:{rows[0]}{more}"


def find_files(root: Path, source: str, config: SourceConfig) -> list[RawFile]:
    files: dict[str, RawFile] = {}
    for pattern in config.path:
        names = [portable(match) for match in _matches(root, pattern)]
        if not names and not config.optional:
            raise InputError(
                f"sources.{source}.path: no file matches {quote(pattern, 200)}",
                f"{_neighbours(root, pattern)}Correct the path, or set  optional = true",
            )
        files |= {name: RawFile(on_disk(root, name), name, source, config) for name in names}
    return [files[name] for name in sorted(files)]


def unread_files(root: Path, sources: Mapping[str, SourceConfig], read: set[str]) -> Iterator[str]:
    """Warn of files that a glob such as *.csv passes over only for how they were saved."""
    for source, config in sources.items():
        parts = (pattern.rpartition("*.") for pattern in config.path)
        names = {
            portable(match)
            for stem, star, suffix in parts
            for other in (suffix.upper(), f"{suffix}.gz", f"{suffix}.zip", "xlsx", "xls")
            for match in (_matches(root, stem + star + other) if star else ())
        }
        if missed := sorted(names - read):
            yield f"sources.{source}.path passes over {listing(missed, most=3)}, for the suffix"


def split_suffix(name: str) -> tuple[str, str]:
    unpacked = name[: -len(".gz")] if name.lower().endswith(".gz") else name
    stem = PurePosixPath(unpacked).stem
    return stem, name[len(stem) :]


def is_office_lock(name: str) -> bool:
    return name.startswith("~$")


def on_disk(root: Path, name: str) -> Path:
    """Names are UTF-8 whatever the locale, so that a build is the same everywhere."""
    return root / os.fsdecode(name.encode(errors="surrogateescape"))


def given_file(root: Path, path: Path) -> Path:
    """A path that a user typed is from where they are, or else from the workspace."""
    return root / path if (root / path).exists() and not path.exists() else path


def portable(name: str) -> str:
    return os.fsencode(name).decode(errors="surrogateescape")


def _matches(root: Path, pattern: str) -> list[str]:
    local = str(on_disk(Path(), pattern))
    # A name such as "export [1].csv" means itself, not a character class.
    found = [local] if (root / local).is_file() else glob.glob(local, root_dir=root, recursive=True)
    return [name for name in found if _is_input(root, name)]


def _is_input(root: Path, name: str) -> bool:
    path = PurePosixPath(name)
    return not (is_office_lock(path.name) or _OWN_FILES.match(str(path)) or (root / name).is_dir())


def _neighbours(root: Path, pattern: str) -> str:
    """What is in the deepest of the pattern's folders that has anything."""
    path = PurePosixPath(pattern)
    for folder in (path, *path.parents):
        if names := sorted(glob.glob(str(folder / "*"), root_dir=root)):
            return f"There is {listing(names, most=4)}. "
    return ""


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def reading(file: RawFile) -> Iterator[Future[str]]:
    """Hash the file while the caller reads it, and make sure that both saw the same bytes."""
    before = check_readable(file)
    with ThreadPoolExecutor(1) as pool:
        sha256 = pool.submit(sha256_of, file.path)
        if file.config.sha256 and sha256.result() != file.config.sha256.lower():
            raise InputError(
                f"{file.name} is not the file that sources.{file.source}.sha256 pins",
                f'Restore it and put changes in an overlay, or pin  sha256 = "{sha256.result()}"',
            )
        yield sha256
    if check_readable(file) != before:
        fix = "Let whatever writes it finish, then compile again."
        raise InputError(f"{file.name} changed while it was being read", fix)


def check_readable(file: RawFile) -> tuple[int, ...]:
    """Returns what would change if the file did."""
    if not is_text(file.name):
        raise InputError(f"the name {quote(file.name)} is not UTF-8", "Rename the file.")
    try:
        status = file.path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{file.name} is not a regular file", "Save its content as a file.")
        file.path.open("rb").close()
    except OSError as error:
        fix = "Make it readable, or take it out of the source's path."
        raise InputError(f"cannot read {file.name}: {error.strerror}", fix) from None
    return status.st_ino, status.st_size, status.st_mtime_ns
