"""The cases as raw/ has them now, and a place to put what is said of them."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from goldcase.authoring.naming import slug, unused
from goldcase.compile.cases.case import Case
from goldcase.compile.cases.timed import sift_cases
from goldcase.compile.cases.whole import Cases, whole_cases
from goldcase.compile.config import parse_config
from goldcase.compile.context import passing_context
from goldcase.compile.population.stage import Population
from goldcase.compile.population.window import Window, resolve_window
from goldcase.compile.sources.base import Source
from goldcase.compile.sources.kinds import load_sources
from goldcase.core.canonical import sha256
from goldcase.core.config.edit import ConfigText, editing
from goldcase.core.disk import write_whole
from goldcase.core.errors import BuildError, ConfigError
from goldcase.core.globs import covers, on_disk
from goldcase.core.names import is_text, listing, quote, storable, suggest
from goldcase.core.privacy.masks import NoPseudonymKey
from goldcase.core.progress import Progress
from goldcase.core.results import Written
from goldcase.store.builds import current_build
from goldcase.store.disk_errors import explaining_disk_errors
from goldcase.store.lock import Lock, add_pseudonym_key, read_lock
from goldcase.store.staging import staging_folder

_PLAIN_SETTINGS = {"kind", "path", "optional", "timezone", "refs_are_global", "split"}
_FOLDERS_TRIED = 9

Result = TypeVar("Result")


class Desk:
    """It does not use the build, which may be older than the files."""

    def __init__(self, root: Path, text: ConfigText, progress: Progress) -> None:
        self.root, self._text, self._progress = root, text, progress
        self.config = parse_config(text.text)
        self._lock = read_lock(root) or Lock()
        self.scanner = self._lock.scanner(self.config.privacy)

    @cached_property
    def cases(self) -> Cases:
        sources = {name: at for name, at in self.config.sources.items() if at.holds_cases}
        with passing_context(self.config.window.timezone, self.scanner, self._progress) as context:
            loaded = load_sources(self.root, sources, context)
            if loaded.timed_cases:
                population = Population(self.root, self._window(loaded.dates), context)
                deque(sift_cases(loaded.timed_cases, population, loaded.catalogs), maxlen=0)
            return whole_cases(loaded, self.config, self._lock, self.scanner)

    @property
    def window_end(self) -> datetime | None:
        try:
            return current_build(self.root).manifest.edge("end")
        except BuildError:
            return None

    def _window(self, dates: Iterable[date]) -> Window:
        """It ends where the build's does: "latest" may depend on exports, which are not read."""
        return resolve_window(self.config.window, self.window_end, dates)

    def kept_already(self, content: str, case_ids: Iterable[str]) -> Written | None:
        same = (found.file for found in self.cases.files if found.sha256 == sha256(content))
        return next((Written(file.name, file.source, list(case_ids), []) for file in same), None)

    def named(self, case_ids: Sequence[str]) -> list[Case]:
        known = self.cases.by_id
        shown = [name if name in known else self.scanner.pseudonym(name) for name in case_ids]
        for name in (name for name in shown if name not in known):
            fix = suggest(name, known) or "There is none yet; `goldcase add FILE` adds a catalog."
            raise ConfigError(f"there is no case {quote(name)}", fix)
        return [known[name] for name in dict.fromkeys(shown)]

    def person(self, name: str, option: str) -> str:
        if not (name.strip() and name.isprintable() and is_text(name)):
            raise ConfigError(f"{option}: {quote(name)} cannot be a name", "Say who it is.")
        return name.strip()

    def keep(
        self, kind: str, folder: str, name: str, content: str, case_ids: Iterable[str]
    ) -> Written:
        """As a new, numbered file of raw/FOLDER, with a source that reads it as it is."""
        stem, _, suffix = name.rpartition(".")
        sources = self.config.sources
        mark = sha256(content)[:6]  # so that two branches do not write one name
        for tried in range(1, _FOLDERS_TRIED + 1):
            home = f"raw/{folder}" + (f"_{tried}" if tried > 1 else "")
            pattern = f"{home}/[0-9]*.{suffix}"
            numbered = [re.split("[^0-9]", path.name)[0] for path in self.root.glob(pattern)]
            number = 1 + max(map(int, numbered), default=0)
            file = f"{home}/{number:04}-{slug(stem) or folder}-{mark}.{suffix}"
            readers = [source for source in sources if _reads(sources[source], file)]
            if len(readers) == 1 and _is_plain(sources[readers[0]], kind):
                break
            if not (readers or numbered):  # or a new source would read someone else's files
                readers = [unused(folder, sources)]
                table = {"kind": kind, "path": pattern, "optional": True}
                self._text.append_source(readers[0], table)
                break
        else:
            raise ConfigError(
                f"a new file in raw/{folder} would be read by {listing(readers)} as well",
                "Narrow that source's path, and run this again.",
            )
        self._text.save()  # first, since a source with no file is harmless, and a rerun finds it
        for leftover in self.root.glob(f"{home}/.*.part"):  # of a command that was killed
            leftover.unlink()
        write_new(on_disk(self.root, file), content.encode())
        return Written(file, readers[0], list(case_ids), [])


def at_desk(root: Path, progress: Progress, job: Callable[[Desk], Result]) -> Result:
    """Run a job on the cases, while no other command edits the workspace."""
    try:
        with editing(root) as text:
            return job(Desk(root, text, progress))
    except NoPseudonymKey:
        with explaining_disk_errors(), staging_folder(root, progress):
            add_pseudonym_key(root)
    with editing(root) as text:
        return job(Desk(root, text, progress))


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
    """Defaults may fill a draft, but must not put words in a labeller's or an owner's mouth."""
    allowed = _PLAIN_SETTINGS | ({"defaults", "blocking_maturity"} if kind == "catalog" else set())
    return source.kind == kind and source.model_fields_set <= allowed
