"""Tell that a compile would change nothing, without so much as importing polars.

A receipt lists all that the last compile read and wrote. While every bit of it is as it was, that
compile's report is the answer.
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

LAST_COMPILE = "receipt"


@dataclass(frozen=True)
class WatchedPaths:
    """Where a workspace's files are looked for, and the zone if its window follows the clock."""

    patterns: Sequence[str]
    folders: Sequence[str]
    today_in: str | None

    def look(self, root: Path) -> str:
        found: list[object] = [sorted(matches(root, pattern)) for pattern in self.patterns]
        for folder in self.folders:
            try:
                found.append(sorted(walk(root, folder)))
            except GoldcaseError as error:
                found.append(str(error))
        return key_of(found, self.today_in and datetime.now(ZoneInfo(self.today_in)).date())


@dataclass(frozen=True)
class LastCompile:
    request: str
    places: WatchedPaths
    found: str  # what `places` gave before anything was read
    hashes: Mapping[str, str]  # by name in the workspace
    bundles: Sequence[tuple[str, Sequence[str]]]  # each source, and what it requires of them
    pseudonym_key: str
    keep_builds: int | None
    report: Report

    def keep(self, root: Path, cache: Cache) -> None:
        """Once the build is published."""
        cache.put_raw(
            LAST_COMPILE, asdict(self) | {"outputs": _outputs(root, self.report.build_id)}
        )


def request_of(config_text: str, as_of: object) -> str:
    return key_of(config_text, as_of and str(as_of), as_of is None)


def _outputs(root: Path, build_id: str) -> list[str]:
    """The names of the builds, of this one's files, and of any report that was left half done."""
    patterns = "compiled/builds/*", f"compiled/builds/{build_id}/**/*", "reports/.*.new"
    names = (os.path.relpath(path, root) for pattern in patterns for path in root.glob(pattern))
    return [os.readlink(root / "compiled/current"), *sorted(names)]


def unchanged_report(root: Path, as_of: object, progress: Progress) -> Report | None:
    """The last compile's report, if compiling again would give that report."""
    with suppress(OSError, UnicodeError, GoldcaseError):  # which a real compile will explain
        if not ((root / CACHE).is_dir() and (root / "compiled/current").is_symlink()):
            return None
        with staging_folder(root, progress) as scratch:
            cache = Cache(root / CACHE)
            if (receipt := cache.raw(LAST_COMPILE)) and _holds(
                receipt, root, as_of, cache, progress
            ):
                if cache.has_news:
                    cache.save(prune=False)
                report = Report(**receipt["report"])
                report.warnings.extend(_pruned(root, receipt["keep_builds"], scratch))
                return report
    return None


def _pruned(root: Path, keep: int | None, scratch: Path) -> list[str]:
    """A build that was spared may have lost its tag or its reader since."""
    if keep is None or len(os.listdir(root / "compiled/builds")) <= keep:
        return []
    from goldcase.store.retention import prune

    return prune(root, keep, scratch)


def _holds(receipt: Any, root: Path, as_of: object, cache: Cache, progress: Progress) -> bool:
    config = decode_handwritten((root / "goldcase.toml").read_bytes())
    progress("looking for changes")
    return (
        receipt["request"] == request_of(config, as_of)
        and receipt["found"] == WatchedPaths(**receipt["places"]).look(root)
        and receipt["outputs"] == _outputs(root, receipt["report"]["build_id"])
        and all(cache.holds(on_disk(root, at), sha) for at, sha in receipt["hashes"].items())
        and all(
            BundleCache(root, source, requires, receipt["pseudonym_key"], cache).are_as_they_were()
            for source, requires in receipt["bundles"]
        )
    )
