"""The jobs behind `score` and `compare`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from goldcase.core.errors import ConfigError, RunError
from goldcase.core.names import listing, quote
from goldcase.core.results import Comparison, Plan, Row, Rows, Scores
from goldcase.lanes.base import ReadyCase
from goldcase.scoring.asking import due, journalled
from goldcase.scoring.comparison import Side, compare_runs
from goldcase.scoring.corpora import corpus_sha256
from goldcase.scoring.graders.grader import find_graders
from goldcase.scoring.pages import with_comparison_page
from goldcase.scoring.parallel_calls import ask_on
from goldcase.scoring.profiles import differences
from goldcase.scoring.regressions import check_tolerance
from goldcase.scoring.run import Run, RunInputs
from goldcase.scoring.runners.base import Scratch
from goldcase.scoring.scorer import (
    ScoreOptions,
    Scorer,
    find_scorer,
    scorer_names,
    stored_scorer,
    swept,
)
from goldcase.scoring.summary import summarise
from goldcase.store.journal import resumable_entries
from goldcase.store.runs import StoredRun, find_run
from goldcase_schemas.vocabulary import SPLITS_OF_CHOICE


def score_many(inputs: RunInputs, names: Sequence[str], options: ScoreOptions) -> Scores:
    if not names:
        raise ConfigError("there is no scorer to run", "Name one:  goldcase score NAME")
    scorers = _to_score(inputs, list(dict.fromkeys(names)), options)
    runs = [run for run, _ in _run(inputs, scorers, options)]
    warnings = [
        *_warnings(inputs, names, options),
        *(warning for run in runs for warning in run.warnings),
    ]
    passed = all(run.passed for run in runs)
    return Scores(inputs.build.manifest.build_id, passed, runs, list(dict.fromkeys(warnings)))


def compare(
    inputs: RunInputs,
    names: Sequence[str],
    options: ScoreOptions,
    fail_on_regression: bool,
    tolerance: float | None,
) -> Comparison:
    """Compare two scorers or stored runs. With one name, compare its draft with its profile."""
    check_tolerance(tolerance)
    sides = _find(inputs, names, options) if len(names) > 1 else _draft(inputs, names[0], options)
    if not set.intersection(*(set(_lanes(side)) for side in sides)):
        lanes = (
            f"{name} has {listing(_lanes(side))}" for name, side in zip(names, sides, strict=True)
        )
        raise RunError("the two have no lane in common", f"{', and '.join(lanes)}.")
    depths = {
        side.record["k"] if isinstance(side, StoredRun) else inputs.config.scoring.k
        for side in sides
    }
    if len(depths - {None}) > 1 and _share_a_lane_with_k(inputs, sides, options):
        cause = f"one side has nDCG at k = {min(depths)} and the other at {max(depths)}"
        raise RunError(cause, "Score both with one  k  under [scoring].")
    before, after = _run(inputs, sides, options)
    result = compare_runs(before, after, fail_on_regression, tolerance, inputs.slicer, options.by)
    result = replace(result, warnings=[*_warnings(inputs, names, options), *result.warnings])
    return with_comparison_page(inputs.root, inputs.build, result, after[1])


def plan(inputs: RunInputs, names: Sequence[str], options: ScoreOptions, draft: bool) -> Plan:
    """Count the calls that scoring would make, without running users' code or writing a file."""
    calls: Rows = []
    warnings = list(_warnings(inputs, names, options))
    find = (
        _to_score if len(names) == 1 or options.sweep else _find
    )  # two stored runs are compared as they are
    for scorer in _draft(inputs, names[0], options) if draft else find(inputs, names, options):
        if isinstance(scorer, Scorer):
            selection = inputs.select(scorer)
            warnings += [*scorer.warnings(), *selection.warnings()]
            left = _calls_left(inputs, scorer, selection.cases)
            calls += (
                {"scorer": scorer.journal_name, "runner": scorer.config.runner, "lane": lane}
                | {"cases": cases, "repeats": scorer.repeats, "calls": left[lane]}
                for lane, cases in selection.by_lane().items()
            )
            calls += _grader_calls(inputs, scorer, selection.cases)
    return Plan(inputs.build.manifest.build_id, calls, list(dict.fromkeys(warnings)))


def _grader_calls(inputs: RunInputs, scorer: Scorer, cases: Sequence[ReadyCase]) -> Iterator[Row]:
    """Yield the most calls that each grader could get, which is if no grade can be reused."""
    for grader in find_graders(inputs.root, inputs.config, scorer, cases):
        repeats = 1 if grader.is_judge_option or scorer.config.deterministic else scorer.repeats
        about = {"scorer": grader.code.name, "runner": grader.code.config.runner}
        for lane, count in Counter(case.lane.name for case in cases if grader.grades(case)).items():
            calls = count * repeats * grader.code.runs_code
            yield about | {"lane": lane, "cases": count, "repeats": repeats, "calls": calls}


def _calls_left(inputs: RunInputs, scorer: Scorer, cases: Sequence[ReadyCase]) -> Counter[str]:
    """Return how many calls are left to make in each lane."""
    if not scorer.runs_code:
        return Counter()
    done = {}
    if scorer.options.resume:
        settings = scorer.settings_sha256(inputs.config, corpus_sha256(inputs.build, cases))
        done = journalled(resumable_entries(inputs.root, scorer.journal_name, settings))
    rounds = (due(scorer, cases, done, repeat) for repeat in range(scorer.repeats))
    return Counter(case.lane.name for asked in rounds for case in asked)


def _find(
    inputs: RunInputs, names: Sequence[str], options: ScoreOptions
) -> list[Scorer | StoredRun]:
    options.check(inputs.config.lanes)
    inputs.slicer.check(options.by)
    scorers = scorer_names(inputs.config)
    return [
        (name not in scorers and find_run(inputs.root, name))
        or find_scorer(inputs.root, inputs.config, name, options)
        for name in names
    ]


def _to_score(inputs: RunInputs, names: Sequence[str], options: ScoreOptions) -> list[Scorer]:
    """Return the named scorers. A stored run stands for one that repeats its predictions."""
    scorers = (
        found if isinstance(found, Scorer) else stored_scorer(inputs.config, found, options)
        for found in _find(inputs, names, options)
    )
    return [each for scorer in scorers for each in swept(inputs.root, inputs.config, scorer)]


def _draft(inputs: RunInputs, name: str, options: ScoreOptions) -> list[Scorer | StoredRun]:
    as_it_is = replace(options, params={}, profile=None)
    active, draft = (_find(inputs, [name], given)[0] for given in (as_it_is, options))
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


def _share_a_lane_with_k(
    inputs: RunInputs, sides: Sequence[Scorer | StoredRun], options: ScoreOptions
) -> bool:
    lanes = [name for name, lane in inputs.config.lanes.items() if lane.uses_k]
    return bool(set(options.lanes or lanes).intersection(lanes, *map(_lanes, sides)))


def _run(
    inputs: RunInputs, sides: Sequence[Scorer | StoredRun], options: ScoreOptions
) -> list[Side]:
    """Run the scorers. None is stored until all have answered, so that --resume finds them all."""
    with _explaining_disk_errors(), Scratch() as scratch:
        jobs = options.jobs
        if options.scheduler is not None:
            from goldcase.core.pools.cluster import open_cluster

            (runs := inputs.root / "runs").mkdir(exist_ok=True)
            opening = open_cluster(options.scheduler, runs, inputs.progress, again="add --resume")
            cluster = scratch.enter_context(opening)
            inputs = replace(inputs, round_=partial(ask_on, cluster))
            scratch.inside, jobs = cluster.folder, jobs or cluster.size
        ready = [
            Run(inputs, replace(side, options=replace(side.options, jobs=jobs)), scratch)
            if isinstance(side, Scorer)
            else _reread(inputs, side, options)
            for side in sides
        ]
        for step in (Run.begin, Run.ask):
            for run in ready:
                if isinstance(run, Run):
                    step(run)
        return [run.finish() if isinstance(run, Run) else run for run in ready]


def _reread(inputs: RunInputs, stored: StoredRun, options: ScoreOptions) -> Side:
    """Return a stored run, narrowed as a new one would be and held to today's gates."""
    lanes = [lane for lane in stored.record["lanes"] if not options.lanes or lane in options.lanes]
    splits = SPLITS_OF_CHOICE[options.split]
    scores = [row for row in stored.scores() if row["lane"] in lanes and row["split"] in splits]
    scores = inputs.ratings.attach(scores)
    record = stored.record | {"lanes": lanes, "cases": len(scores)}
    return summarise(inputs.config, record, scores, [], inputs.slicer, options.by), scores


def _warnings(inputs: RunInputs, names: Sequence[str], options: ScoreOptions) -> Iterator[str]:
    config = inputs.config
    yield from inputs.build_warnings
    yield from inputs.ratings.warnings(
        [name for name, table in config.graders.items() if table.judge]
    )
    if not any(
        config.scorers[base].predictions is None
        for name in names
        if (base := name.partition("@")[0]) in config.scorers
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
