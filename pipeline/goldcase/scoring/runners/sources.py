"""Hash a scorer's source files, so that all of a run's answers come from one version of them."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from goldcase.core.errors import RunError
from goldcase.core.file_hashes import sha256_of


class Sources:
    def __init__(self, home: Path) -> None:
        self.home = home  # names are relative to it, since a revision's folder is temporary
        self.hashes: dict[str, str] = {}
        self.read: set[str] = set()  # other files that it opened, by the same kind of name
        self.written: set[str] = set()

    @property
    def files(self) -> list[Path]:
        return [self.home / name for name in self.hashes]

    @property
    def sha256(self) -> str:
        """Return the hash of the only file, or else of the files' sorted hashes, one a line."""
        hashes = sorted(self.hashes.values())
        lines = "".join(f"{digest}\n" for digest in hashes)
        return hashes[0] if len(hashes) == 1 else hashlib.sha256(lines.encode()).hexdigest()

    def add(self, files: Iterable[Path]) -> None:
        for file in files:
            self.merge({self.name_of(file): sha256_of(file) if file.is_file() else ""})

    def name_of(self, file: Path) -> str:
        return str(file.relative_to(self.home) if file.is_relative_to(self.home) else file)

    def all_files(self) -> list[str]:
        """Return the sources and the files that were read, apart from those that it wrote."""
        return sorted({*self.hashes.copy(), *(self.read - self.written)})

    def merge(self, hashes: Mapping[str, str]) -> None:
        for name, sha256 in hashes.items():
            if self.hashes.setdefault(name, sha256) != sha256:
                fix = "Restore it and add --resume, or score the new code from the start."
                raise RunError(f"its source changed after the run began: {name}", fix)

    def restore(self, hashes: Mapping[str, str]) -> None:
        """Load the hashes that an interrupted run recorded, and check that the files match."""
        self.hashes |= hashes
        self.add(self.files)
