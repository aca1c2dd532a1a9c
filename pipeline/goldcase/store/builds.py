"""Read the builds in compiled/. A published build's folder never changes."""

import fcntl
import os
import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from goldcase.core.errors import BuildError
from goldcase.store.history import read_history
from goldcase.store.manifest import REBUILD, Manifest
from goldcase.store.migrations import build_lacks_table, columns_that_build_lacks
from goldcase_schemas.tables import OPTIONAL_TABLES, dtypes, frame_of

DATABASE = "goldcase.duckdb"
IN_PARTS = ("population", "rejected", "skipped", "events")


@dataclass(frozen=True)
class Build:
    folder: Path

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest.read(self.folder)

    def held(self) -> "Build":
        """Return the build, locked so that no compile removes it while this object lives."""
        with suppress(OSError):  # it is gone already, which reading it will explain
            descriptor = os.open(self.folder, os.O_RDONLY)
            weakref.finalize(self, os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_SH)
        return self

    @property
    def tables(self) -> list[str]:
        names = (name.partition("/")[0] for name in self.manifest.compiled if name != DATABASE)
        return list(dict.fromkeys(name.removesuffix(".parquet") for name in names))

    def files(self, table: str) -> list[Path]:
        """Return a table's files as the manifest lists them, so that a lost part is an error."""
        names = self.manifest.compiled
        return [
            self.folder / name for name in names if name.partition("/")[0] == f"{table}.parquet"
        ]

    def may_lack(self, table: str) -> bool:
        is_newer = build_lacks_table(self.manifest.format_version, table)
        return is_newer or (table in OPTIONAL_TABLES and not self.files(table))

    def read(
        self, table: str, columns: list[str] | None = None, *, where: pl.Expr | None = None
    ) -> pl.DataFrame:
        """Read a table. One that the build's format lacks, or has no use for, is empty."""
        if self.may_lack(table):
            return frame_of(table).select(columns or pl.all())
        lacking = columns_that_build_lacks(self.manifest.format_version, table)
        nulls = [pl.lit(None, dtypes(table)[name]).alias(name) for name in lacking]
        files = self.files(table) or [self.folder / f"{table}.parquet"]
        return read_files(files, columns, where, nulls)


def read_files(
    files: list[Path],
    columns: list[str] | None = None,
    where: pl.Expr | None = None,
    added: Sequence[pl.Expr] = (),
) -> pl.DataFrame:
    try:
        frame = pl.scan_parquet(files, glob=False, hive_partitioning=False).with_columns(added)
        frame = frame if where is None else frame.filter(where)
        return (frame.select(columns) if columns else frame).collect()
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise BuildError(f"the build's {files[0].name} is missing or damaged", REBUILD) from None


def current_build(root: Path) -> Build:
    """Return the published build, resolved once so that a later publish cannot replace it."""
    link = root / "compiled" / "current"
    if not link.exists():
        raise BuildError("there is no build yet", "Run `goldcase compile` first.")
    build = Build(Path(os.path.realpath(link))).held()
    return build if build.folder.exists() else current_build(root)  # replaced and pruned meanwhile


def kept_builds(root: Path) -> list[Build]:
    """Return the kept builds that are not damaged, oldest first."""
    builds = []
    for name, publication in read_history(root).items():
        build = Build(root / "compiled/builds" / name)
        try:
            builds.append((publication.built_at, build.manifest.build_id, build))
        except (BuildError, OSError):
            continue
    return [build for *_, build in sorted(builds, key=lambda entry: entry[:2])]
