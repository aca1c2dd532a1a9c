"""Run the stages of a compile, from the sources to the published build."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from goldcase.compile.build_warnings import history_warnings
from goldcase.compile.cases.corpus import corpus_tables
from goldcase.compile.cases.families import (
    all_ties,
    large_family_warnings,
    shared_ties,
    with_families,
)
from goldcase.compile.cases.ratings import RatingRules, checked_ratings
from goldcase.compile.cases.reasons import FUTURE, check_lanes
from goldcase.compile.cases.records import accounts, set_aside
from goldcase.compile.cases.rejections import rejected_lanes
from goldcase.compile.cases.splits import assign_splits
from goldcase.compile.cases.stage import LabelledCases, labelled_cases
from goldcase.compile.cases.tables import case_tables, failed_checks
from goldcase.compile.cases.timed import accepted_cases
from goldcase.compile.config import Config
from goldcase.compile.context import Context
from goldcase.compile.current_cases import published_window_end
from goldcase.compile.population.ledger import by_disposition, combined, emptiness, ledger_tables
from goldcase.compile.population.stage import Population
from goldcase.compile.population.tasks import sightings
from goldcase.compile.population.window import resolve_window
from goldcase.compile.sources.absent_columns import absent_columns
from goldcase.compile.sources.base import LoadedSources
from goldcase.compile.sources.kinds import load_sources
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
from goldcase.store.builds import Build, read_files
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
class _Staged:
    build: Build
    lock: Lock
    bundles: Sequence[tuple[str, Sequence[str]]]
    split_warnings: list[str]  # no part of the build, since the next compile would not repeat them
    has_future_cases: bool


def build_workspace(
    root: Path, config: Config, end: End | None, lock_file: LockFile, context: Context
) -> Outcome:
    """Stage a build, audit it, write the lock, and publish the build with its reports."""
    staged = _stage(root, config, end, lock_file.lock, context)
    build, cache = staged.build, context.cache
    lock, stopped = lock_file.with_gates(staged.lock, gating_of(build))
    has_changed = lock_file.would_change(lock)
    context.progress("auditing the build")
    if problem := next(audit(build, cache), None):
        fix = "This is a fault in goldcase, not in your files. Please report it."
        raise BuildError(f"the build failed its audit and was not published: {problem}", fix)
    context.progress("publishing")
    report = readiness_report(build, cache)
    # These are about more than the build, so its manifest does not have them.
    unread = unread_files(root, config.sources, set(build.manifest.raw))
    of_history = list(history_warnings(root, build, context.scanner))
    of_the_lock = list(staged.split_warnings)
    if stopped:
        of_the_lock.append(
            f"{counted(len(stopped), 'case')} stopped gating: {listing(stopped, most=3)}. "
            "`goldcase explain ID` says why"
        )
    warned = replace(report, warnings=[*report.warnings, *unread, *of_the_lock, *of_history])
    if has_changed:
        lock_file.write(lock)  # first: it may know more than the build, but never less
    pages = report_files(report) | {"readiness.html": readiness_html(warned, overview(root, build))}
    return Outcome(
        publish(root, build, pages, end_text(end), end_text(config.window.end)),
        warned,
        [f"reports/{name}" for name in pages],
        staged.bundles,
        lock_file.sha256,
        is_repeatable=not (
            of_history or stopped or staged.has_future_cases or (has_changed and of_the_lock)
        ),
    )


def _stage(root: Path, config: Config, end: End | None, lock: Lock, context: Context) -> _Staged:
    """Take the sources through each stage, and write the build where no reader sees it yet."""
    scanner, lanes = context.scanner, config.lanes
    staged = StagedBuild(context.scratch, KeptFiles(root, context.cache))
    loaded = load_sources(root, config.sources, context)
    if config.gold_only and (end or config.window.end) == "latest":  # which exports would decide
        end = published_window_end(root) or "today"
    window = resolve_window(config.window, end, loaded.dates)
    population = Population(root, window, context)
    loaded += LoadedSources(
        catalogs=accepted_cases(loaded, loaded.timed_cases, population, staged.write_parts)
    )

    labelled = labelled_cases(loaded, lanes, config.gold, lock.bindings, context)
    ties = all_ties(labelled.frames)
    cases = with_families(labelled.frames.cases, ties)
    cases, lock, split_warnings = assign_splits(cases, ties, lanes, config.split.holdout, lock)
    tasks = sightings(
        set(cases["task"].drop_nulls()), population.write(loaded.timed, staged), context.cache
    )
    lock = replace(
        lock,
        bindings=lock.bindings | labelled.bindings,
        failed_checks=failed_checks(cases, lock.failed_checks),
        tasks_inside=lock.tasks_inside | tasks.inside,
    )
    leaked = lock.leaked_tasks & set(cases["task"]) if config.gold_only else tasks.leaked
    lock = replace(lock, leaked_tasks=(leaked_tasks := leaked - lock.tasks_inside))
    reasons = check_lanes(labelled.frames, lanes, config.gold, window.end, leaked_tasks)

    context.progress("writing tables")
    shared = shared_ties(cases, ties)
    of_archives, spec_warnings = corpus_tables(loaded.corpora, labelled.frames, scanner)
    lock = replace(lock, allowed=scanner.allowances.values)
    rules = RatingRules(config.gold, config.graders)
    ratings = checked_ratings(loaded.ratings, cases, rules, lock.bindings, scanner)
    lock = replace(lock, bindings=lock.bindings | ratings.bindings)
    of_cases = accounts(labelled.records, labelled.files)
    ledger = combined([*population.accounts, *of_cases, *ratings.accounts])
    tables = case_tables(labelled, cases, lanes) | {
        "case_reasons": reasons.drop("index"),
        "family_ties": shared.drop("hash"),
    }
    staged.other_raw = {
        name: sha256 for corpus in loaded.corpora for name, sha256 in corpus.hashes.items()
    }
    staged.write_parts(by_disposition(pl.concat([set_aside(labelled.records), ratings.set_aside])))
    tables |= {"ratings": ratings.table} if loaded.ratings else {}
    staged.write_tables({**population.tables(), **tables, **of_archives, **ledger_tables(ledger)})
    staged.end_parts()
    staged.write_tables({"rejected_lanes": _rejected_lanes(staged, labelled, config)})

    warnings = [] if config.sources else ["goldcase.toml has no sources yet, so the build is empty"]
    warnings += [
        *context.warnings,
        *spec_warnings,
        *labelled.warnings,
        *ratings.warnings,
        *large_family_warnings(cases, shared),
    ]
    warnings += [*population.warnings, *emptiness(ledger)]
    future = reasons.filter(reason=FUTURE)["case_id"].to_list()
    decided = _decisions_sha256(staged, lock, sorted(leaked_tasks), future)
    del labelled, cases, ties, tables, reasons  # DuckDB needs the room
    write_database(staged)
    notes = scanner.masked(warnings), scanner.masked(population.leak_causes)
    build = staged.seal(
        window.to_json(),
        config.sha256,
        decided,
        *notes,
        absent_columns(config.sources, loaded),
        config.gold_only,
    )
    return _Staged(build, lock, population.bundles, split_warnings, bool(future))


def _rejected_lanes(staged: StagedBuild, labelled: LabelledCases, config: Config) -> pl.DataFrame:
    usual_lanes = {name: source.usual_lanes() for name, source in config.sources.items()}
    return rejected_lanes(staged, labelled.row_lanes.collect(), usual_lanes)


def _decisions_sha256(
    staged: StagedBuild, lock: Lock, leaked_tasks: list[str], future_cases: list[str]
) -> str:
    """Hash what the lock and the clock decided, which is the same once the lock is written."""
    allowed = sorted((key, sorted(values)) for key, values in lock.allowed.items())
    splits = read_files(staged.files("cases"), ["split"])["split"].to_list()
    decided = [splits, leaked_tasks, future_cases, [lock.pseudonym_key, allowed]]
    for table in ("judgements", "approvals"):
        decided.append(read_files(staged.files(table), ["standing", "input_sha256"]).rows())
    return hashlib.sha256(json.dumps(decided).encode()).hexdigest()
