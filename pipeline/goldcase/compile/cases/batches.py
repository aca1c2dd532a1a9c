"""For a compile: check the catalogs in batches, each of which leaves its frames in the cache."""

from functools import partial
from pathlib import Path, PurePosixPath

import polars as pl

from goldcase.compile.cases import entries, table_rows
from goldcase.compile.cases.catalogs import CaseSources, Work
from goldcase.compile.cases.checking import Checker
from goldcase.compile.cases.rows import CaseRow
from goldcase.compile.cases.stage import Settled, checker_for, settle
from goldcase.compile.config import Config
from goldcase.compile.context import Context
from goldcase.core.file_hashes import sha256_of
from goldcase.core.pools.pool import on_threads
from goldcase.store.cache import key_of, new_folder
from goldcase.store.lock import Lock

Stored = dict[str, str]  # the hash of each frame's file, by its name in the cache

_SCHEMAS = entries.SCHEMAS | table_rows.SCHEMAS


def compile_cases(
    sources: CaseSources, config: Config, lock: Lock, context: Context
) -> tuple[Settled, entries.Frames]:
    """The frames are of every row that was checked, whether or not it is a case."""
    cache, pool, scanner = context.cache.folder, context.pools.python, context.scanner
    said = [
        (at.file.source, at.file.name, at.sha256, at.file.config.model_dump())
        for at in sources.remarks
    ]
    settings = scanner.settings, config.gold, config.lanes, config.window.timezone
    key = key_of(settings, said, sorted(lock.bindings.items()))
    work = Work(partial(_store, checker_for(sources, config, lock, scanner), cache), pool, key)
    worked = [catalog.apply(work) for catalog in sources.catalogs]
    pool.rest()
    stored = (result for catalog in worked for result in catalog.results)
    frames = entries.joined(list(on_threads(partial(_load, cache), stored)), _SCHEMAS)
    files = [file for catalog in worked for file in catalog.files]
    return settle(sources, files, frames, config, lock, scanner), frames


def _store(checker: Checker, cache: Path, rows: list[CaseRow]) -> Stored:
    checked, folder, stored = checker.check(rows), new_folder(cache), Stored()
    frames = entries.entry_frames(rows, checked, checker.scanner)
    frames |= table_rows.table_frames(checked, checker.gold, checker.scanner)
    for name, frame in frames.items():
        if frame.height:
            path = folder / f"{name}.parquet"
            frame.write_parquet(path, compression="lz4", statistics=False)
            stored[f"{folder.name}/{path.name}"] = sha256_of(path)
    return stored


def _load(cache: Path, stored: Stored) -> entries.Frames:
    return {
        PurePosixPath(name).stem: pl.read_parquet(cache / name, glob=False, hive_partitioning=False)
        for name in stored
    }
