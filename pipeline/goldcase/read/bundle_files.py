"""Open a trace bundle, and report whether it is readable or why it is not."""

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
from goldcase.read.compression import GZIP_ERRORS, GZIP_MAGIC

_DECODE_TO_VALIDATE = json.JSONDecoder(parse_int=str).decode
_NOT_FOUND_ERRORS = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP, errno.ENXIO)


class BundleFiles:
    def __init__(self, root: Path, pseudonym_key: str = "") -> None:
        self._paths = BundlePaths(root, pseudonym_key)

    def classify(self, name: str, requires: Sequence[str] = ()) -> tuple[str, str | None]:
        """Return a bundle's status, and the hash of its file if that could be read."""
        data = self._read(name)
        if isinstance(data, str):
            return data, None
        sha256 = hashlib.sha256(data).hexdigest()
        parsed = _parse_fast(data, name) or _parse_documents(data, name, _DECODE_TO_VALIDATE)
        if isinstance(parsed, str):
            return parsed, sha256
        is_complete = all(
            any(_has_value(document, path) for document in parsed) for path in requires
        )
        return "readable" if is_complete else "schema_mismatch", sha256

    def documents(self, name: str) -> list[Any]:
        """Return a bundle's JSON document or JSON lines, or an empty list if it is unreadable."""
        data = self._read(name)
        parsed = data if isinstance(data, str) else _parse_documents(data, name, decode)
        return [] if isinstance(parsed, str) else parsed

    def _read(self, name: str) -> bytes | str:
        """Return a bundle's bytes, or the status that says why they cannot be read."""
        try:
            if not (place := self._paths.locate(name)):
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
            if error.errno in _NOT_FOUND_ERRORS:
                return "not_found"
            # A failing disk says nothing about the bundle, so it must not be counted against it.
            raise InputError(f"cannot read {name}: {error.strerror}", "Try again.") from None


def _parse_fast(data: bytes, name: str) -> list[Any] | None:
    """Parse plain JSON quickly with orjson, or return None if it needs the slower parser."""
    try:
        return None if _is_json_lines(name) else [orjson.loads(data)]
    except ValueError:
        return None


def _is_json_lines(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson"))


def _parse_documents(data: bytes, name: str, parse: Callable[[str], Any]) -> list[Any] | str:
    """Return the documents in `data`, or the status that says why there are none."""
    if data.startswith(GZIP_MAGIC):
        try:
            with gzip.open(io.BytesIO(data)) as stream:
                data = stream.read(limits.BUNDLE_BYTES + 1)
        except GZIP_ERRORS as error:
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
    pieces = filter(str.strip, text.split("\n")) if _is_json_lines(name) else [text]
    try:
        return list(map(parse, pieces))
    except json.JSONDecodeError as error:
        return "truncated" if is_cut_off(error) else "malformed"
    except (RecursionError, ValueError):
        return "malformed"


def _has_value(document: Any, path: str) -> bool:
    value = dig(document, path)
    return value is not ABSENT and value is not None
