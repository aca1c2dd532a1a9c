"""Open the lock, the cache and the workers for a compile, and record what it read."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path

from goldcase.compile.build import Outcome, build_workspace
from goldcase.compile.config import Config
from goldcase.compile.context import (
    Context,
    with_cache_if_safe,
    with_pseudonym_key,
    workspace_cache,
)
from goldcase.core.config.base import SettingError
from goldcase.core.config.tables import End, parse_end
from goldcase.core.errors import ConfigError
from goldcase.core.file_hashes import sha256_of
from goldcase.core.pools.selection import open_pools
from goldcase.core.progress import Progress
from goldcase.core.results import Report
from goldcase.store.builds import Build
from goldcase.store.disk_errors import explaining_disk_errors
from goldcase.store.lock import LOCK_FILE, LockFile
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
    root: Path, config: Config, options: CompileOptions, progress: Progress
) -> tuple[Build, Report]:
    job = partial(_compile, root, config, options, progress)
    return with_pseudonym_key(root, progress, job, locked=options.locked)


def _compile(
    root: Path, config: Config, options: CompileOptions, progress: Progress
) -> tuple[Build, Report]:
    end, notes, keep = parsed_end(options.as_of), list[str](), config.history.keep_builds
    with (
        explaining_disk_errors(),
        staging_folder(root, progress) as scratch,
        open_pools(options.scheduler, scratch, progress) as pools,
        workspace_cache(root, scratch, notes, prune=True) as cache,
    ):
        cache.put_raw(LAST_COMPILE, None)
        places = _places(config, end)
        lock_file = LockFile(root, locked=options.locked, keeps_gates=options.is_implied)
        found, scanner = places.look(root), lock_file.lock.scanner(config.privacy)
        was_lost = not lock_file.sha256 and (root / "compiled/current").exists()
        context = Context(config.window.timezone, scanner, scratch, cache, progress, pools)
        context = with_cache_if_safe(context)
        outcome = build_workspace(root, config, end, lock_file, context)
        build, report = outcome.build, outcome.report
        if scanner.allowances.has_new and was_lost:
            notes.append(
                f"{LOCK_FILE} was missing, so each allowance now covers all that its field holds. "
                "Check `privacy_findings`, or restore the file"
            )
        notes += prune(root, keep, scratch)
        if outcome.is_repeatable and context.cache is cache:
            last_compile = LastCompile(
                request=request_of(config.text, options.as_of, config.gold_only),
                places=places,
                found=found,
                hashes=_hashes(root, outcome),
                bundles=outcome.bundles,
                pseudonym_key=scanner.key or "",
                keep_builds=keep,
                report=report,
            )
            last_compile.keep(root, cache)
    warnings = [*report.warnings, *notes]
    return build, replace(report, warnings=warnings, files_cached=len(context.cached))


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


def parsed_end(as_of: date | str | None) -> End | None:
    try:
        return None if as_of is None else parse_end(as_of)
    except SettingError as error:
        raise ConfigError(f"--as-of: {error.cause}", error.fix) from None
