"""Classify bundles, opening only those whose stamp is new."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from goldcase.core.pools.pool import Pool
from goldcase.core.progress import Progress, silent
from goldcase.read.bundle_paths import BundlePaths
from goldcase.store.cache import Cache, key_of

BUNDLES_A_TASK = 5_000

Seen = tuple[int | None, str, str | None]  # its stamp, its status, and its hash if it was read


class BundleCache:
    """Those of one source."""

    def __init__(
        self, root: Path, source: str, requires: Sequence[str], pseudonym_key: str, cache: Cache
    ) -> None:
        self._root, self._source, self._requires, self._cache = root, source, requires, cache
        self._pseudonym_key = pseudonym_key
        self._key = key_of("bundles", source, requires, pseudonym_key)
        # A list for each column, since an object for each bundle is slow to load.
        self.names, self._stamps, self.statuses, self.hashes = cache.raw(self._key) or [[]] * 4

    def classify(self, names: list[str], pool: Pool, progress: Progress) -> None:
        seen = zip(self._stamps, self.statuses, self.hashes, strict=True)
        known: dict[str, Seen] = dict(zip(self.names, seen, strict=True))
        stale = [name for name in names if name not in known]
        stale += set(self._restamped()).intersection(names)
        tasks = [stale[at : at + BUNDLES_A_TASK] for at in range(0, len(stale), BUNDLES_A_TASK)]
        work = partial(
            _open, self._root, self._pseudonym_key, self._requires, self._cache.opened_ns
        )
        done = 0
        for task, found in zip(tasks, pool.map(work, tasks), strict=True):
            known.update(zip(task, found, strict=True))
            done += len(task)
            progress(f"checking the bundles of {self._source}: {done:,} of {len(stale):,}")
        columns = [[known[name][at] for name in names] for at in range(3)]
        self.names, (self._stamps, self.statuses, self.hashes) = names, columns
        self._cache.put_raw(self._key, [names, *columns])

    def are_as_they_were(self) -> bool:
        """Only those that were too fresh to stamp are opened."""
        restamped = self._restamped()
        if not self._cache.raw(self._key) or len(restamped) != self._stamps.count(None):
            return False
        before = self.statuses, self.hashes
        if restamped:
            self.classify(self.names, Pool(), silent)
        return before == (self.statuses, self.hashes)

    def _restamped(self) -> list[str]:
        stamp, now = BundlePaths(self._root, self._pseudonym_key).stamp, self._cache.opened_ns
        pairs = zip(self.names, self._stamps, strict=True)
        return [name for name, old in pairs if old is None or old != stamp(name, now)]


def _open(
    root: Path, key: str, requires: Sequence[str], now_ns: int, names: Sequence[str]
) -> list[Seen]:
    from goldcase.read.bundle_files import BundleFiles  # late: most checks open none

    stamp, classify = BundlePaths(root, key).stamp, BundleFiles(root, key).classify
    # The stamp is taken first, so that an edit in between shows as a new one next time.
    return [(stamp(name, now_ns), *classify(name, requires)) for name in names]
