"""Classify bundles, opening only the files that are new or changed since the last compile."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from goldcase.core.pools.pool import Pool
from goldcase.core.progress import Progress, silent
from goldcase.read.bundle_paths import BundlePaths
from goldcase.store.cache import Cache, key_of

_BUNDLES_PER_TASK = 5_000

BundleState = tuple[int | None, str, str | None]  # stamp, status, and hash if it was read


class BundleCache:
    """Remembers the stamp, status and hash of each bundle of one source."""

    def __init__(
        self, root: Path, source: str, requires: Sequence[str], pseudonym_key: str, cache: Cache
    ) -> None:
        self._root, self._source, self._requires, self._cache = root, source, requires, cache
        self._pseudonym_key = pseudonym_key
        self._key = key_of("bundles", source, requires, pseudonym_key)
        # A list for each column, since an object for each bundle is slow to load.
        self.names, self._stamps, self.statuses, self.hashes = cache.raw(self._key) or [[]] * 4

    def classify(self, names: list[str], pool: Pool, progress: Progress) -> None:
        stored = zip(self._stamps, self.statuses, self.hashes, strict=True)
        known: dict[str, BundleState] = dict(zip(self.names, stored, strict=True))
        stale = [name for name in names if name not in known]
        stale += set(self._possibly_changed()).intersection(names)
        tasks = [
            stale[start : start + _BUNDLES_PER_TASK]
            for start in range(0, len(stale), _BUNDLES_PER_TASK)
        ]
        work = partial(
            _classify_files, self._root, self._pseudonym_key, self._requires, self._cache.opened_ns
        )
        done = 0
        for task, states in zip(tasks, pool.map(work, tasks), strict=True):
            known.update(zip(task, states, strict=True))
            done += len(task)
            progress(f"checking the bundles of {self._source}: {done:,} of {len(stale):,}")
        columns = [[known[name][column] for name in names] for column in range(3)]
        self.names, (self._stamps, self.statuses, self.hashes) = names, columns
        self._cache.put_raw(self._key, [names, *columns])

    def is_unchanged(self) -> bool:
        """Return whether no bundle changed, opening only those that were too fresh to stamp."""
        changed = self._possibly_changed()
        if not self._cache.raw(self._key) or len(changed) != self._stamps.count(None):
            return False
        before = self.statuses, self.hashes
        if changed:
            self.classify(self.names, Pool(), silent)
        return before == (self.statuses, self.hashes)

    def _possibly_changed(self) -> list[str]:
        paths, now = BundlePaths(self._root, self._pseudonym_key), self._cache.opened_ns
        indexes = paths.not_as_stamped(self.names, self._stamps)
        pairs = ((self.names[index], self._stamps[index]) for index in indexes)
        return [name for name, old in pairs if old is None or old != paths.stamp(name, now)]


def _classify_files(
    root: Path, key: str, requires: Sequence[str], now_ns: int, names: Sequence[str]
) -> list[BundleState]:
    from goldcase.read.bundle_files import BundleFiles  # imported late: it is rarely needed

    stamp, classify = BundlePaths(root, key).stamp, BundleFiles(root, key).classify
    # The stamp is taken first, so that an edit in between shows as a new one next time.
    return [(stamp(name, now_ns), *classify(name, requires)) for name in names]
