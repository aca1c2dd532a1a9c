"""Open a workspace's current cases for a command, and add the file that it writes."""

import json
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from goldcase.authoring.naming import slug, unused
from goldcase.authoring.open_cases import OpenCases
from goldcase.compile.config import Config, parse_config
from goldcase.compile.context import (
    Context,
    with_cache_if_safe,
    with_pseudonym_key,
    workspace_cache,
)
from goldcase.compile.current_cases import current_cases
from goldcase.compile.sources.base import Source
from goldcase.core.canonical import sha256
from goldcase.core.config.edit import ConfigText, editing
from goldcase.core.disk import write_whole
from goldcase.core.errors import ConfigError
from goldcase.core.globs import covers, on_disk
from goldcase.core.names import is_text, listing, quote, storable
from goldcase.core.pools.selection import open_pools
from goldcase.core.progress import Progress
from goldcase.core.results import Written
from goldcase.store.disk_errors import explaining_disk_errors
from goldcase.store.lock import Lock, read_lock
from goldcase.store.staging import staging_folder

_PLAIN_SETTINGS = {"kind", "path", "optional", "timezone", "refs_are_global", "split"}
_FOLDERS_TRIED = 9

Result = TypeVar("Result")


class Editor:
    """The cases as raw/ has them now, which may be newer than the build, and a way to add files."""

    def __init__(self, root: Path, text: ConfigText, config: Config, cases: OpenCases) -> None:
        self.root, self._text, self.config, self.cases = root, text, config, cases
        self.scanner = cases.scanner

    def existing_file(self, content: str, case_ids: Iterable[str]) -> Written | None:
        """Return the file that has exactly this content, if a source reads one."""
        same = (
            found.file for found in self.cases.labelled.files if found.sha256 == sha256(content)
        )
        return next((Written(file.name, file.source, list(case_ids), []) for file in same), None)

    def person(self, name: str, option: str) -> str:
        """Return a person's name from a command's option, or raise ConfigError."""
        if not (name.strip() and name.isprintable() and is_text(name)):
            raise ConfigError(f"{option}: {quote(name)} cannot be a name", "Say who it is.")
        return name.strip()

    def add_file(
        self, kind: str, folder: str, name: str, content: str, case_ids: Iterable[str]
    ) -> Written:
        """Write a new, numbered file in raw/FOLDER, and see that a source reads it as it is."""
        stem, _, suffix = name.rpartition(".")
        mark = sha256(content)[:6]  # so that two branches do not write one name

        def numbered(others: list[Path]) -> str:
            number = 1 + max((int(re.split("[^0-9]", path.name)[0]) for path in others), default=0)
            return f"{number:04}-{slug(stem) or folder}-{mark}.{suffix}"

        file, source = self.place_for(kind, folder, f"[0-9]*.{suffix}", numbered)
        path = on_disk(self.root, file)
        for leftover in path.parent.glob(".*.part"):  # of a command that was killed
            leftover.unlink()
        write_new(path, content.encode())
        return Written(file, source, list(case_ids), [])

    def place_for(
        self, kind: str, folder: str, glob: str, name_beside: Callable[[list[Path]], str]
    ) -> tuple[str, str]:
        """Return a file's place in raw/FOLDER and the one source that reads it, adding that."""
        sources = parse_config(self._text.text).sources
        for tried in range(1, _FOLDERS_TRIED + 1):
            home = f"raw/{folder}" + (f"_{tried}" if tried > 1 else "")
            others = list(self.root.glob(pattern := f"{home}/{glob}"))
            file = f"{home}/{name_beside(others)}"
            readers = [source for source in sources if _reads(sources[source], file)]
            if len(readers) == 1 and _is_plain(sources[readers[0]], kind):
                return file, readers[0]
            if not (readers or others):  # or a new source would read someone else's files
                table = {"kind": kind, "path": pattern, "optional": True}
                self._text.append_table(source := unused(folder, sources), table)
                self._text.save()  # a source with no file is harmless, and a rerun finds it
                return file, source
        raise ConfigError(
            f"a new file in raw/{folder} would be read by {listing(readers)} as well",
            "Narrow that source's path, and run this again.",
        )


def with_editor(root: Path, progress: Progress, job: Callable[[Editor], Result]) -> Result:
    """Run a job on the cases, while no other command edits or compiles the workspace."""
    return with_pseudonym_key(root, progress, partial(_run, root, progress, job))


def _run(root: Path, progress: Progress, job: Callable[[Editor], Result]) -> Result:
    with (
        editing(root) as text,
        explaining_disk_errors(),
        staging_folder(root, progress) as scratch,
        open_pools(None, scratch, progress) as pools,
        workspace_cache(root, scratch, [], prune=False) as cache,
    ):
        config, lock = (
            parse_config(text.text),
            read_lock(root, with_splits_and_gates=False) or Lock(),
        )
        scanner = lock.scanner(config.privacy)
        context = Context(config.window.timezone, scanner, scratch, cache, progress, pools)
        labelled, corpora = current_cases(root, config, lock, with_cache_if_safe(context))
        return job(Editor(root, text, config, OpenCases(labelled, corpora, config.lanes, scanner)))


def json_lines(rows: Iterable[dict[str, Any]]) -> str:
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return storable("".join(lines))


def write_new(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
    except OSError as error:
        fix = "Make its folder writable, and see that the disk has room."
        raise ConfigError(f"cannot write {path}: {error.strerror}", fix) from None


def _reads(source: Source, file: str) -> bool:
    return any(covers(pattern, file) for pattern in source.path)


def _is_plain(source: Source, kind: str) -> bool:
    """Return whether a source adds nothing to its rows. Only a catalog may have defaults."""
    allowed = _PLAIN_SETTINGS | ({"defaults", "blocking_maturity"} if kind == "catalog" else set())
    return source.kind == kind and source.model_fields_set <= allowed
