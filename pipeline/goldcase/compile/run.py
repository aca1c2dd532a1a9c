"""All that is around a compile: the lock, the cache, the workers, and the receipt for next time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from goldcase.compile.build import Outcome, build_workspace
from goldcase.compile.config import Config
from goldcase.compile.context import Context
from goldcase.core.config.base import SettingError
from goldcase.core.config.tables import End, parse_end
from goldcase.core.errors import ConfigError
from goldcase.core.file_hashes import sha256_of
from goldcase.core.pools.pool import Pools
from goldcase.core.pools.selection import open_pools
from goldcase.core.privacy.masks import NoPseudonymKey
from goldcase.core.progress import Progress
from goldcase.core.results import Report
from goldcase.store.builds import Build
from goldcase.store.cache import CACHE, Cache
from goldcase.store.disk_errors import explaining_disk_errors
from goldcase.store.lock import LOCK_FILE, LockFile, add_pseudonym_key
from goldcase.store.manifest import MANIFEST
from goldcase.store.retention import prune
from goldcase.store.staging import staging_folder
from goldcase.store.up_to_date import LAST_COMPILE, LastCompile, WatchedPaths, request_of


@dataclass(frozen=True)
class CompileOptions:
    as_of: date | str | None = None
    locked: bool = False
    scheduler: str | None = None
    is_implied: bool = False  # by another command, which must not accept that cases stopped gating


def compile_workspace(
    root: Path, config: Config, order: CompileOptions, progress: Progress
) -> tuple[Build, Report]:
    try:
        return _compile(root, config, order, progress)
    except NoPseudonymKey:
        with explaining_disk_errors(), staging_folder(root, progress):
            add_pseudonym_key(root, locked=order.locked)
    return _compile(root, config, order, progress)


def _compile(
    root: Path, config: Config, order: CompileOptions, progress: Progress
) -> tuple[Build, Report]:
    end, notes, keep = _end(order.as_of), list[str](), config.history.keep_builds
    with (
        explaining_disk_errors(),
        staging_folder(root, progress) as scratch,
        open_pools(order.scheduler, scratch, progress) as pools,
        _cache(root, scratch, notes) as cache,
    ):
        places = _places(config, end)
        lock_file = LockFile(root, locked=order.locked, keeps_gates=order.is_implied)
        found, scanner = places.look(root), lock_file.lock.scanner(config.privacy)
        was_lost = not lock_file.sha256 and (root / "compiled/current").exists()
        context = Context(config.window.timezone, scanner, scratch, cache, progress, pools)
        if scanner.allowances.has_new:  # it must meet every value, in this process
            context = replace(context, cache=Cache(scratch / "uncached"), pools=Pools())
        outcome = build_workspace(root, config, end, lock_file, context)
        build, report = outcome.build, outcome.report
        if scanner.allowances.has_new and was_lost:
            notes.append(
                f"{LOCK_FILE} was missing, so each allowance now covers all that its field holds. "
                "Check `privacy_findings`, or restore the file"
            )
        notes += prune(root, keep, scratch)
        if outcome.is_repeatable and context.cache is cache:
            receipt = LastCompile(
                request=request_of(config.text, order.as_of),
                places=places,
                found=found,
                hashes=_hashes(root, outcome),
                bundles=outcome.bundles,
                pseudonym_key=scanner.key or "",
                keep_builds=keep,
                report=report,
            )
            receipt.keep(root, cache)
    return build, replace(report, warnings=[*report.warnings, *notes])


@contextmanager
def _cache(root: Path, scratch: Path, notes: list[str]) -> Iterator[Cache]:
    """What a compile that fails has parsed is kept too."""
    try:
        cache = Cache(root / CACHE)
    except OSError as error:
        notes.append(f"cannot write {CACHE}/ ({error.strerror}), so every file was read afresh")
        cache = Cache(scratch / "cache")
    cache.put_raw(LAST_COMPILE, None)
    try:
        yield cache
    except BaseException:
        cache.save(prune=False)
        raise
    cache.save(prune=True)


def _places(config: Config, end: End | None) -> WatchedPaths:
    places = [source.places() for source in config.sources.values()]
    return WatchedPaths(
        [pattern for patterns, _ in places for pattern in patterns],
        [folder for _, folders in places for folder in folders],
        config.window.timezone if (end or config.window.end) == "today" else None,
    )


def _hashes(root: Path, outcome: Outcome) -> dict[str, str]:
    manifest = outcome.build.manifest
    home = f"compiled/builds/{manifest.build_id}"
    written = {name: sha256_of(root / name) for name in (f"{home}/{MANIFEST}", *outcome.reports)}
    tables = {f"{home}/{name}": sha256 for name, sha256 in manifest.compiled.items()}
    return {LOCK_FILE: outcome.lock_file_sha256} | written | manifest.raw | tables


def _end(as_of: date | str | None) -> End | None:
    try:
        return None if as_of is None else parse_end(as_of)
    except SettingError as error:
        raise ConfigError(f"--as-of: {error.cause}", error.fix) from None
