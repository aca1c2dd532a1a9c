"""Values by key in one index, and the files that belong to them.

Nothing in it is taken on trust. An index that fails its checksum, or that other code wrote, is an
empty one, and a value is absent unless its files have the hashes that they were stored with.
"""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import orjson

from goldcase.core.disk import replacing
from goldcase.core.file_hashes import is_fresh, sha256_of, stamp_of
from goldcase.core.version import code_version

CACHE = ".goldcase-cache"
_INDEX = "index"
_MARKERS = {
    ".gitignore": "*\n",
    "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n",  # backups pass it over
}

_ADAPTERS: dict[type, Any] = {}

Value = TypeVar("Value")


class Cache:
    """The workspace's is used only by whoever holds the workshop."""

    def __init__(self, folder: Path) -> None:
        """Open the cache, or raise OSError if it cannot be written."""
        self.folder = folder
        folder.mkdir(exist_ok=True)
        for name, text in _MARKERS.items():
            (folder / name).write_text(text)
        # The disk's own clock, which on a shared one is not ours.
        self.opened_ns = (folder / ".gitignore").stat().st_mtime_ns
        self._stored: dict[str, Any] = self._read_index()
        self._used: dict[str, Any] = {}
        self.has_news = False

    def sha256(self, path: Path) -> str:
        """Return a file's hash, reading it only if its stamp is new or too fresh to trust."""
        status = path.stat()
        stamp, sha256 = self.raw(f"hash {path!r}") or (None, "")
        if stamp != stamp_of(status):
            self.note_hash(path, status, sha256 := sha256_of(path))
        return sha256

    def note_hash(self, path: Path, before_reading: os.stat_result, sha256: str) -> None:
        if not is_fresh(before_reading, self.opened_ns):
            self.put_raw(f"hash {path!r}", [stamp_of(before_reading), sha256])

    def holds(self, path: Path, sha256: str) -> bool:
        try:
            return path.is_file() and self.sha256(path) == sha256
        except OSError:
            return False

    def get(self, key: str, kind: type[Value]) -> Value | None:
        entry = self.raw(key)
        if entry and all(
            self.holds(self.folder / name, sha) for name, sha in entry["files"].items()
        ):
            return cast(Value, _adapter(kind).validate_python(entry["value"]))
        return None

    def put(self, key: str, value: Any, files: Mapping[str, str] | None = None) -> None:
        """Store a value, with the hash of each file in the cache that it needs."""
        plain = _adapter(type(value)).dump_python(value, mode="json")
        self.put_raw(key, {"value": plain, "files": dict(files or {})})

    def memo(self, key: str, kind: type[Value], compute: Callable[[], Value]) -> Value:
        if (value := self.get(key, kind)) is None:
            self.put(key, value := compute())
        return value

    def raw(self, key: str) -> Any:
        """Return the JSON value that is stored under a key."""
        if key in self._stored:
            self._used.setdefault(key, self._stored[key])
        return self._used.get(key)

    def put_raw(self, key: str, value: Any) -> None:
        self._used[key], self.has_news = value, True

    def save(self, *, prune: bool) -> None:
        """Write the index. With `prune`, keep only what was used since the cache was opened."""
        entries = self._used if prune else self._stored | self._used
        with suppress(OSError):  # the next compile is slower, and no less right
            body = _dumps(entries)
            with replacing(self.folder / _INDEX) as staged:
                staged.write_bytes(_checksum(body) + b"\n" + body)
            files = (
                entry.get("files", ()) for entry in entries.values() if isinstance(entry, dict)
            )
            needed = {_INDEX, *_MARKERS, *(name.split("/")[0] for names in files for name in names)}
            for path in (path for path in self.folder.iterdir() if path.name not in needed):
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def _read_index(self) -> dict[str, Any]:
        try:
            checksum, _, body = (self.folder / _INDEX).read_bytes().partition(b"\n")
        except OSError:
            return {}
        return dict(_loads(body)) if checksum == _checksum(body) else {}


def key_of(*parts: object) -> str:
    """Return a cache key for JSON values, and for others whose `repr` describes them fully."""
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:32]


def new_folder(inside: Path) -> Path:
    """Make a folder for one attempt at a task, since an abandoned worker may still be writing."""
    (folder := inside / uuid.uuid4().hex).mkdir()
    return folder


def _checksum(body: bytes) -> bytes:
    # Another user may be refused files that this one could read.
    digest = hashlib.sha256(f"{code_version()} {os.geteuid()}".encode())
    digest.update(body)
    return digest.hexdigest().encode()


def _dumps(entries: dict[str, Any]) -> bytes:
    try:
        return orjson.dumps(entries)
    except TypeError:  # the name of a file that is not UTF-8
        return json.dumps(entries).encode()


def _loads(body: bytes) -> Any:
    try:
        return orjson.loads(body)
    except ValueError:
        return json.loads(body)


def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    if kind not in _ADAPTERS:
        _ADAPTERS[kind] = TypeAdapter(kind)
    return _ADAPTERS[kind]
