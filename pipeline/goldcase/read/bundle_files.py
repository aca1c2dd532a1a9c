"""Open one bundle and say whether it is readable, or in what way it is not."""

import codecs
import errno
import gzip
import hashlib
import io
import json
import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from goldcase import limits
from goldcase.errors import InputError
from goldcase.read.encodings import marked_encoding
from goldcase.read.files import on_disk
from goldcase.read.json_values import is_cut_off
from goldcase.read.packed import GZIP_FAULTS, GZIP_MARK
from goldcase.read.paths import ABSENT, dig

_NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP, errno.ENXIO)


class BundleFiles:
    def __init__(self, root: Path) -> None:
        self._root = root
        # raw/ itself may be a link to a bigger disk.
        self._homes = tuple(
            os.path.join(os.path.realpath(home), "") for home in (root, root / "raw")
        )

    def classify(self, name: str, requires: Sequence[str] = ()) -> tuple[str, str | None]:
        """A bundle status, and the file's hash if it could be read."""
        data = self._read(name)
        if isinstance(data, str):
            return data, None
        return _status_of(data, name, requires), hashlib.sha256(data).hexdigest()

    def _read(self, name: str) -> bytes | str:
        if "\0" in name:
            return "not_found"
        path = os.path.realpath(on_disk(self._root, name))
        if not path.startswith(self._homes):
            return "outside_workspace"
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                return "not_found"
            if status.st_size > limits.BUNDLE_BYTES:
                return "too_large"
            with open(path, "rb") as stream:
                return stream.read()
        except PermissionError:
            return "permission_denied"
        except OSError as error:
            if error.errno in _NOT_THERE:
                return "not_found"
            # A failing disk says nothing about the bundle, so it must not be counted against it.
            raise InputError(f"cannot read {name}: {error.strerror}", "Try again.") from None


def _status_of(data: bytes, name: str, requires: Sequence[str]) -> str:
    if data.startswith(GZIP_MARK):
        try:
            with gzip.open(io.BytesIO(data)) as stream:
                data = stream.read(limits.BUNDLE_BYTES + 1)
        except GZIP_FAULTS as error:
            return "truncated" if isinstance(error, EOFError) else "malformed"
        if len(data) > limits.BUNDLE_BYTES:
            return "too_large"
    decoder = codecs.getincrementaldecoder(marked_encoding(data) or "utf-8")()
    try:
        text = decoder.decode(data).removeprefix("\ufeff")
    except UnicodeDecodeError:
        return "bad_encoding"
    if not text.strip():
        return "empty"
    is_lines = name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson"))
    pieces = filter(str.strip, text.split("\n")) if is_lines else [text]
    try:
        documents = [json.loads(piece, parse_int=str) for piece in pieces]
    except json.JSONDecodeError as error:
        return "truncated" if is_cut_off(error) else "malformed"
    except RecursionError:
        return "malformed"
    complete = all(any(_has(document, path) for document in documents) for path in requires)
    return "readable" if complete else "schema_mismatch"


def _has(document: Any, path: str) -> bool:
    value = dig(document, path)
    return value is not ABSENT and value is not None
