"""raw/ as it will be once the new files are in it. Nothing is copied until all are understood."""

import filecmp
import glob
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

from goldcase.authoring.naming import folder_of, slug
from goldcase.core.config.source import SourceConfig
from goldcase.core.disk import replacing, sync
from goldcase.core.errors import ConfigError, InputError
from goldcase.core.globs import covers, on_disk, portable
from goldcase.read.files import RawFile, find_files, split_suffix


class Placement:
    def __init__(
        self, root: Path, sources: Mapping[str, SourceConfig], paths: Sequence[Path]
    ) -> None:
        """Begin with raw/ as it is. `paths` are all the files that are to be added."""
        self._root = root
        self.sources = sources
        self._copies: dict[str, Path] = {}
        names = Counter(path.name for path in {Path(os.path.abspath(path)) for path in paths})
        self._repeated = {name for name, times in names.items() if times > 1}

    def has_namesakes(self, path: Path) -> bool:
        """Return whether a file of this name is being added from another folder too."""
        return path.name in self._repeated

    def is_reserved(self, place: str) -> bool:
        return place in self._copies

    def readers_of(self, place: str) -> list[str]:
        """Return the sources that would find a file there."""
        return [
            name
            for name, source in self.sources.items()
            if any(covers(pattern, place) for pattern in source.path)
        ]

    def files_of(self, source: str) -> list[RawFile]:
        config = self.sources[source]
        there = find_files(self._root, source, config.model_copy(update={"optional": True}))
        coming = (place for place in self._copies if source in self.readers_of(place))
        return [*there, *(RawFile(self._copies[place], place, source, config) for place in coming)]

    def is_unclaimed(self, pattern: str) -> bool:
        """Return whether a glob finds no file that a source reads."""
        found = map(portable, glob.glob(str(on_disk(Path(), pattern)), root_dir=self._root))
        coming = (place for place in self._copies if covers(pattern, place))
        return not any(map(self.readers_of, [*found, *coming]))

    def copies_of(self, path: Path) -> list[str]:
        """Return the places in raw/ that are this file, or have its bytes under its name."""
        if own := self._name_of(path):
            return [own]
        kinds = {folder_of(source.kind) for source in self.sources.values()}
        places = (
            self._place(path, folder) for folder in sorted({*kinds, *map(slug, self.sources)})
        )
        return [place for place in places if self._holder(place)]

    def usual_place(self, path: Path, kind: str) -> str:
        return self._name_of(path) or self._place(path, folder_of(kind))

    def namesake(self, path: Path, kind: str) -> str | None:
        """Return a file that a source reads, and that has this one's name but other bytes."""
        first = next(self._places(path, folder_of(kind)))
        is_other = not self._name_of(path) and self.usual_place(path, kind) != first
        return first if is_other and self.readers_of(first) else None

    def own_place(self, path: Path, kind: str, source: str) -> str:
        """Return a place where no other source finds the file, unless it is there already."""
        for place in (self.usual_place(path, kind), self._place(path, slug(source) or kind)):
            if self._holder(place) or not (readers := self.readers_of(place)):
                return place
        raise ConfigError(
            f"sources.{readers[0]}.path would also find {place}, which is not of that source",
            "Narrow that path, then add the file again.",
        )

    def reserve(self, place: str, path: Path) -> None:
        if not self._holder(place):
            self._copies[place] = path

    def reserve_folder(self, folder: Path, parts: Sequence[str]) -> str:
        """Return a folder's place in raw/, and reserve one there for each file of these parts."""
        if own := self._name_of(folder):
            return own
        home = f"raw/archives/{slug(folder.resolve().name) or 'archive'}"
        for path in (
            path for part in parts for path in (folder / part).rglob("*") if path.is_file()
        ):
            place = f"{home}/{portable(path.relative_to(folder).as_posix())}"
            if (other := self._holder(place)) and not filecmp.cmp(other, path, shallow=False):
                raise InputError(
                    f"{place} exists, with other content",
                    f"For a new version, copy the folder over {home}.",
                )
            self.reserve(place, path)
        return home

    def copy_all(self) -> None:
        for name, path in self._copies.items():
            target = on_disk(self._root, name)
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                with replacing(target) as staged:
                    shutil.copyfile(path, staged)
                    sync(staged)
            except OSError as error:
                fix = "Make room, or make raw/ writable. goldcase.toml is as it was."
                raise InputError(f"cannot copy {path} to {name}: {error.strerror}", fix) from None

    def _name_of(self, path: Path) -> str | None:
        raw = self._root / "raw"
        for folder, file in ((raw, Path(os.path.abspath(path))), (raw.resolve(), path.resolve())):
            if file.is_relative_to(folder):
                return portable(f"raw/{file.relative_to(folder)}")
        return None

    def _place(self, path: Path, folder: str) -> str:
        """Return the first place that is free, or that has the same bytes."""
        return next(
            place
            for place in self._places(path, folder)
            if not (other := self._holder(place))
            or (other.is_file() and filecmp.cmp(other, path, shallow=False))
        )

    def _holder(self, place: str) -> Path | None:
        path = on_disk(self._root, place)
        return self._copies.get(place) or (path if os.path.lexists(path) else None)

    def _places(self, path: Path, folder: str) -> Iterator[str]:
        """Yield the file's own name, then numbered ones, which sort after it and count as newer."""
        stem, suffix = split_suffix(portable(path.name).replace("\\", "_"))
        if folder == folder_of("catalog") and self.has_namesakes(path):  # as in en/test.csv
            stem = f"{slug(Path(os.path.abspath(path)).parent.name)}_{stem}"
        for number in count(1):
            yield f"raw/{folder}/{stem}{f'_{number}' if number > 1 else ''}{suffix}"
