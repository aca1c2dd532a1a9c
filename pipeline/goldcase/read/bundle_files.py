"""Open one bundle and say whether it is readable, or in what way it is not."""

import codecs
import errno
import gzip
import hashlib
import io
import json
import stat
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import orjson

from goldcase.core import limits
from goldcase.core.errors import InputError
from goldcase.core.json_values import ABSENT, decode, dig, is_cut_off
from goldcase.read.bundle_paths import BundlePaths
from goldcase.read.compression import GZIP_FAULTS, GZIP_MARK

_CHECK = json.JSONDecoder(parse_int=str).decode
_NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP, errno.ENXIO)


class BundleFiles:
    def __init__(self, root: Path, pseudonym_key: str = "") -> None:
        self._places = BundlePaths(root, pseudonym_key)

    def classify(self, name: str, requires: Sequence[str] = ()) -> tuple[str, str | None]:
        """A bundle status, and the file's hash if it could be read."""
        data = self._read(name)
        if isinstance(data, str):
            return data, None
        found = _plain_document(data, name) or _documents(data, name, _CHECK)
        if not isinstance(found, str):
            is_whole = all(any(_has(document, path) for document in found) for path in requires)
            found = "readable" if is_whole else "schema_mismatch"
        return found, hashlib.sha256(data).hexdigest()

    def documents(self, name: str) -> list[Any]:
        """One for JSON and one a line for JSON Lines; none if it cannot be read exactly."""
        data = self._read(name)
        found = data if isinstance(data, str) else _documents(data, name, decode)
        return [] if isinstance(found, str) else found

    def _read(self, name: str) -> bytes | str:
        try:
            if not (place := self._places.locate(name)):
                return "outside_workspace"
            path, status = place
            if not stat.S_ISREG(status.st_mode):
                return "not_found"
            if status.st_size > limits.BUNDLE_BYTES:
                return "too_large"
            with open(path, "rb", buffering=0) as stream:
                return stream.readall()
        except PermissionError:
            return "permission_denied"
        except OSError as error:
            if error.errno in _NOT_THERE:
                return "not_found"
            # A failing disk says nothing about the bundle, so it must not be counted against it.
            raise InputError(f"cannot read {name}: {error.strerror}", "Try again.") from None


def _plain_document(data: bytes, name: str) -> list[Any] | None:
    """orjson is quick, and refuses all that needs a closer look."""
    try:
        return None if _is_lines(name) else [orjson.loads(data)]
    except ValueError:
        return None


def _is_lines(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson"))


def _documents(data: bytes, name: str, parse: Callable[[str], Any]) -> list[Any] | str:
    """Or the status that says why there are none."""
    if data.startswith(GZIP_MARK):
        try:
            with gzip.open(io.BytesIO(data)) as stream:
                data = stream.read(limits.BUNDLE_BYTES + 1)
        except GZIP_FAULTS as error:
            return "truncated" if isinstance(error, EOFError) else "malformed"
        if len(data) > limits.BUNDLE_BYTES:
            return "too_large"
    decoder = codecs.getincrementaldecoder(json.detect_encoding(data))()
    try:
        text = decoder.decode(data).removeprefix("\ufeff")
    except UnicodeError:
        return "bad_encoding"
    if not text.strip():
        return "empty"
    pieces = filter(str.strip, text.split("\n")) if _is_lines(name) else [text]
    try:
        return list(map(parse, pieces))
    except json.JSONDecodeError as error:
        return "truncated" if is_cut_off(error) else "malformed"
    except (RecursionError, ValueError):
        return "malformed"


def _has(document: Any, path: str) -> bool:
    value = dig(document, path)
    return value is not ABSENT and value is not None
