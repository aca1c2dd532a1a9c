"""Resolve a bundle's name to a path. This must be quick to import, and for a million names."""

import errno
import glob
import os
import re
import stat
from collections.abc import Sequence
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from goldcase.core.file_hashes import is_fresh, stamp_of
from goldcase.core.globs import local, portable
from goldcase.core.privacy.masks import TAG, tagged_mask

_OUTSIDE = 0


class BundlePaths:
    def __init__(self, root: Path, pseudonym_key: str) -> None:
        self._root, self._tagged = root, partial(tagged_mask, pseudonym_key)
        self._by_masked_name: dict[tuple[str, ...], dict[str, str]] = {}
        self._folders: dict[str, str] = {}
        # raw/ itself may be a link to a bigger disk.
        self._allowed_roots = tuple(
            os.path.join(os.path.realpath(home), "") for home in (root, root / "raw")
        )

    def locate(self, name: str) -> tuple[str, os.stat_result] | None:
        """Return a bundle's real path and `stat`, or None if it is outside the workspace.

        Raises OSError if the file is missing or cannot be reached.
        """
        if "\0" in name:
            raise FileNotFoundError(errno.ENOENT, "")
        folder, slash, last = local(self._unmasked(name) if "[" in name else name).rpartition("/")
        path = self._real(folder + slash) + last
        is_plain = last not in ("", ".", "..") and path.startswith(self._allowed_roots)
        if is_plain and not stat.S_ISLNK((status := os.lstat(path)).st_mode):
            return path, status
        path = os.path.realpath(path)
        return (path, os.stat(path)) if path.startswith(self._allowed_roots) else None

    def stamp(self, name: str, now_ns: int) -> int | None:
        """Return a number that changes whenever the bundle's status or hash could.

        Return None if the file was changed too recently for its timestamps to be trusted.
        """
        try:
            place = self.locate(name)
        except OSError as error:
            return error.errno
        if place is None:
            return _OUTSIDE
        return None if is_fresh(place[1], now_ns) else stamp_of(place[1])

    def not_as_stamped(self, names: Sequence[str], stamps: Sequence[int | None]) -> list[int]:
        """Return the index of each name that one `lstat` cannot show to have its stamp still."""
        folders = {name[: name.rfind("/") + 1] for name in names}
        if not all(
            "\0" not in folder and self._real(local(folder)).startswith(self._allowed_roots)
            for folder in folders
        ):
            return list(range(len(names)))
        found, root = [], os.open(self._root, os.O_RDONLY)
        for index, name in enumerate(names):
            try:
                if stamp_of(os.lstat(name, dir_fd=root)) != stamps[index]:
                    found.append(index)
            except (OSError, ValueError):
                found.append(index)
        os.close(root)
        return found

    def _real(self, folder: str) -> str:
        if (real := self._folders.get(folder)) is None:
            real = self._folders[folder] = os.path.join(os.path.realpath(self._root / folder), "")
        return real

    def _unmasked(self, name: str) -> str:
        """Return the real name of a file whose name in a build has pseudonyms for personal data."""
        texts, kinds = (pieces := TAG.split(name))[::2], pieces[1::2]
        if kinds and (shape := tuple(pieces)) not in self._by_masked_name:
            self._by_masked_name[shape] = names = {}
            for path in glob.iglob("*".join(map(glob.escape, texts)), root_dir=self._root):
                if match := re.fullmatch("(.+)".join(map(re.escape, texts)), portable(path)):
                    tags = map(self._tagged, kinds, match.groups())
                    names["".join(chain(*zip_longest(texts, tags, fillvalue="")))] = match[0]
        return self._by_masked_name[shape].get(name, name) if kinds else name
