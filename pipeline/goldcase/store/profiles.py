"""Read and write goldcase.profiles.json: each scorer's named params, and which are active."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from goldcase.core.disk import decode_handwritten, holding, write_whole
from goldcase.core.errors import ConfigError

PROFILES_FILE = "goldcase.profiles.json"
FORMAT_VERSION = 1
DEFAULT = "default"  # built in, and overrides nothing


class _Stored(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)

    def as_json(self) -> str:
        return json.dumps(self.model_dump(), ensure_ascii=False, indent=2) + "\n"


class ScorerProfiles(_Stored):
    active: str = DEFAULT
    profiles: dict[str, dict[str, Any]] = {}

    @property
    def all(self) -> dict[str, dict[str, Any]]:
        return {DEFAULT: {}} | self.profiles


class ProfilesFile(_Stored):
    format_version: int = FORMAT_VERSION
    scorers: dict[str, ScorerProfiles] = {}


class ExportedProfile(_Stored):
    format_version: int = FORMAT_VERSION
    scorer: str | None = None
    name: str | None = None
    params: dict[str, Any]


Stored = TypeVar("Stored", ProfilesFile, ExportedProfile)


def read_profiles(root: Path) -> ProfilesFile:
    path = root / PROFILES_FILE
    return read_json(ProfilesFile, path, "Restore it.") if os.path.lexists(path) else ProfilesFile()


def read_json(model: type[Stored], path: Path, fix: str) -> Stored:
    try:
        content = json.loads(decode_handwritten(path.read_bytes()))
        version = content.get("format_version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise ConfigError(f"{path.name} is of a later goldcase", "Upgrade goldcase.")
        return model.model_validate(content)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}", "Check its name.") from None
    except ValidationError as failure:
        first = failure.errors()[0]
        cause = (
            f"{'.'.join(map(str, first['loc'])) or 'it'}: {first['msg'].split(' or instance')[0]}"
        )
    except (ValueError, RecursionError) as error:
        cause = str(error)
    raise ConfigError(f"{path.name} is not as goldcase writes it ({cause})", fix)


@contextmanager
def editing_profiles(root: Path) -> Iterator[ProfilesFile]:
    try:
        with holding(root):
            yield (stored := read_profiles(root))
            write_whole((root / PROFILES_FILE).resolve(), stored.as_json().encode())
    except OSError as error:
        fix = "Make its folder writable, and see that the disk has room."
        raise ConfigError(f"cannot write {PROFILES_FILE}: {error.strerror}", fix) from None
