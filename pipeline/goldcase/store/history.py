"""Record in compiled/history.json when each build was last published, and with what `--as-of`.

File times cannot give the order of the builds, because a copy of the workspace changes them.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from goldcase.core.disk import write_whole

HISTORY = "compiled/history.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Publication:
    built_at: datetime
    as_of: str | None = None
    config_end: str | None = None  # the window's end in goldcase.toml, which `as_of` replaced


def read_history(root: Path) -> dict[str, Publication]:
    """Return each kept build's publication. An unrecorded build gets its manifest's file time."""
    recorded = {}
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        for build_id, entry in json.loads((root / HISTORY).read_bytes())["builds"].items():
            built_at = datetime.fromisoformat(entry["built_at"]).astimezone(UTC)
            recorded[build_id] = Publication(built_at, entry["as_of"], entry["config_end"])
    kept = {}
    for manifest in root.glob("compiled/builds/[!.]*/manifest.json"):
        with suppress(OSError):  # it was pruned meanwhile
            by_file_time = Publication(datetime.fromtimestamp(os.stat(manifest).st_mtime, UTC))
            kept[manifest.parent.name] = recorded.get(manifest.parent.name, by_file_time)
    return kept


def record_publication(
    root: Path, build_id: str, as_of: str | None, config_end: str | None
) -> None:
    """Record a build as the newest, even if the clock was set back. Raises OSError."""
    history = read_history(root)
    history.pop(build_id, None)
    after_the_others = (entry.built_at + timedelta(microseconds=1) for entry in history.values())
    history[build_id] = Publication(max([datetime.now(UTC), *after_the_others]), as_of, config_end)
    in_order = sorted(history.items(), key=lambda item: item[1].built_at)
    builds = {name: asdict(entry) for name, entry in in_order}
    content = {"format_version": FORMAT_VERSION, "builds": builds}
    write_whole(root / HISTORY, json.dumps(content, indent=2, default=str).encode() + b"\n")
