"""The whole compile."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb
import polars as pl

from goldcase.cases.reasons import Rules
from goldcase.cases.stage import compile_cases
from goldcase.config.load import Config
from goldcase.config.tables import End
from goldcase.errors import BuildError
from goldcase.population.ledger import by_disposition, ledger_tables
from goldcase.population.stage import Population
from goldcase.population.window import resolve_window
from goldcase.progress import Progress
from goldcase.query.database import write_database
from goldcase.read.files import find_files, unread_files
from goldcase.report.readiness import readiness_report, report_files
from goldcase.results import Report
from goldcase.sources.base import Context, Source, Yield
from goldcase.store.audit import audit
from goldcase.store.builds import Build
from goldcase.store.draft import Draft
from goldcase.store.publish import publish, workshop

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def compile_workspace(
    root: Path, config: Config[Source], as_of: End | None, progress: Progress
) -> tuple[Build, Report]:
    with _explaining_disk_errors(), workshop(root, progress) as folder:
        draft = Draft(folder)
        context = Context(config.window.timezone, draft.scratch, progress, warnings=[])
        if not config.sources:
            context.warnings.append("goldcase.toml has no sources yet, so the build is empty")
        loaded = Yield()
        for name, source in config.sources.items():
            loaded += source.load(name, find_files(root, name, source), context)

        dates = (file.exported_on for source in loaded.timed for file in source.files)
        window = resolve_window(config.window, as_of, filter(None, dates))
        cases = compile_cases(
            loaded.catalogs, loaded.overlays, config.lanes, progress, context.warnings
        )
        population = Population(root, window, cases.task_ids, progress)
        draft.write_parts(population.parts(loaded.timed))

        progress("writing tables")
        draft.write_parts(by_disposition(cases.set_aside()))
        draft.write_tables(population.tables())
        draft.write_tables(cases.tables(Rules(config.gold, window.end, population.leaked_tasks)))
        accounts = [*population.accounts, *cases.accounts()]
        context.warnings.extend(
            f"{entry.file} has no records" for entry in accounts if not entry.read
        )
        draft.write_tables(ledger_tables(accounts))
        write_database(draft)
        build = draft.seal(
            window.to_json(), config.sha256, context.warnings, population.leak_causes
        )

        progress("auditing the build")
        if problem := next(audit(build), None):
            fix = "This is a fault in goldcase, not in your files. Please report it."
            raise BuildError(f"the build failed its audit and was not published: {problem}", fix)

        progress("publishing")
        report = readiness_report(build)
        # Files that were not read are no part of the build, so its manifest does not name them.
        unread = unread_files(root, config.sources, set(build.manifest.raw))
        warned = replace(report, warnings=[*report.warnings, *unread])
        return publish(root, build, report_files(report)), warned


@contextmanager
def _explaining_disk_errors() -> Iterator[None]:
    """Python, polars and DuckDB each have their own exception for a write that failed."""
    try:
        yield
    except (OSError, pl.exceptions.PolarsError, duckdb.Error) as error:
        full = any(os.strerror(code) in str(error) for code in _NO_ROOM)
        if not (full or isinstance(error, OSError | duckdb.IOException)):
            raise
        cause = "there is no space left on the disk" if full else str(error).splitlines()[0]
        fix = (
            "Free some space" if full else "Check that compiled/ and reports/ are writable folders"
        )
        raise BuildError(
            f"cannot write the build: {cause}",
            f"{fix}, then compile again. The last build is intact.",
        ) from None
