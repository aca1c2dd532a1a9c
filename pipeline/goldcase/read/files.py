"""Find a source's files, and check that none changes while it is being read."""

import fcntl
import glob
import json
import os
import re
import shlex
import stat
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from goldcase.core.config.source import SourceConfig
from goldcase.core.errors import InputError
from goldcase.core.file_hashes import is_fresh, sha256_of, stamp_of
from goldcase.core.globs import matches, on_disk, with_other_suffixes
from goldcase.core.names import counted, is_text, listing, quote

_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')


@dataclass(frozen=True)
class RawFile:
    path: Path
    name: str  # a POSIX path within the workspace
    source: str
    config: SourceConfig
    is_new: bool = False  # `add` is looking at it, so it has no source to edit yet
    likely_columns: Sequence[str] = ()  # what `add` expects, in place of a source's `columns`

    @property
    def suffix(self) -> str:
        return split_suffix(self.path.name.lower())[1].removesuffix(".gz")

    @property
    def has_json_values(self) -> bool:
        """Return whether its format has lists and objects of its own, so that text is only text."""
        return self.suffix in (".json", ".jsonl", ".ndjson", ".yaml", ".yml")

    @property
    def has_cells(self) -> bool:
        """Return whether its format has no lists, so that a list has to be spelt out as text."""
        return not self.has_json_values and self.suffix not in (".parquet", ".pq")

    @property
    def stem(self) -> str:
        return split_suffix(PurePosixPath(self.name).name)[0]

    def setting(self, key: str, value: str) -> str:
        """Return advice to set `key` in goldcase.toml or, for a new file, with --set."""
        if self.is_new:
            words = _QUOTED.sub(lambda match: shlex.quote(json.loads(match[0])), value)
            return f"Pass  --set {key}={words}"
        return f"Set  sources.{self.source}.{key} = {value}"

    def places(self, rows: Sequence[int]) -> str:
        """Return the file's name, the first of `rows` and how many follow, to begin a message."""
        more = f" (and {counted(len(rows) - 1, 'more row')})" if len(rows) > 1 else ""
        return f"{self.name}:{rows[0]}{more}"


def find_files(root: Path, source: str, config: SourceConfig) -> list[RawFile]:
    files: dict[str, RawFile] = {}
    for pattern in config.path:
        names = matches(root, pattern)
        if not names and not config.optional:
            raise InputError(
                f"sources.{source}.path: no file matches {quote(pattern, 200)}",
                f"{_list_nearby_files(root, pattern)}Correct the path, or set  optional = true",
            )
        files |= {name: RawFile(on_disk(root, name), name, source, config) for name in names}
    return [files[name] for name in sorted(files)]


def unread_files(root: Path, sources: Mapping[str, SourceConfig], read: set[str]) -> Iterator[str]:
    for source, config in sources.items():
        others = (other for pattern in config.path for other in with_other_suffixes(pattern))
        names = {name for other in others for name in matches(root, other)}
        if missed := sorted(names - read):
            yield f"sources.{source}.path passes over {listing(missed, most=3)}, for the suffix"


def split_suffix(name: str) -> tuple[str, str]:
    unpacked = name[: -len(".gz")] if name.lower().endswith(".gz") else name
    stem = PurePosixPath(unpacked).stem
    return stem, name[len(stem) :]


def _list_nearby_files(root: Path, pattern: str) -> str:
    """Return a sentence that lists the deepest non-empty folder on the pattern's path, or ""."""
    path = PurePosixPath(pattern)
    for folder in (path, *path.parents):
        if names := sorted(glob.glob(str(folder / "*"), root_dir=root)):
            return f"There is {listing(names, most=4)}. "
    return ""


@contextmanager
def reading(file: RawFile) -> Iterator[Future[str]]:
    """Hash the file while the caller reads it, and make sure that both saw the same bytes."""
    check_readable(file)
    with file.path.open("rb") as held:
        with suppress(OSError):  # some disks have no locks
            fcntl.flock(held, fcntl.LOCK_SH)  # which `review` waits for before it adds a line
        yield from _hashing(file)


def _hashing(file: RawFile) -> Iterator[Future[str]]:
    before = check_readable(file)
    may_change_unseen = is_fresh(before, time.time_ns())
    with ThreadPoolExecutor(1) as pool:
        sha256 = pool.submit(sha256_of, file.path)
        if file.config.sha256 and sha256.result() != file.config.sha256.lower():
            raise InputError(
                f"{file.name} is not the file that sources.{file.source}.sha256 pins",
                f'Restore it and put changes in an overlay, or pin  sha256 = "{sha256.result()}"',
            )
        try:
            yield sha256
        except Exception:  # if the file changed, that is the cause to report
            if stamp_of(check_readable(file)) == stamp_of(before):
                raise
            raise _changed_error(file) from None
    after = check_readable(file)
    if _version(after) != _version(before):
        raise _changed_error(file)
    needs_rehash = may_change_unseen or stamp_of(after) != stamp_of(before)
    if needs_rehash and sha256_of(file.path) != sha256.result():
        raise _changed_error(file)


def _version(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _changed_error(file: RawFile) -> InputError:
    fix = "Let whatever writes it finish, then compile again."
    return InputError(f"{file.name} changed while it was being read", fix)


def check_readable(file: RawFile) -> os.stat_result:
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
    return status
