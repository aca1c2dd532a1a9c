"""A build while it is being written, in a folder that no reader looks at."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import polars as pl

from goldcase.parallel.pool import on_threads
from goldcase.read.files import sha256_of
from goldcase.store.builds import Build
from goldcase.store.manifest import FORMAT_VERSION, Inputs, Manifest
from goldcase.version import __version__

# Fixed, because Parquet bytes are only repeatable with the same row groups.
_ROW_GROUP = 122_880


class Draft:
    def __init__(self, workshop: Path) -> None:
        self.folder = workshop / "build"
        self.scratch = workshop / "scratch"
        self.scratch.mkdir(parents=True)
        self.folder.mkdir()
        self._parts: Counter[str] = Counter()
        self._shapes: dict[str, pl.DataFrame] = {}
        self.other_raw: dict[str, str] = {}  # hashes of files that hold no record, such as specs

    def path(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    def write_tables(self, tables: Mapping[str, pl.DataFrame]) -> None:
        for table, frame in tables.items():
            _write(frame, self.path(table))

    def write_parts(self, parts: Iterable[tuple[str, pl.DataFrame]]) -> None:
        """Add to the tables that are folders of parts, several parts at a time."""
        for _ in on_threads(lambda job: _write(*job), self._numbered(parts)):
            pass

    def end_parts(self) -> None:
        """A table with no rows still gets a part, for its columns."""
        for table, shape in self._shapes.items():
            if not self._parts[table]:
                _write(shape, self._next_part(table))

    def files(self, table: str) -> list[Path]:
        """None for a table that the build has no use for."""
        path = self.path(table)
        return sorted(path.iterdir()) if path.is_dir() else [path] * path.exists()

    def seal(
        self,
        window: dict[str, str | None],
        config_sha256: str,
        lock_sha256: str,
        warnings: list[str],
        leak_causes: list[dict[str, str]],
    ) -> Build:
        """Finish the folder with its manifest."""
        ledger, bundles = (pl.read_parquet(self.path(t), glob=False) for t in ("ledger", "bundles"))
        raw = dict(sorted([*ledger.select("file", "sha256").iter_rows(), *self.other_raw.items()]))
        hashes = config_sha256, bundles_sha256(bundles)
        inputs = Inputs(FORMAT_VERSION, __version__, window, *hashes, raw, lock_sha256=lock_sha256)
        compiled = hash_files(self.folder)
        Manifest(
            **vars(inputs),
            build_id=inputs.id,
            compiled=compiled,
            warnings=warnings,
            leak_causes=leak_causes,
        ).write(self.folder)
        return Build(self.folder)

    def _numbered(
        self, parts: Iterable[tuple[str, pl.DataFrame]]
    ) -> Iterator[tuple[pl.DataFrame, Path]]:
        for table, frame in parts:
            self._shapes[table] = frame.clear()
            if frame.height:
                yield frame, self._next_part(table)

    def _next_part(self, table: str) -> Path:
        self._parts[table] += 1
        self.path(table).mkdir(exist_ok=True)
        return self.path(table) / f"part-{self._parts[table]:06}.parquet"


def _write(frame: pl.DataFrame, path: Path) -> None:
    frame.write_parquet(path, compression="zstd", compression_level=1, row_group_size=_ROW_GROUP)


def bundles_sha256(bundles: pl.DataFrame) -> str:
    lines = bundles.select(pl.concat_str(pl.all(), separator="\t", ignore_nulls=True)).to_series()
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def hash_files(folder: Path) -> dict[str, str]:
    """Every table file and the database, by its path within the build."""
    files = [*folder.rglob("*.parquet"), *folder.glob("*.duckdb")]
    names = sorted(file.relative_to(folder).as_posix() for file in files if file.is_file())
    return {name: sha256_of(folder / name) for name in names}
