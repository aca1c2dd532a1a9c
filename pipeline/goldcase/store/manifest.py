"""manifest.json: what a build was made from, and the hash of everything in it."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from goldcase.core.errors import BuildError
from goldcase.store.migrations import is_before_the_lock

MANIFEST = "manifest.json"
FORMAT_VERSION = 6
REBUILD = "Run `goldcase compile` to build it again."


@dataclass(frozen=True)
class Inputs:
    """Everything that decides a build's tables."""

    format_version: int
    goldcase_version: str
    window: dict[str, str | None]
    config_sha256: str
    bundles_sha256: str
    raw: dict[str, str]
    lock_sha256: str = field(default="", kw_only=True)  # of what the lock decided; since format 2

    @property
    def id(self) -> str:
        # From the inputs rather than the Parquet bytes, which change with library versions.
        content = {name: getattr(self, name) for name in Inputs.__dataclass_fields__}
        if is_before_the_lock(self.format_version):
            del content["lock_sha256"]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]

    def edge(self, name: str) -> datetime | None:
        text = self.window[name]
        return datetime.fromisoformat(text) if text else None


@dataclass(frozen=True)
class Manifest(Inputs):
    build_id: str
    compiled: dict[str, str]
    warnings: list[str]
    leak_causes: list[dict[str, str]] = field(default_factory=list)  # not in every format 1 build
    absent_columns: list[dict[str, str]] = field(default_factory=list)  # since format 4
    gold_only: bool = False  # since format 6

    def write(self, folder: Path) -> None:
        content = {"build_id": self.build_id} | asdict(self)
        text = json.dumps(content, ensure_ascii=False, indent=2)
        (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        try:
            content = json.loads((folder / MANIFEST).read_bytes())
            if content["format_version"] > FORMAT_VERSION:
                cause = f"build {content['build_id']} was written by a later goldcase"
                raise BuildError(cause, "Upgrade goldcase, or compile again with this one.")
            manifest = _READER.validate_python(content)
            for edge in ("start", "end"):
                manifest.edge(edge)
        except (OSError, ValueError, KeyError, TypeError):
            raise BuildError(
                f"{MANIFEST} of {folder.name} is missing or damaged", REBUILD
            ) from None
        return manifest


_READER = TypeAdapter(Manifest)
