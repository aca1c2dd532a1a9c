"""What the stages that read raw files are given to work with."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from goldcase.core.pools.pool import Pools
from goldcase.core.privacy.masks import NoPseudonymKey
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.progress import Progress
from goldcase.read.json.pagination import FilePages
from goldcase.store.cache import CACHE, Cache
from goldcase.store.disk_errors import explaining_disk_errors
from goldcase.store.lock import add_pseudonym_key
from goldcase.store.staging import staging_folder

Result = TypeVar("Result")


@dataclass(frozen=True)
class Context:
    timezone: str
    scanner: Scanner
    scratch: Path
    cache: Cache
    progress: Progress
    pools: Pools = field(default_factory=Pools)
    warnings: list[str] = field(default_factory=list)
    cached: set[tuple[str, str]] = field(default_factory=set)  # each source and file not parsed
    pages: list[FilePages] | None = None  # `add` reads one file at a time, and collects them here


@contextmanager
def temporary_context(timezone: str, scanner: Scanner, progress: Progress) -> Iterator[Context]:
    """Yield a context for reading sources that keeps nothing and takes no lock."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Context(timezone, scanner, Path(scratch), Cache(Path(scratch) / "cache"), progress)


def with_cache_if_safe(context: Context) -> Context:
    """Return the context, without cache and workers if a new allowance must meet every value."""
    if not context.scanner.allowances.has_new:
        return context
    return replace(context, cache=Cache(context.scratch / "uncached"), pools=Pools())


@contextmanager
def workspace_cache(root: Path, scratch: Path, notes: list[str], *, prune: bool) -> Iterator[Cache]:
    """Yield the workspace's cache and then save it, even after a failure."""
    try:
        cache = Cache(root / CACHE)
    except OSError as error:
        notes.append(f"cannot write {CACHE}/ ({error.strerror}), so every file was read afresh")
        cache = Cache(scratch / "cache")
    try:
        yield cache
    except BaseException:
        cache.save(prune=False)
        raise
    cache.save(prune=prune)


def with_pseudonym_key(
    root: Path, progress: Progress, job: Callable[[], Result], *, locked: bool = False
) -> Result:
    """Run a job. If it needs a pseudonym and the lock has no key, add one and run it again."""
    try:
        return job()
    except NoPseudonymKey:
        with explaining_disk_errors(), staging_folder(root, progress):
            add_pseudonym_key(root, locked=locked)
    return job()
