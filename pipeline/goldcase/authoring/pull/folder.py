"""The folder that a source's pulled files go to, where each appears whole or not at all."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from goldcase.core.disk import replacing, sync
from goldcase.core.errors import ConfigError
from goldcase.core.globs import covers, matches, on_disk
from goldcase.core.names import quote
from goldcase.read.files import split_suffix

_WILDCARD = re.compile(r"[*?\[]")


class PullFolder:
    """Names new files so that the last pattern of the source's `path` matches them."""

    def __init__(self, root: Path, source: str, pattern: str) -> None:
        self._root, self._source, self._pattern = root, source, pattern
        self._prefix = _WILDCARD.split(pattern)[0]
        self.path = on_disk(root, self._prefix.rpartition("/")[0])
        self.suffix = split_suffix(PurePosixPath(pattern).name)[1]

    def names(self) -> list[str]:
        return matches(self._root, self._pattern)

    def name_for(self, ending: str) -> str:
        """Return a new file's name in the workspace, or raise ConfigError if it would be unread."""
        if not covers(self._pattern, name := self._prefix + ending):
            raise ConfigError(
                f"its path {quote(self._pattern)} would not match the file {quote(ending)}",
                f'Set  sources.{self._source}.path = "raw/exports/{self._source}/*"',
            )
        return name

    @contextmanager
    def writing(self, name: str) -> Iterator[BinaryIO]:
        with replacing(on_disk(self._root, name)) as staged:
            with staged.open("wb") as stream:
                yield stream
            sync(staged)
