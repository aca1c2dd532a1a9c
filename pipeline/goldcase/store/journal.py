"""An unfinished run: runs/<run_id>/journal.jsonl, a header and then one line a reply.

A Python scorer adds a line for each file that it writes.
"""

import json
import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

from goldcase.core.disk import try_lock
from goldcase.core.errors import RunError
from goldcase.core.names import listing, quote
from goldcase.core.results import Row, Rows
from goldcase.store.runs import FORMAT_VERSION, StoredRun

_JOURNAL = "journal.jsonl"

# By path from the workspace: a stamp that any write changes, and the hash if the file is small.
FileStates = dict[str, list[str | None]]


@dataclass(frozen=True)
class JournalHeader:
    """What must be the same for a run to be resumed."""

    scorer: str
    settings_sha256: str
    source_sha256: str
    revision: str | None


@dataclass
class Journal:
    folder: Path
    started_at: datetime
    entries: Rows  # those that it had when it was opened
    files: FileStates | None  # as they were when it began; None before format 3
    _stream: BinaryIO  # locked, so that no one resumes a run that is still going

    @property
    def path(self) -> Path:
        return self.folder / _JOURNAL

    def append(self, entry: dict[str, Any]) -> None:
        # The line end comes first, and so also ends a line that a kill cut short.
        self._stream.write(b"\n" + json.dumps(entry).encode())
        self._stream.flush()

    def discard(self) -> None:
        self.path.unlink()

    def close(self) -> None:
        """Close the journal, and remove the run's folder if it has no reply."""
        with suppress(OSError):
            if not _entries(self.path):
                self.path.unlink(missing_ok=True)
                self.folder.rmdir()
        with suppress(OSError):
            self._stream.close()


def start_journal(
    root: Path, header: JournalHeader, build_id: str, files: FileStates, now: datetime
) -> Journal:
    name = re.sub(r"[^\w-]+", "_", header.scorer)[:40]
    folder = root / "runs" / f"{now:%Y%m%d-%H%M%S}-{name}-{secrets.token_hex(2)}"
    folder.mkdir(parents=True)
    stream = (folder / _JOURNAL).open("ab")
    try_lock(stream)  # the folder is new, so no one else has it
    first = asdict(header) | {"started_at": now.isoformat(), "format_version": FORMAT_VERSION}
    stream.write(json.dumps(first | {"build_id": build_id, "files": files}).encode())
    stream.flush()
    return Journal(folder, now, [], files, stream)


def resume_journal(
    root: Path, header: JournalHeader, changed_since: Callable[[FileStates], list[str]]
) -> Journal | None:
    """Return the scorer's latest interrupted run, if the same code would continue it."""
    refusal = None
    for path, first in _interrupted(root, header.scorer):
        if error := _refusal(path, first, header, changed_since):
            refusal = refusal or error
            continue
        stream = path.open("ab")
        if not try_lock(stream):
            stream.close()
            continue
        started_at = datetime.fromisoformat(first["started_at"])
        return Journal(path.parent, started_at, _entries(path), first.get("files"), stream)
    if refusal:
        raise refusal
    return None


def _refusal(
    path: Path, first: Row, header: JournalHeader, changed_since: Callable[[FileStates], list[str]]
) -> RunError | None:
    run_id = path.parent.name
    fix = f"Run it as it was, or leave out --resume. To give that run up, delete runs/{run_id}."
    if differing := [key for key, value in asdict(header).items() if first[key] != value]:
        what = "settings or options" if "settings_sha256" in differing else "source"
        return RunError(f"cannot resume {run_id}: the scorer's {what} changed", fix)
    root = path.parents[2]
    journals = root.glob(f"runs/*/{_JOURNAL}")  # the other side of a comparison writes too
    written = {line["wrote"] for journal in journals for line in _lines(journal) if "wrote" in line}
    changed = changed_since(first["files"]) if "files" in first else []
    if changed := [name for name in changed if os.path.realpath(root / name) not in written]:
        return RunError(
            f"cannot resume {run_id}: {listing(changed, most=5)} changed after it began",
            f"{fix}\n  If the scorer writes that itself, say so in its table:  "
            f"outputs = [{quote(changed[0], 200)}]",
        )
    return None


def resumable_entries(root: Path, scorer: str, settings_sha256: str) -> Rows:
    found = _interrupted(root, scorer)
    paths = (path for path, first in found if first["settings_sha256"] == settings_sha256)
    return next(map(_entries, paths), [])


def journalled_builds(root: Path) -> set[str]:
    """Return the ids of the builds whose runs are going on, or can be resumed."""
    headers = (first for path in root.glob(f"runs/*/{_JOURNAL}") for first in _lines(path, most=1))
    return {first["build_id"] for first in headers if "build_id" in first}


def _interrupted(root: Path, scorer: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield the path and header of each of a scorer's unfinished runs, newest first."""
    for path in sorted(root.glob(f"runs/*/{_JOURNAL}"), reverse=True):
        is_finished = StoredRun(path.parent).file("runs").exists()
        for first in _lines(path, most=1):
            is_whole = first.keys() >= {*JournalHeader.__dataclass_fields__, "started_at"}
            if is_whole and first["scorer"] == scorer and not is_finished:
                yield path, first


def _entries(path: Path) -> Rows:
    return [entry for entry in _lines(path) if entry.keys() >= {"call", "reply"}]


def _lines(path: Path, most: int | None = None) -> Rows:
    rows: Rows = []
    with suppress(OSError), path.open("rb") as stream:
        for line in stream:
            with suppress(ValueError, TypeError):  # cut short by a kill; that call is made again
                rows.append(dict(json.loads(line)))
            if len(rows) == most:
                break
    return rows
