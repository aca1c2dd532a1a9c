"""The whole compile."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import duckdb
import polars as pl

from goldcase.cases.corpus_tables import corpus_tables
from goldcase.cases.reasons import Rules
from goldcase.cases.stage import compile_cases
from goldcase.cases.tables import accounts, case_tables, lock_sha256, set_aside
from goldcase.cases.timed import sift_cases
from goldcase.config.load import Config
from goldcase.config.tables import End
from goldcase.errors import BuildError
from goldcase.history.doubts import doubts_from_history
from goldcase.population.ledger import by_disposition, combined, emptiness, ledger_tables
from goldcase.population.stage import Population
from goldcase.population.window import resolve_window
from goldcase.privacy.scanner import Scanner
from goldcase.progress import Progress
from goldcase.query.database import write_database
from goldcase.query.overview import overview
from goldcase.query.readiness import readiness_report
from goldcase.read.files import unread_files
from goldcase.report.html.readiness import readiness_html
from goldcase.report.readiness import report_files
from goldcase.results import Report
from goldcase.sources.base import Context, Source
from goldcase.sources.loading import load_sources
from goldcase.store.audit import audit
from goldcase.store.builds import Build
from goldcase.store.draft import Draft
from goldcase.store.lock import first_lock, read_lock, refuse_change, write_lock
from goldcase.store.publish import publish, workshop

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def compile_workspace(
    root: Path, config: Config[Source], as_of: End | None, progress: Progress, locked: bool = False
) -> tuple[Build, Report]:
    with _explaining_disk_errors(), workshop(root, progress) as folder:
        draft, scanner, stored_lock = Draft(folder), Scanner(config.privacy), read_lock(root)
        lock = deepcopy(stored_lock) or first_lock(root)
        warnings = (
            [] if config.sources else ["goldcase.toml has no sources yet, so the build is empty"]
        )
        context = Context(config.window.timezone, draft.scratch, progress, warnings)
        loaded = load_sources(root, config.sources, context)

        window = resolve_window(config.window, as_of, loaded.dates)
        population = Population(root, window, scanner, progress)
        draft.write_parts(sift_cases(loaded.timed_cases, population, loaded.catalogs))
        cases = compile_cases(loaded, config, lock, progress)
        population.watched_tasks = cases.task_ids
        draft.write_parts(population.parts(loaded.timed))
        lock.tasks_inside |= population.tasks_inside
        if locked:
            refuse_change(stored_lock, lock)

        progress("writing tables")
        rules = Rules(config.gold, window.end, population.tasks_leaked - lock.tasks_inside)
        tables = case_tables(cases, config.lanes, rules, scanner)
        tables |= corpus_tables(cases, scanner, warnings)
        draft.other_raw = {name: at.hashes[name] for at in loaded.corpora for name in at.hashes}
        ledger = combined([*population.accounts, *accounts(cases)])
        draft.write_parts(by_disposition(set_aside(cases, scanner)))
        draft.write_tables(population.tables() | tables | ledger_tables(ledger))
        draft.end_parts()
        write_database(draft)
        warnings += [*cases.warnings, *population.warnings, *emptiness(ledger)]
        hashes = config.sha256, lock_sha256(tables, rules.leaked_tasks)
        notes = scanner.masked(warnings), scanner.masked(population.leak_causes)
        build = draft.seal(window.to_json(), *hashes, *notes)

        progress("auditing the build")
        if problem := next(audit(build), None):
            fix = "This is a fault in goldcase, not in your files. Please report it."
            raise BuildError(f"the build failed its audit and was not published: {problem}", fix)

        progress("publishing")
        report = readiness_report(build)
        # These are about more than the build, so its manifest does not have them.
        passing = [
            *unread_files(root, config.sources, set(build.manifest.raw)),
            *cases.split_warnings,
            *doubts_from_history(root, build, scanner),
        ]
        if lock != stored_lock and not locked:
            write_lock(root, lock)  # first: it may know more than the build, but never less
        warned = replace(report, warnings=[*report.warnings, *passing])
        page = {"readiness.html": readiness_html(warned, overview(root, build))}
        return publish(root, build, report_files(report) | page), warned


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
