"""The jobs behind `score` and `compare`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from goldcase.core.errors import ConfigError, RunError
from goldcase.core.names import listing, quote
from goldcase.core.results import Comparison, Plan, Rows, Score, Scores
from goldcase.scoring.asking import due, journalled
from goldcase.scoring.comparison import Side, compare_runs
from goldcase.scoring.corpora import corpus_sha256
from goldcase.scoring.judging import is_judged
from goldcase.scoring.pages import with_comparison_page
from goldcase.scoring.parallel_calls import ask_on
from goldcase.scoring.profiles import differences
from goldcase.scoring.regressions import check_tolerance
from goldcase.scoring.run import Run, RunInputs
from goldcase.scoring.runners.base import Scratch
from goldcase.scoring.scorer import ScoreOptions, Scorer, find_judge, find_scorer, scorer_names
from goldcase.scoring.selection import ReadyCase
from goldcase.scoring.summary import summarise
from goldcase.store.journal import resumable_entries
from goldcase.store.runs import StoredRun, find_run
from goldcase_schemas.vocabulary import SPLITS_OF_CHOICE


def score(setting: RunInputs, name: str, options: ScoreOptions) -> Score:
    result = score_many(setting, [name], options)
    return replace(result.runs[0], warnings=result.warnings)


def score_many(setting: RunInputs, names: Sequence[str], options: ScoreOptions) -> Scores:
    if not names:
        raise ConfigError("there is no scorer to run", "Name one:  goldcase score NAME")
    options.check(setting.config.lanes)
    scorers = [
        find_scorer(setting.root, setting.config, name, options) for name in dict.fromkeys(names)
    ]
    runs = [run for run, _ in _run(setting, scorers, options)]
    warnings = [*_warnings(setting, names, options), *(at for run in runs for at in run.warnings)]
    passed = all(run.passed for run in runs)
    return Scores(setting.build.manifest.build_id, passed, runs, list(dict.fromkeys(warnings)))


def compare(
    setting: RunInputs,
    names: Sequence[str],
    options: ScoreOptions,
    fail_on_regression: bool,
    tolerance: float | None,
) -> Comparison:
    """With one name, its draft against its active profile."""
    check_tolerance(tolerance)
    sides = _find(setting, names, options) if len(names) > 1 else _draft(setting, names[0], options)
    if not set.intersection(*(set(_lanes(side)) for side in sides)):
        lanes = (
            f"{name} has {listing(_lanes(side))}" for name, side in zip(names, sides, strict=True)
        )
        raise RunError("the two have no lane in common", f"{', and '.join(lanes)}.")
    depths = {
        at.record["k"] if isinstance(at, StoredRun) else setting.config.scoring.k for at in sides
    }
    if len(depths - {None}) > 1 and _share_replay(setting, sides, options):
        cause = f"one side has nDCG at k = {min(depths)} and the other at {max(depths)}"
        raise RunError(cause, "Score both with one  k  under [scoring].")
    before, after = _run(setting, sides, options)
    result = compare_runs(before, after, fail_on_regression, tolerance)
    result = replace(result, warnings=[*_warnings(setting, names, options), *result.warnings])
    return with_comparison_page(setting.root, setting.build, result, after[1])


def plan(setting: RunInputs, names: Sequence[str], options: ScoreOptions, draft: bool) -> Plan:
    """Runs nothing of the user's, and writes nothing."""
    calls: Rows = []
    warnings = list(_warnings(setting, names, options))
    for scorer in _draft(setting, names[0], options) if draft else _find(setting, names, options):
        if isinstance(scorer, Scorer):
            selection = setting.select(scorer)
            warnings += [*scorer.warnings(), *selection.warnings()]
            left = _calls_left(setting, scorer, selection.cases)
            calls += (
                {"scorer": scorer.journal_name, "runner": scorer.config.runner, "lane": lane}
                | {"cases": cases, "repeats": scorer.repeats, "calls": left[lane]}
                for lane, cases in selection.by_lane().items()
            )
            if judge := find_judge(setting.root, setting.config, options):
                calls += (
                    {"scorer": judge.name, "runner": judge.config.runner, "lane": lane}
                    | {"cases": cases, "repeats": 1, "calls": cases}
                    for lane, cases in Counter(
                        at.lane for at in selection.cases if is_judged(at)
                    ).items()
                )
    return Plan(setting.build.manifest.build_id, calls, list(dict.fromkeys(warnings)))


def _calls_left(setting: RunInputs, scorer: Scorer, cases: Sequence[ReadyCase]) -> Counter[str]:
    """By lane."""
    if not scorer.runs_code:
        return Counter()
    done = {}
    if scorer.options.resume:
        settings = scorer.settings_sha256(setting.config, corpus_sha256(setting.build, cases))
        done = journalled(resumable_entries(setting.root, scorer.journal_name, settings))
    rounds = (due(scorer, cases, done, repeat) for repeat in range(scorer.repeats))
    return Counter(case.lane for asked in rounds for case in asked)


def _find(
    setting: RunInputs, names: Sequence[str], options: ScoreOptions
) -> list[Scorer | StoredRun]:
    options.check(setting.config.lanes)
    scorers = scorer_names(setting.config)
    return [
        (name not in scorers and find_run(setting.root, name))
        or find_scorer(setting.root, setting.config, name, options)
        for name in names
    ]


def _draft(setting: RunInputs, name: str, options: ScoreOptions) -> list[Scorer | StoredRun]:
    as_it_is = replace(options, params={}, profile=None)
    active, draft = (_find(setting, [name], given)[0] for given in (as_it_is, options))
    if not (isinstance(active, Scorer) and isinstance(draft, Scorer) and draft.runs_code):
        fix = "Name a second scorer or run to compare it with."
        raise ConfigError(f"{quote(name)} runs no code, so it has no draft to try", fix)
    if not differences(active.params, draft.params):
        now = (
            f"the active profile, {quote(active.profile.name)}" if active.profile else "its params"
        )
        raise ConfigError(
            f"the draft of {name} is identical to {now}, so there is nothing to compare",
            "Change a value with  --param KEY=VALUE, or name a second scorer or run.",
        )
    return [active, replace(draft, is_draft=True)]


def _lanes(side: Scorer | StoredRun) -> list[str]:
    return [lane.name for lane in side.lanes] if isinstance(side, Scorer) else side.record["lanes"]


def _share_replay(
    setting: RunInputs, sides: Sequence[Scorer | StoredRun], options: ScoreOptions
) -> bool:
    lanes = [name for name, lane in setting.config.lanes.items() if lane.like == "replay"]
    return bool(set(options.lanes or lanes).intersection(lanes, *map(_lanes, sides)))


def _run(
    setting: RunInputs, sides: Sequence[Scorer | StoredRun], options: ScoreOptions
) -> list[Side]:
    """No run is finished until all have their answers, so that --resume finds them all."""
    with _explaining_disk_errors(), Scratch() as scratch:
        jobs = options.jobs
        if options.scheduler is not None:
            from goldcase.core.pools.cluster import open_cluster

            (runs := setting.root / "runs").mkdir(exist_ok=True)
            opening = open_cluster(options.scheduler, runs, setting.progress, again="add --resume")
            cluster = scratch.enter_context(opening)
            setting = replace(setting, round_=partial(ask_on, cluster))
            scratch.inside, jobs = cluster.folder, jobs or cluster.size
        ready = [
            Run(setting, replace(side, options=replace(side.options, jobs=jobs)), scratch)
            if isinstance(side, Scorer)
            else _reread(setting, side, options)
            for side in sides
        ]
        for step in (Run.begin, Run.ask):
            for run in ready:
                if isinstance(run, Run):
                    step(run)
        return [run.finish() if isinstance(run, Run) else run for run in ready]


def _reread(setting: RunInputs, stored: StoredRun, options: ScoreOptions) -> Side:
    """A stored run, narrowed as a new one would be, and held to today's gates."""
    lanes = [lane for lane in stored.record["lanes"] if not options.lanes or lane in options.lanes]
    splits = SPLITS_OF_CHOICE[options.split]
    scores = [row for row in stored.scores() if row["lane"] in lanes and row["split"] in splits]
    record = stored.record | {"lanes": lanes, "cases": len(scores)}
    return summarise(setting.config, record, scores, warnings=[]), scores


def _warnings(setting: RunInputs, names: Sequence[str], options: ScoreOptions) -> Iterator[str]:
    config = setting.config
    yield from setting.build_warnings
    if not any(
        config.scorers[name].predictions is None for name in names if name in config.scorers
    ):
        for flag, given in (("--param", options.params), ("--repeat", options.repeat)):
            if given:
                yield f"{flag} has no effect, since no code is run for {quote(names[-1])}"


@contextmanager
def _explaining_disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"cannot finish the run: {error}",
            "Make sure that runs/ is writable and has room, then add --resume.",
        ) from None
