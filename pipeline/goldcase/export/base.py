"""What each format is given, and what it gives."""

import hashlib
import io
import json
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from typing import Any

import polars as pl

from goldcase.core.data_formats import plain
from goldcase.core.results import Row, Rows
from goldcase.export.selection import IDENTITY
from goldcase.lanes.base import Lane
from goldcase.lanes.registry import Lanes
from goldcase.store.manifest import Manifest
from goldcase_schemas.fields import JSON_FIELDS

Files = dict[str, bytes]  # by POSIX path within the folder

_PLAIN_NAME = re.compile(r"[A-Za-z0-9_][\w-]{0,60}", re.ASCII)


@dataclass(frozen=True)
class ExportData:
    frame: pl.DataFrame  # a row for each case and lane; free-form fields are JSON text
    lanes: Lanes
    counts: Rows
    catalogs: list[str]  # the raw files that the cases come from
    manifest: Manifest
    name: str
    license: str | None
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def items(self) -> Rows:
        """Return the frame's rows as JSON values."""
        return [
            plain(row) | {name: json.loads(row[name] or "null") for name in JSON_FIELDS}
            for row in self.frame.iter_rows(named=True)
        ]

    def lane(self, item: Row) -> Lane[Any]:
        return self.lanes[item["lane"]]

    def identity(self, item: Row) -> Row:
        return {name: item[name] for name in IDENTITY} | {"build_id": self.manifest.build_id}


@dataclass(frozen=True)
class ExportFormat:
    write: Callable[[ExportData], Files]
    needs_ranked_lanes: bool = False
    starters: Collection[str] = ()  # files that people are meant to edit, and then keep


def json_text(value: Any) -> str:
    """Return a value as JSON, escaping three characters at which some readers split lines."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)


def json_lines(records: Iterable[Any]) -> bytes:
    return "".join(json_text(record) + "\n" for record in records).encode()


def json_file(value: Any) -> bytes:
    return (json.dumps(value, ensure_ascii=False, indent=2) + "\n").encode()


def parquet_file(frame: pl.DataFrame) -> bytes:
    frame.write_parquet(content := io.BytesIO())
    return content.getvalue()


def template(name: str) -> bytes:
    return (files("goldcase.export") / "templates" / name).read_bytes()


def file_stem(lane: str) -> str:
    """Return a safe file name for a lane, which users may call anything."""
    if _PLAIN_NAME.fullmatch(lane):
        return lane
    return f"lane-{hashlib.sha256(lane.encode()).hexdigest()[:8]}"


JSONL = ExportFormat(lambda data: {"cases.jsonl": json_lines(data.items)})
PARQUET = ExportFormat(lambda data: {"cases.parquet": parquet_file(data.frame)})
