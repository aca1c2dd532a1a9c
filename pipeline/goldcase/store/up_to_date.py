"""Detect that a compile would change nothing, without importing polars.

A `LastCompile` lists everything that the last compile read and wrote. If none of it has changed,
that compile's report is returned again.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from goldcase.core.disk import decode_handwritten
from goldcase.core.errors import GoldcaseError
from goldcase.core.globs import matches, on_disk, walk
from goldcase.core.progress import Progress
from goldcase.core.results import Report
from goldcase.store.bundle_cache import BundleCache
from goldcase.store.cache import CACHE, Cache, key_of
from goldcase.store.staging import staging_folder

LAST_COMPILE = "last_compile"


@dataclass(frozen=True)
class WatchedPaths:
    """Lists where input files are looked for, and the time zone if the window ends today."""

    patterns: Sequence[str]
    folders: Sequence[str]
    today_in: str | None

    def look(self, root: Path) -> str:
        """Return a hash of the files' names as they are now, and of the date if it matters."""
        listings: list[object] = [sorted(matches(root, pattern)) for pattern in self.patterns]
        for folder in self.folders:
            try:
                listings.append(sorted(walk(root, folder)))
            except GoldcaseError as error:
                listings.append(str(error))
        return key_of(listings, self.today_in and datetime.now(ZoneInfo(self.today_in)).date())


@dataclass(frozen=True)
class LastCompile:
    request: str
    places: WatchedPaths
    found: str  # the result of `places.look` before any file was read
    hashes: Mapping[str, str]  # by name in the workspace
    bundles: Sequence[tuple[str, Sequence[str]]]  # each source's name and `bundles.requires`
    pseudonym_key: str
    keep_builds: int | None
    report: Report

    def keep(self, root: Path, cache: Cache) -> None:
        """Store this record in the cache. Call it after the build is published."""
        cache.put_raw(
            LAST_COMPILE, asdict(self) | {"outputs": _outputs(root, self.report.build_id)}
        )


def request_of(config_text: str, as_of: object, gold_only: bool) -> str:
    return key_of(config_text, as_of and str(as_of), as_of is None, gold_only)


def _outputs(root: Path, build_id: str) -> list[str]:
    """List the current link's target, all builds, this build's files and half-written reports."""
    patterns = "compiled/builds/*", f"compiled/builds/{build_id}/**/*", "reports/.*.new"
    names = (os.path.relpath(path, root) for pattern in patterns for path in root.glob(pattern))
    return [os.readlink(root / "compiled/current"), *sorted(names)]


def unchanged_report(
    root: Path, as_of: object, progress: Progress, *, gold_only: bool = False
) -> Report | None:
    """Return the last compile's report if compiling again would give the same, else None."""
    with suppress(OSError, UnicodeError, GoldcaseError):  # a full compile will report these
        if not ((root / CACHE).is_dir() and (root / "compiled/current").is_symlink()):
            return None
        with staging_folder(root, progress) as scratch:
            cache = Cache(root / CACHE)
            config = decode_handwritten((root / "goldcase.toml").read_bytes())
            if (last := cache.raw(LAST_COMPILE)) and _is_up_to_date(
                last, root, request_of(config, as_of, gold_only), cache, progress
            ):
                if cache.has_news:
                    cache.save(prune=False)
                report = Report(**last["report"] | {"files_cached": len(last["report"]["ledger"])})
                report.warnings.extend(_prune_if_needed(root, last["keep_builds"], scratch))
                return report
    return None


def _prune_if_needed(root: Path, keep: int | None, scratch: Path) -> list[str]:
    """Prune old builds, since one that was spared may have lost its tag or its reader since."""
    if keep is None or len(os.listdir(root / "compiled/builds")) <= keep:
        return []
    from goldcase.store.retention import prune

    return prune(root, keep, scratch)


def _is_up_to_date(last: Any, root: Path, request: str, cache: Cache, progress: Progress) -> bool:
    progress("looking for changes")
    return (
        last["request"] == request
        and last["found"] == WatchedPaths(**last["places"]).look(root)
        and last["outputs"] == _outputs(root, last["report"]["build_id"])
        and all(cache.holds(on_disk(root, name), sha) for name, sha in last["hashes"].items())
        and all(
            BundleCache(root, source, requires, last["pseudonym_key"], cache).is_unchanged()
            for source, requires in last["bundles"]
        )
    )
