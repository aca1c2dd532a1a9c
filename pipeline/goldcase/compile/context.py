"""What the stages that read raw files are given to work with."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from goldcase.core.pools.pool import Pools
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.progress import Progress
from goldcase.read.json.pagination import FilePages
from goldcase.store.cache import Cache


@dataclass(frozen=True)
class Context:
    timezone: str
    scanner: Scanner
    scratch: Path
    cache: Cache
    progress: Progress
    pools: Pools = field(default_factory=Pools)
    warnings: list[str] = field(default_factory=list)
    pages: list[FilePages] | None = None  # `add` reads one file at a time, and collects them here


@contextmanager
def passing_context(timezone: str, scanner: Scanner, progress: Progress) -> Iterator[Context]:
    """To read sources outside a compile, and keep nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Context(timezone, scanner, Path(scratch), Cache(Path(scratch) / "cache"), progress)
