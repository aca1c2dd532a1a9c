"""A scorer as one run uses it: its table of goldcase.toml, with the run's options applied."""

import hashlib
import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from goldcase.compile.config import Config
from goldcase.compile.config_names import check_lane
from goldcase.core import limits
from goldcase.core.canonical import verbatim
from goldcase.core.cells import as_text
from goldcase.core.config.base import SettingError
from goldcase.core.config.scoring import LONGEST_TIMEOUT, ScorerConfig
from goldcase.core.config.tunable import check_tuning
from goldcase.core.data_formats import plain
from goldcase.core.errors import ConfigError
from goldcase.core.names import quote, spelt, suggest
from goldcase.core.results import Profile
from goldcase.lanes.base import Lane
from goldcase.lanes.ranked_lists import RankedLane
from goldcase.lanes.registry import lane_like
from goldcase.scoring.profiles import Profiles
from goldcase.store.runs import StoredRun
from goldcase_schemas.vocabulary import SPLITS_OF_CHOICE

SNAPSHOT = "snapshot"
_MOST_SWEPT = 100


@dataclass(frozen=True)
class ScoreOptions:
    lanes: Sequence[str] = ()
    split: str | None = None
    repeat: int | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    resume: bool = False
    jobs: int | None = None
    timeout: float | None = None
    judge: str | None = None
    profile: str | None = None
    scheduler: str | None = None
    by: Sequence[str] = ()
    sweep: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def check(self, lanes: Mapping[str, Lane[Any]]) -> None:
        try:
            for lane in self.lanes:
                check_lane((), lane, lanes)
        except SettingError as error:
            raise ConfigError(f"--lane: {error.cause}", error.fix) from None
        if self.split not in SPLITS_OF_CHOICE:
            fix = suggest(str(self.split), filter(None, SPLITS_OF_CHOICE))
            raise ConfigError(f"--split: {quote(self.split)} is not a choice", fix)
        for name, value, most in (
            ("repeat", self.repeat, limits.REPEATS),
            ("jobs", self.jobs, limits.JOBS),
            ("timeout", self.timeout, LONGEST_TIMEOUT),
        ):
            if value is not None and not 0 < value <= most:
                fix = f"Give a number above 0, up to {most:,}."
                raise ConfigError(f"--{name}: {value} is out of range", fix)


@dataclass(frozen=True)
class Scorer:
    name: str
    config: ScorerConfig
    options: ScoreOptions
    lanes: list[Lane[Any]]
    profile: Profile | None = None  # if it has tunable params
    is_grader: bool = False
    stored: StoredRun | None = None  # the run whose predictions it gives again
    is_draft: bool = False  # it runs beside another of its name
    section: str = "scorers"
    variant_of: str | None = None  # its table, if its name also has a revision or a swept value
    saved_repeats: int = 1  # the most that its file has for one case

    @property
    def journal_name(self) -> str:
        return f"{self.name}-draft" if self.is_draft else self.name

    @property
    def table(self) -> str:
        """Return the name of its table in goldcase.toml."""
        return f"{self.section}.{self.variant_of or self.name}"

    @cached_property
    def runs_code(self) -> bool:
        return self.config.runner in ("python", "command")

    @property
    def reads_the_workspace(self) -> bool:
        """Return whether it runs in the workspace, rather than in a revision's own copy."""
        return self.runs_code and not (self.config.rev and not self.config.rev_paths)

    @cached_property
    def params(self) -> dict[str, Any]:
        tuned = (
            {param["param"]: param["value"] for param in self.profile.params}
            if self.profile
            else {}
        )
        params = self.config.params | tuned | dict(self.options.params)
        return dict(plain(params)) if self.runs_code else {}

    @property
    def jobs(self) -> int:
        return self.options.jobs or 1

    @property
    def timeout(self) -> float:
        return self.options.timeout or self.config.timeout

    @cached_property
    def repeats(self) -> int:
        """Return the calls for each case. It takes two to check a claim to be deterministic."""
        if self.is_grader:
            return 1
        if not self.runs_code:
            return self.saved_repeats
        wanted = self.options.repeat or 2
        return max(wanted, 2) if self.config.deterministic else wanted

    def settings_sha256(self, config: Config, corpus_sha256: str | None = None) -> str:
        """Return the hash of all that must be the same for an interrupted run to be resumed."""
        # Every stored journal has these lanes in its hash.
        named = {
            *(self.config.lanes or ()),
            *self.options.lanes,
            *(gate.lane for gate in config.gates),
        }
        lanes = [
            lane.name
            for lane in self.lanes
            if lane_like({"lane_like": lane.like}).is_always_listed or lane.name in named
        ]
        settings = [
            self.config.model_dump(
                exclude={"timeout", "lanes", "params", "outputs"}, exclude_defaults=True
            ),
            config.scoring.model_dump(exclude_defaults=True),
            (self.params, self.repeats, self.options.split, lanes),
            *filter(None, [corpus_sha256]),
        ]
        return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()

    def warnings(self) -> Iterator[str]:
        if self.runs_code and self.options.repeat == 1 != self.repeats:
            yield f"--repeat 1 still calls {self.name} twice, unless it has  deterministic = false"
        declared = self.config.params
        for key in self.options.params if declared and not self.profile else ():
            if key not in declared:
                yield f"{quote(key)} is not among {self.name}'s params. {suggest(key, declared)}"
            elif isinstance(given := self.params[key], str) and not isinstance(declared[key], str):
                yield (
                    f"{self.name} gets {key} as the text {quote(given)}, but in goldcase.toml it "
                    f"is {spelt(declared[key])}. Spell the value as JSON does"
                )


def scorer_names(config: Config) -> list[str]:
    return list(dict.fromkeys([*config.scorers, SNAPSHOT]))


def find_scorer(root: Path, config: Config, name: str, options: ScoreOptions) -> Scorer:
    base, _, revision = name.partition("@")
    if revision and name not in config.scorers and base in config.scorers:
        scorer = find_scorer(root, config, base, options)
        if not scorer.runs_code:
            raise ConfigError(f"{base} runs no code, so it has no revision", "Leave out the @.")
        table = scorer.config.model_copy(update={"rev": revision})
        return replace(scorer, name=name, config=table, variant_of=base)
    if name not in (names := scorer_names(config)):
        fix = suggest(name, names) if config.scorers else "Add it as a [scorers.NAME] table."
        if os.path.isfile(name):
            fix = f"For results, add  [scorers.NAME]  with  predictions = {quote(name, 200)}"
        raise ConfigError(f"goldcase.toml has no scorer {quote(name)}", fix)
    ranked = [key for key, lane in config.lanes.items() if isinstance(lane, RankedLane)]
    table = config.scorers.get(name) or ScorerConfig.model_construct(lanes=ranked)
    own = [lane for lane in config.lanes if lane in (table.lanes or config.lanes)]
    chosen = [config.lanes[lane] for lane in own if lane in (options.lanes or own)]
    if not chosen:
        cause = f"{name} does not answer in {', '.join(options.lanes)}"
        raise ConfigError(cause, f"Its lanes are {', '.join(own)}.")
    profile = None
    if table.tunable:
        check_tuning("--param", name, table.tunable, options.params)
        profile = Profiles(root, name, table.tunable).usable(options.profile)
    elif options.profile is not None:
        raise ConfigError(f"--profile: {name} has no tunable params", "Leave the option out.")
    return Scorer(name, table, options, chosen, profile)


def swept(root: Path, config: Config, scorer: Scorer) -> Iterator[Scorer]:
    """Yield the scorer with each combination of the values in --sweep, or else as it is."""
    options, sweep = scorer.options, scorer.options.sweep
    if not sweep:
        yield scorer
        return
    if not scorer.runs_code:
        raise ConfigError(f"--sweep: {scorer.name} runs no code", "Leave the option out.")
    if not 0 < math.prod(map(len, sweep.values())) <= _MOST_SWEPT:
        raise ConfigError("--sweep has no value, or too many", f"Give 1 to {_MOST_SWEPT} in all.")
    combinations = (dict(zip(sweep, values, strict=True)) for values in product(*sweep.values()))
    for params in {verbatim(params): params for params in combinations}.values():
        own = replace(options, params={**options.params, **params})
        label = ",".join(f"{key}={as_text(value)}" for key, value in params.items())
        found = find_scorer(root, config, scorer.name, own)
        yield replace(
            found, name=f"{scorer.name}[{label}]", variant_of=found.variant_of or found.name
        )


def stored_scorer(config: Config, run: StoredRun, options: ScoreOptions) -> Scorer:
    """Return a scorer that gives a stored run's predictions again, so that they can be graded."""
    record = run.record
    wanted = [name for name in record["lanes"] if name in (options.lanes or record["lanes"])]
    if not (lanes := [config.lanes[name] for name in wanted if name in config.lanes]):
        cause = f"run {record['run_id']} has none of the lanes to score"
        raise ConfigError(cause, f"Its lanes are {', '.join(record['lanes'])}.")
    table = ScorerConfig.model_construct(deterministic=record["deterministic"])
    options = replace(options, split=options.split or record["split"])
    return Scorer(
        record["scorer"], table, options, lanes, stored=run, saved_repeats=record["repeats"]
    )
