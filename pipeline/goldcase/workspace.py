"""The public API. Each method imports its own stage, so that `goldcase --help` stays quick."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from goldcase.core.errors import ConfigError
from goldcase.core.names import quote, suggest
from goldcase.core.progress import Progress, silent
from goldcase.core.results import (
    Added,
    Comparison,
    Diff,
    Drafted,
    Events,
    Exported,
    Frozen,
    Nightly,
    Plan,
    Profile,
    Pulled,
    Report,
    Review,
    Score,
    Scores,
    Story,
    Todo,
    Verification,
    Written,
)
from goldcase_schemas.vocabulary import SPLITS, STATUSES

if TYPE_CHECKING:
    import polars as pl

    from goldcase.compile.config import Config
    from goldcase.scoring.profiles import Profiles
    from goldcase.scoring.run import RunInputs
    from goldcase.scoring.scorer import ScoreOptions
    from goldcase.store.builds import Build


class ScoreKeywords(TypedDict, total=False):
    """The keywords of the methods that score. Each is the option of the same name."""

    lane: str | Sequence[str] | None
    by: str | Sequence[str] | None
    split: str | None
    repeat: int | None
    params: Mapping[str, Any] | None
    resume: bool
    jobs: int | None
    scheduler: str | None
    timeout: float | None
    judge: str | None
    profile: str | None


class Workspace:
    """A folder with a goldcase.toml. Without `path`, the nearest such folder upward."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        start = Path(path or ".").expanduser().resolve()
        folders = (start,) if path else (start, *start.parents)
        root = next((folder for folder in folders if (folder / "goldcase.toml").is_file()), None)
        if root is None:
            raise ConfigError(
                f"there is no goldcase.toml in {start}{'' if path else ' or any folder above it'}",
                "Run `goldcase init` to start a workspace, or name its folder with -C.",
            )
        self.path: Path = root

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    @classmethod
    def init(
        cls,
        path: str | os.PathLike[str] = ".",
        *,
        example: bool = False,
        timezone: str | None = None,
        days: int | None = None,
        end: date | str | None = None,
    ) -> Workspace:
        """Start a workspace; with `example`, one that is full of invented data."""
        from goldcase.authoring.init.create import create_workspace

        given = {"timezone": timezone, "days": days, "end": end}
        window = {key: value for key, value in given.items() if value is not None}
        create_workspace(Path(path).expanduser(), window, example=example)
        return cls(path)

    def add(
        self,
        *files: str | os.PathLike[str],
        kind: str | None = None,
        name: str | None = None,
        id_column: str | None = None,
        time_column: str | None = None,
        inputs: str | Sequence[str] = (),
        gold: str | None = None,
        settings: Mapping[str, Any] | None = None,
        holdout: bool | None = None,
        ask: Callable[[str, Sequence[str]], int] | None = None,
        progress: Progress = silent,
    ) -> Added:
        """Copy files into raw/ and describe them in goldcase.toml: all of them, or none."""
        from goldcase.authoring.add.add_files import add_files
        from goldcase.authoring.add.options import AddOptions

        columns = (inputs,) if isinstance(inputs, str) else tuple(inputs)
        request = AddOptions(
            kind, name, id_column, time_column, settings or {}, ask, holdout, columns, gold
        )
        return add_files(self.path, [Path(file).expanduser() for file in files], request, progress)

    def pull(
        self,
        source: str | None = None,
        *,
        as_of: date | str | None = None,
        progress: Progress = silent,
    ) -> Pulled:
        """Download what the window lacks into raw/, for each source that has a `pull` table."""
        from goldcase.authoring.pull.job import pull

        return pull(self.path, self._config(), source, as_of, progress)

    def compile(
        self,
        as_of: date | str | None = None,
        *,
        locked: bool = False,
        gold_only: bool = False,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> Report:
        """Build from raw/, audit and publish. `as_of` replaces the window's end."""
        from goldcase.store.up_to_date import unchanged_report

        if report := unchanged_report(self.path, as_of, progress, gold_only=gold_only):
            return report
        from goldcase.compile.run import CompileOptions, compile_workspace

        options = CompileOptions(as_of, locked, scheduler)
        config = self._config().without_exports() if gold_only else self._config()
        return compile_workspace(self.path, config, options, progress)[1]

    def nightly(
        self,
        as_of: date | str | None = None,
        *,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> Nightly:
        """Pull, compile, verify, and hold the newest exports to the limits in `[nightly]`."""
        from goldcase.compile.run import CompileOptions
        from goldcase.nightly.job import run_nightly

        options = CompileOptions(as_of, scheduler=scheduler, is_implied=True)
        return run_nightly(self.path, self._config(), options, progress)

    def verify(self, *, build: str | None = None, progress: Progress = silent) -> Verification:
        """Recompute the published build's hashes, and check its window and ledger again."""
        from goldcase.store.verify import verify

        return verify(self.path, self._build(build), progress)

    def status(self, *, build: str | None = None) -> Report:
        """Return the published build's readiness report."""
        from goldcase.query.reports import readiness_report

        return readiness_report(self._build(build))

    def sql(self, query: str, *, build: str | None = None) -> pl.DataFrame:
        """Run one read-only DuckDB query over the published build."""
        from goldcase.query.sql import run_query

        return run_query(self.path, query, build)

    def cases(
        self,
        lane: str | Sequence[str] | None = None,
        status: str | Sequence[str] | None = None,
        split: str | Sequence[str] | None = None,
        *,
        build: str | None = None,
    ) -> pl.DataFrame:
        """Return rows of `cases`, each once. The holdout is left out unless `split` asks for it.

        `split="all"` gives every split. Without `lane`, `status` means "in any of its lanes".
        """
        splits = ("dev", "rolling") if split is None else SPLITS if split == "all" else split
        found = self._build(build)
        readiness = _having(found.read("readiness"), "lane", lane, _lanes_of(found))
        readiness = _having(readiness, "status", status, STATUSES)
        cases = _having(found.read("cases"), "split", splits, SPLITS)
        return cases.join(readiness, on="case_id", how="semi", maintain_order="left")

    def next(self, lane: str | Sequence[str] | None = None, *, build: str | None = None) -> Todo:
        """Return what would make more cases ready, cheapest first."""
        from goldcase.query.next_steps import steps

        found = self._build(build)
        todo = steps(
            found, _having(found.read("lanes"), "lane", lane, _lanes_of(found))["lane"].to_list()
        )
        return Todo(found.manifest.build_id, todo, self._staleness(found, build))

    def explain(self, id: str, *, build: str | None = None) -> Story:
        """Return all that the build knows of a case or a task, from raw row to status."""
        from goldcase.query.explain import explain
        from goldcase.store.lock import pseudonym_key_of

        found = self._build(build)
        story = explain(found, id, pseudonym_key_of(self.path, found))
        return replace(story, warnings=self._staleness(found, build))

    def events(self, source: str | None = None, *, build: str | None = None) -> Events:
        """Return the counts of events by kind and day, their attributions and their importance."""
        from goldcase.query.reports import event_audit

        found = self._build(build)
        return event_audit(found, source, self._staleness(found, build))

    def draft(
        self,
        sample: int | None = None,
        *,
        seed: int = 0,
        source: str | None = None,
        where: str | None = None,
        progress: Progress = silent,
    ) -> Drafted:
        """Compile, and write a catalog from a sample of the tasks, or those that `where` picks."""
        from goldcase.authoring.draft.job import DraftOptions, draft
        from goldcase.authoring.editor import with_editor
        from goldcase.compile.freshness import up_to_date_build

        options = DraftOptions(sample, seed, source, where)
        options.check()
        found, warnings = up_to_date_build(self.path, self._config(), progress, needs_exports=True)
        result = with_editor(self.path, progress, lambda editor: draft(editor, found, options))
        return replace(result, warnings=[*warnings, *result.warnings])

    def freeze(
        self,
        *case_ids: str,
        provider: str | None = None,
        expired: bool = False,
        dry: bool = False,
        resume: bool = False,
        jobs: int | None = None,
        timeout: float | None = None,
        progress: Progress = silent,
    ) -> Frozen:
        """Ask a provider for the candidates of these cases, or of those that lack a snapshot."""
        from goldcase.freeze.job import FreezeOptions, freeze
        from goldcase.scoring.scorer import ScoreOptions

        calls = ScoreOptions(resume=resume, jobs=jobs, timeout=timeout)
        options = FreezeOptions(provider, case_ids, expired, dry, calls)
        return freeze(self.path, self._config(), options, progress)

    def edit(
        self,
        *case_ids: str,
        fields: str | Sequence[str] | None = None,
        progress: Progress = silent,
    ) -> Written:
        """Write an overlay to fill in, with the fields that these cases lack, and `fields`."""
        from goldcase.authoring.edit import write_stub
        from goldcase.authoring.editor import with_editor

        names = _listed(fields)
        return with_editor(self.path, progress, lambda editor: write_stub(editor, case_ids, names))

    def approve(
        self,
        *case_ids: str,
        owner: str | None = None,
        privacy: bool = False,
        lane: str | None = None,
        settled: bool = False,
        progress: Progress = silent,
    ) -> Written:
        """Record an owner, and with `privacy` their check, for cases as they are now.

        The cases are those that are named, or else the `settled` ones of a `lane`.
        """
        from goldcase.authoring.approve import approve, approve_settled
        from goldcase.authoring.editor import with_editor

        if bool(lane) != settled or bool(case_ids) == settled:
            fix = "Give their ids, or else  --lane LANE --settled"
            raise ConfigError("approve needs to know which cases, in one way", fix)
        if lane:
            return with_editor(
                self.path, progress, lambda editor: approve_settled(editor, lane, owner, privacy)
            )
        return with_editor(
            self.path, progress, lambda editor: approve(editor, case_ids, owner, privacy)
        )

    def label_sheet(
        self,
        *case_ids: str,
        labeller: str,
        out: str | os.PathLike[str] | None = None,
        disputed: bool = False,
        settled: bool = False,
        lane: str | Sequence[str] | None = None,
        hide: str | Sequence[str] | None = None,
        progress: Progress = silent,
    ) -> Written:
        """Write a blind sheet of these cases, or else of those that await this labeller."""
        from goldcase.authoring.editor import with_editor
        from goldcase.authoring.labelling.make_sheet import SheetOptions, make_sheet

        path = None if out is None else Path(out).expanduser()
        options = SheetOptions(
            labeller, case_ids, _listed(lane), disputed, settled, _listed(hide), path
        )
        return with_editor(self.path, progress, lambda editor: make_sheet(editor, options))

    def label_import(
        self,
        file: str | os.PathLike[str],
        *,
        model: bool = False,
        progress: Progress = silent,
    ) -> Written:
        """Add a filled sheet's answers to the judgements: all of them, or none."""
        from goldcase.authoring.editor import with_editor
        from goldcase.authoring.labelling.import_sheet import import_sheet
        from goldcase.core.globs import given_file

        path = given_file(self.path, Path(file).expanduser())
        return with_editor(self.path, progress, lambda editor: import_sheet(editor, path, model))

    def review(
        self,
        *labellers: str,
        owner: str | None = None,
        disputed: bool = False,
        lane: str | Sequence[str] | None = None,
        hide: str | Sequence[str] | None = None,
        rate: str | Sequence[str] | None = None,
        grader: str | None = None,
        sample: int | None = None,
        seed: int = 0,
        host: str = "127.0.0.1",
        port: int = 0,
        progress: Progress = silent,
    ) -> AbstractContextManager[Review]:
        """Return a context in which the labelling app is served. Port 0 is any free one."""
        from goldcase.review.rating import RatingJob, RatingOptions
        from goldcase.review.server import ReviewOptions, serving

        rating, lanes = None, _listed(lane)
        if rate or grader or sample is not None:
            chosen = RatingOptions(_listed(rate), grader, sample, seed, lanes)
            rating = RatingJob.of(self.path, self._config(), chosen, progress)
        options = ReviewOptions(labellers, owner, disputed, lanes, _listed(hide), host, port)
        return serving(self.path, options, rating, progress)

    def diff(
        self,
        before: str = "previous",
        after: str = "current",
        *,
        progress: Progress = silent,
    ) -> Diff:
        """Return how the cases changed between two builds, tags or git revisions."""
        from goldcase.compile.revisions import diff_revisions
        from goldcase.core.privacy.masks import new_key
        from goldcase.core.privacy.scanner import Scanner

        result = diff_revisions(
            self.path, before, after, Scanner(self._config().privacy, new_key()), progress
        )
        if after == "current":
            result.warnings.extend(self._staleness(self._build(after), after))
        return result

    def tag(self, name: str, *, build: str | None = None, force: bool = False) -> str:
        """Name a build, which `keep_builds` then spares. Returns its id."""
        from goldcase.store.tags import set_tag

        return set_tag(self.path, name, build, force)

    def untag(self, name: str) -> None:
        from goldcase.store.tags import delete_tag

        delete_tag(self.path, name)

    def tags(self) -> dict[str, str]:
        """Return each tag's build id."""
        from goldcase.store.tags import read_tags

        return read_tags(self.path)

    def score(
        self,
        name: str,
        *,
        build: str | None = None,
        progress: Progress = silent,
        **options: Unpack[ScoreKeywords],
    ) -> Score:
        """Compile, score the ready cases, apply the gates, and store the run.

        If `name` is the id of a stored run, its predictions are graded again as a new run.
        """
        result = self.score_many(name, sweep=None, build=build, progress=progress, **options)
        return replace(result.runs[0], warnings=result.warnings)

    def score_many(
        self,
        *names: str,
        sweep: Mapping[str, Sequence[Any]] | None = None,
        build: str | None = None,
        progress: Progress = silent,
        **options: Unpack[ScoreKeywords],
    ) -> Scores:
        """Do what `score` does for several scorers, or for each value of the params in `sweep`."""
        from goldcase.scoring.jobs import score_many

        chosen = replace(_score_options(options), sweep=sweep or {})
        return score_many(self._run_inputs(build, progress), names, chosen)

    def compare(
        self,
        before: str | os.PathLike[str],
        after: str | os.PathLike[str] | None = None,
        *,
        fail_on_regression: bool = False,
        tolerance: float | None = None,
        build: str | None = None,
        progress: Progress = silent,
        **options: Unpack[ScoreKeywords],
    ) -> Comparison:
        """Compare two scorers, which are run now, or stored runs, which are named by id.

        With one scorer, compare a draft (`params`, `profile`) with its active profile.
        """
        from goldcase.scoring.jobs import compare

        names = [os.fspath(name) for name in (before, after) if name is not None]
        inputs = self._run_inputs(build, progress)
        return compare(inputs, names, _score_options(options), fail_on_regression, tolerance)

    def plan(
        self,
        *names: str,
        draft: bool = False,
        sweep: Mapping[str, Sequence[Any]] | None = None,
        build: str | None = None,
        **options: Unpack[ScoreKeywords],
    ) -> Plan:
        """Count the calls that scoring these would make, and make none."""
        from goldcase.scoring.jobs import plan

        return plan(
            self._run_inputs(build, silent),
            names,
            replace(_score_options(options), sweep=sweep or {}),
            draft and len(names) == 1,
        )

    def export(
        self,
        format: str,
        out: str | os.PathLike[str],
        *,
        lane: str | Sequence[str] | None = None,
        status: str | Sequence[str] | None = None,
        split: str | None = None,
        name: str | None = None,
        license: str | None = None,
        build: str | None = None,
        progress: Progress = silent,
    ) -> Exported:
        """Compile, and write the ready cases that passed a privacy check for another tool."""
        from goldcase.export.job import ExportOptions, export
        from goldcase.export.selection import Filters

        filters = Filters(_listed(lane), _listed(status), split)
        options = ExportOptions(
            format, Path(out).expanduser(), filters, name or self.path.name, license
        )
        found, warnings = self._fresh_build(build, progress)
        result = export(self.path, found, self._config(), options, is_fresh=build is None)
        return replace(result, warnings=[*warnings, *result.warnings])

    def profiles(self, scorer: str | None = None) -> list[Profile]:
        """Return the profiles of one scorer, or of all. The profile `default` is built in."""
        from goldcase.scoring.profiles import tunable_scorers

        names = tunable_scorers(self._config()) if scorer is None else [scorer]
        return [profile for name in names for profile in self._profiles(name).all()]

    def profile(self, name: str | None = None, *, scorer: str | None = None) -> Profile:
        """Return a profile, by default the active one. Name `scorer` if several have profiles."""
        return self._profiles(scorer).get(name)

    def profile_save(
        self,
        name: str,
        params: Mapping[str, Any],
        *,
        scorer: str | None = None,
        force: bool = False,
    ) -> Profile:
        """Save `params`, laid over the active profile. It is not applied."""
        return self._profiles(scorer).save(name, params, force)

    def profile_apply(self, name: str, *, scorer: str | None = None) -> Profile:
        """Make a profile the one that runs start from."""
        return self._profiles(scorer).apply(name)

    def profile_export(self, name: str | None = None, *, scorer: str | None = None) -> str:
        """Return a profile as the JSON that `profile_import` reads."""
        return self._profiles(scorer).exported(name).as_json()

    def profile_import(
        self,
        file: str | os.PathLike[str],
        *,
        name: str | None = None,
        scorer: str | None = None,
        force: bool = False,
    ) -> Profile:
        """Save an exported profile. It is not applied."""
        from goldcase.core.globs import given_file
        from goldcase.scoring.profiles import import_profile

        path = given_file(self.path, Path(file).expanduser())
        return import_profile(self.path, self._config(), path, name, scorer, force)

    def _profiles(self, scorer: str | None) -> Profiles:
        from goldcase.scoring.profiles import Profiles

        return Profiles.of(self.path, self._config(), scorer)

    def _run_inputs(self, build: str | None, progress: Progress) -> RunInputs:
        from goldcase.scoring.run import RunInputs

        found, warnings = self._fresh_build(build, progress)
        return RunInputs(
            self.path, self._config(), found, progress, warnings, build in (None, "current")
        )

    def _fresh_build(self, name: str | None, progress: Progress) -> tuple[Build, list[str]]:
        """Return the named build as it is, or else compile first, with what that has to say."""
        from goldcase.compile.freshness import up_to_date_build

        if name is not None:
            found = self._build(name)
            return found, self._staleness(found, name)
        return up_to_date_build(self.path, self._config(), progress)

    def _config(self) -> Config:
        from goldcase.compile.config import load_config

        return load_config(self.path)

    def _build(self, name: str | None) -> Build:
        from goldcase.store.tags import find_build

        return find_build(self.path, name)

    def _staleness(self, build: Build, name: str | None) -> list[str]:
        from goldcase.compile.freshness import staleness_warnings

        try:
            is_current = name in (None, "current")
            return list(staleness_warnings(self.path, build, self._config())) if is_current else []
        except ConfigError:  # these commands need only the build
            return []


def _score_options(keywords: ScoreKeywords) -> ScoreOptions:
    from goldcase.scoring.scorer import ScoreOptions

    given: dict[str, Any] = dict(keywords)
    lanes, params = _listed(given.pop("lane", None)), given.pop("params", None)
    by = list(dict.fromkeys(_listed(given.pop("by", None))))
    return ScoreOptions(lanes=lanes, by=by, params=params or {}, **given)


def _lanes_of(build: Build) -> list[str]:
    from goldcase.lanes.registry import LANES, UNASSIGNED

    return list(dict.fromkeys([*LANES, *build.read("lanes")["lane"], UNASSIGNED.name]))


def _having(
    rows: pl.DataFrame, column: str, wanted: str | Sequence[str] | None, known: Sequence[str]
) -> pl.DataFrame:
    if wanted is None:
        return rows
    values = _listed(wanted)
    for value in values:
        if value not in known:
            raise ConfigError(f"{quote(value)} is not a {column}", suggest(str(value), known))
    return rows.filter(rows[column].is_in(values))


def _listed(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())
