"""A build while it is being written, in a folder that no reader looks at."""

import hashlib
import os
import shutil
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from goldcase.core.file_hashes import sha256_of
from goldcase.core.pools.pool import on_threads
from goldcase.core.version import __version__
from goldcase.store.builds import DATABASE, Build, kept_builds
from goldcase.store.cache import Cache
from goldcase.store.manifest import FORMAT_VERSION, Inputs, Manifest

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
        """Return a kept build's file that still has this hash."""
        if sha256 not in self._found:
            whole = (
                file for file in self._claimed.get(sha256, ()) if self._cache.holds(file, sha256)
            )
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


# Fixed, because Parquet bytes are only repeatable with the same row groups.
_ROW_GROUP = 122_880


@dataclass(frozen=True)
class WrittenPart:
    table: str
    path: Path
    sha256: str


class StagedBuild:
    def __init__(self, scratch: Path, kept: KeptFiles) -> None:
        self.folder, self.scratch, self.kept = scratch / "build", scratch, kept
        self.folder.mkdir()
        self.parts: list[WrittenPart] = []
        self._counts: Counter[str] = Counter()
        self._shapes: dict[str, pl.DataFrame] = {}
        self.other_raw: dict[str, str] = {}  # hashes of files that hold no record, such as specs

    def path(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    def write_tables(self, tables: Mapping[str, pl.DataFrame | pl.LazyFrame]) -> None:
        deque(on_threads(lambda table: _write(tables[table], self.path(table)), tables), maxlen=0)

    def write_parts(self, parts: Iterable[tuple[str, pl.DataFrame]]) -> None:
        """Add to the tables that are folders of parts. An empty frame gives just the columns."""
        for table, frame in parts:
            self._shapes[table] = frame.clear()
            if frame.height:
                self._write_part(table, frame)

    def add_part(self, table: str, sha256: str, written: Path | None) -> None:
        """Add a part to a table, from the file `written` or else from a kept build."""
        self._counts[table] += 1
        self.path(table).mkdir(exist_ok=True)
        path = self.path(table) / f"part-{self._counts[table]:06}.parquet"
        if written:
            written.rename(path)
        self.kept.share(sha256, path)
        self.parts.append(WrittenPart(table, path, sha256))

    def end_parts(self) -> None:
        """Give each table that has no rows an empty part, which holds its columns."""
        for table, shape in self._shapes.items():
            if not self._counts[table]:
                self._write_part(table, shape)

    def files(self, table: str) -> list[Path]:
        """Return a table's files, which are none if the build has no use for it."""
        path = self.path(table)
        return sorted(path.iterdir()) if path.is_dir() else [path] * path.exists()

    def seal(
        self,
        window: dict[str, str | None],
        config_sha256: str,
        lock_sha256: str,
        warnings: list[str],
        leak_causes: list[dict[str, str]],
        absent_columns: list[dict[str, str]],
        gold_only: bool,
    ) -> Build:
        """Finish the folder with its manifest."""
        ledger, bundles = (pl.read_parquet(self.path(t), glob=False) for t in ("ledger", "bundles"))
        raw = dict(sorted([*ledger.select("file", "sha256").iter_rows(), *self.other_raw.items()]))
        hashes = config_sha256, bundles_sha256(bundles)
        inputs = Inputs(FORMAT_VERSION, __version__, window, *hashes, raw, lock_sha256=lock_sha256)
        Manifest(
            **vars(inputs),
            build_id=inputs.id,
            compiled=self._hashes(),
            warnings=warnings,
            leak_causes=leak_causes,
            absent_columns=absent_columns,
            gold_only=gold_only,
        ).write(self.folder)
        return Build(self.folder)

    def _write_part(self, table: str, frame: pl.DataFrame) -> None:
        self.add_part(table, write_table(frame, self.scratch / table), self.scratch / table)

    def _hashes(self) -> dict[str, str]:
        paths = [*self.folder.glob("*.parquet"), self.folder / DATABASE]
        whole = [path for path in paths if path.is_file()]
        hashes = dict(zip(whole, on_threads(sha256_of, whole), strict=True))
        for path, sha256 in hashes.items():
            self.kept.share(sha256, path)
        hashes |= {part.path: part.sha256 for part in self.parts}
        return dict(
            sorted((file.relative_to(self.folder).as_posix(), hashes[file]) for file in hashes)
        )


def write_table(frame: pl.DataFrame, path: Path) -> str:
    """Write a frame as Parquet, and return the file's hash."""
    _write(frame, path)
    return sha256_of(path)


def _write(frame: pl.DataFrame | pl.LazyFrame, path: Path) -> None:
    write = (
        frame.write_parquet
        if isinstance(frame, pl.DataFrame)
        else partial(frame.sink_parquet, engine="streaming")
    )
    write(path, compression="zstd", compression_level=1, row_group_size=_ROW_GROUP)


def bundles_sha256(bundles: pl.DataFrame) -> str:
    lines = bundles.select(pl.concat_str(pl.all(), separator="\t", ignore_nulls=True)).to_series()
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def hash_files(folder: Path) -> dict[str, str]:
    """Return every table file and the database, by its path within the build."""
    files = [*folder.rglob("*.parquet"), *folder.glob("*.duckdb")]
    names = sorted(file.relative_to(folder).as_posix() for file in files if file.is_file())
    return dict(zip(names, on_threads(sha256_of, (folder / name for name in names)), strict=True))
