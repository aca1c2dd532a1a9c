"""The whole compile."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from goldcase.compile.build_warnings import history_warnings
from goldcase.compile.cases.batches import compile_cases
from goldcase.compile.cases.corpus_tables import corpus_tables
from goldcase.compile.cases.rejections import rejected_lanes
from goldcase.compile.cases.tables import (
    accounts,
    case_tables,
    future_cases,
    lock_sha256,
    set_aside,
)
from goldcase.compile.cases.timed import sift_cases
from goldcase.compile.config import Config
from goldcase.compile.context import Context
from goldcase.compile.population.ledger import by_disposition, combined, emptiness, ledger_tables
from goldcase.compile.population.stage import Population
from goldcase.compile.population.tasks import sightings
from goldcase.compile.population.window import resolve_window
from goldcase.compile.sources.absent_columns import absent_columns
from goldcase.compile.sources.kinds import load_sources
from goldcase.compile.sources.traces import TraceSource
from goldcase.core.config.tables import End, end_text
from goldcase.core.errors import BuildError
from goldcase.core.names import counted, listing
from goldcase.core.results import Report
from goldcase.query.overview import overview
from goldcase.query.reports import readiness_report
from goldcase.read.files import unread_files
from goldcase.report.html.readiness import readiness_html
from goldcase.report.readiness import report_files
from goldcase.store.audit import audit
from goldcase.store.builds import Build
from goldcase.store.database import write_database
from goldcase.store.lock import Lock, LockFile, gating_of
from goldcase.store.publish import publish
from goldcase.store.staged_build import KeptFiles, StagedBuild


@dataclass(frozen=True)
class Outcome:
    build: Build
    report: Report
    reports: list[str]  # their names in the workspace
    bundles: Sequence[tuple[str, Sequence[str]]]
    lock_file_sha256: str
    is_repeatable: bool  # whether another compile of the same files would say the same


@dataclass(frozen=True)
class _Drafted:
    build: Build
    bundles: Sequence[tuple[str, Sequence[str]]]
    split_warnings: list[str]
    has_future_cases: bool


def build_workspace(
    root: Path,
    config: Config,
    end: End | None,
    lock_file: LockFile,
    context: Context,
) -> Outcome:
    cache = context.cache
    drafted = _draft(root, config, end, lock_file.lock, context)
    build = drafted.build
    stopped = lock_file.set_gates(gating_of(build))
    lock_file.check()
    context.progress("auditing the build")
    if problem := next(audit(build, cache), None):
        fix = "This is a fault in goldcase, not in your files. Please report it."
        raise BuildError(f"the build failed its audit and was not published: {problem}", fix)

    context.progress("publishing")
    report = readiness_report(build, cache)
    # These are about more than the build, so its manifest does not have them.
    unread = unread_files(root, config.sources, set(build.manifest.raw))
    doubts = list(history_warnings(root, build, context.scanner))
    of_the_lock = list(drafted.split_warnings)
    if stopped:
        of_the_lock.append(
            f"{counted(len(stopped), 'case')} stopped gating: {listing(stopped, most=3)}. "
            "`goldcase explain ID` says why"
        )
    warned = replace(report, warnings=[*report.warnings, *unread, *of_the_lock, *doubts])
    has_changed = lock_file.has_changed
    if has_changed:
        lock_file.write()  # first: it may know more than the build, but never less
    pages = report_files(report) | {"readiness.html": readiness_html(warned, overview(root, build))}
    return Outcome(
        publish(root, build, pages, end_text(end), end_text(config.window.end)),
        warned,
        [f"reports/{name}" for name in pages],
        drafted.bundles,
        lock_file.sha256,
        is_repeatable=not (
            doubts or stopped or drafted.has_future_cases or (has_changed and of_the_lock)
        ),
    )


def _draft(root: Path, config: Config, end: End | None, lock: Lock, context: Context) -> _Drafted:
    scanner, cache, warnings = context.scanner, context.cache, context.warnings
    draft = StagedBuild(context.scratch, KeptFiles(root, cache))
    warnings += (
        [] if config.sources else ["goldcase.toml has no sources yet, so the build is empty"]
    )
    loaded = load_sources(root, config.sources, context)
    window = resolve_window(config.window, end, loaded.dates)
    population = Population(root, window, context)
    draft.write_parts(sift_cases(loaded.timed_cases, population, loaded.catalogs))
    cases, frames = compile_cases(loaded, config, lock, context)
    seen = sightings(cases.tasks, population.write(loaded.timed, draft), cache)
    lock.tasks_inside |= seen.inside
    leaked_tasks = seen.leaked - lock.tasks_inside

    context.progress("writing tables")
    tables = case_tables(cases, frames, config.lanes, window.end, leaked_tasks)
    tables |= corpus_tables(loaded.corpora, cases, frames, scanner, warnings)
    lock.allowed = scanner.allowances.values
    hashes = config.sha256, lock_sha256(tables, leaked_tasks, lock)
    draft.other_raw = {name: at.hashes[name] for at in loaded.corpora for name in at.hashes}
    ledger = combined([*population.accounts, *accounts(cases)])
    draft.write_parts(by_disposition(set_aside(cases, scanner)))
    draft.write_tables(population.tables() | tables | ledger_tables(ledger))
    draft.end_parts()
    usual_lanes = {name: source.usual_lanes() for name, source in config.sources.items()}
    prefixes = {
        at: own.id_prefix for at, own in config.sources.items() if isinstance(own, TraceSource)
    }
    draft.write_tables({"rejected_lanes": rejected_lanes(draft, frames, usual_lanes, prefixes)})
    has_future_cases = bool(future_cases(tables))
    del tables, frames  # DuckDB needs the room
    write_database(draft)
    warnings += [*cases.warnings, *population.warnings, *emptiness(ledger)]
    notes = scanner.masked(warnings), scanner.masked(population.leak_causes)
    build = draft.seal(window.to_json(), *hashes, *notes, absent_columns(config.sources, loaded))
    return _Drafted(build, population.bundles, cases.split_warnings, has_future_cases)
