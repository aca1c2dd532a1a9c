"""The files of the kept builds, by hash, so that a new build can share them."""

import os
import shutil
from collections import defaultdict
from pathlib import Path

from goldcase.cache.store import Cache
from goldcase.store.builds import kept_builds

# A file that is in none of the last few builds is unlikely to come back.
_BUILDS_SEARCHED = 10


class KeptFiles:
    def __init__(self, root: Path, cache: Cache) -> None:
        self._cache = cache
        self._claimed: dict[str, list[Path]] = defaultdict(list)
        self._found: dict[str, Path | None] = {}
        for build in kept_builds(root)[::-1][:_BUILDS_SEARCHED]:
            for name, sha256 in build.manifest.compiled.items():
                self._claimed[sha256].append(build.folder / name)

    def find(self, sha256: str) -> Path | None:
        """One that is still what its manifest says."""
        if sha256 not in self._found:
            whole = (at for at in self._claimed.get(sha256, ()) if self._cache.holds(at, sha256))
            self._found[sha256] = next(whole, None)
        return self._found[sha256]

    def share(self, sha256: str, path: Path) -> None:
        """Make `path` a hard link to the kept file that has this hash, if there is one."""
        if kept := self.find(sha256):
            link = path.with_name(".link")
            try:
                os.link(kept, link)
                link.replace(path)
            except OSError:  # some disks have no hard links
                if not path.exists():
                    shutil.copyfile(kept, path)
