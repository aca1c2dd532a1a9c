"""The specs that an archive's cases are about."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from goldcase.core.canonical import sha256


@dataclass(frozen=True)
class Spec:
    id: str
    file: str
    text: str  # with line feeds, however it was saved
    blind: str  # as scorers get it


@dataclass(frozen=True)
class Corpus:
    source: str
    specs: list[Spec]
    hashes: dict[str, str]  # of every file of the archive that was read

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset(spec.id for spec in self.specs)

    @cached_property
    def sha256(self) -> str:
        """Of what `sha256sum` prints for the specs, in the order of their paths."""
        paths = {f"{at.id}/{PurePosixPath(at.file).name}": at.text for at in self.specs}
        return sha256("".join(f"{sha256(paths[path])}  {path}\n" for path in sorted(paths)))
