"""A scorer as one run uses it: its table of goldcase.toml, with the run's options applied."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from goldcase.compile.config import Config
from goldcase.core import limits
from goldcase.core.config.base import SettingError
from goldcase.core.config.scoring import LONGEST_TIMEOUT, ScorerConfig, check_lane, scored_lanes
from goldcase.core.config.tunable import check_tuning
from goldcase.core.data_formats import plain
from goldcase.core.errors import ConfigError
from goldcase.core.names import quote, spelt, suggest
from goldcase.core.results import Profile
from goldcase.scoring.profiles import Profiles
from goldcase_schemas.lanes import LANES, Lane
from goldcase_schemas.vocabulary import SPLITS_OF_CHOICE

SNAPSHOT = "snapshot"
_OF_SNAPSHOT = ("retrieval", "ranking", "replay")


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

    def check(self, lanes: Mapping[str, Lane]) -> None:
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
    lanes: list[Lane]
    profile: Profile | None = None  # if it has tunable params
    is_judge: bool = False
    is_draft: bool = False  # it runs beside another of its name
    saved_repeats: int = 1  # the most that its file has for one case

    @property
    def journal_name(self) -> str:
        return f"{self.name}-draft" if self.is_draft else self.name

    @cached_property
    def runs_code(self) -> bool:
        return self.config.runner in ("python", "command")

    @property
    def reads_the_workspace(self) -> bool:
        """A revision runs in a copy of its own, unless `rev_paths` takes only a part of it."""
        return self.runs_code and not (self.config.rev and not self.config.rev_paths)

    @cached_property
    def params(self) -> dict[str, Any]:
        tuned = {at["param"]: at["value"] for at in self.profile.params} if self.profile else {}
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
        """A claim to be deterministic is always checked, which takes a second call."""
        if self.is_judge:
            return 1
        if not self.runs_code:
            return self.saved_repeats
        wanted = self.options.repeat or 2
        return max(wanted, 2) if self.config.deterministic else wanted

    def settings_sha256(self, config: Config, corpus_sha256: str | None = None) -> str:
        """Of all that must be the same for an interrupted run's answers to be of use."""
        # Every stored journal has these lanes in its hash.
        named = {*(self.config.lanes or ()), *self.options.lanes, *(at.lane for at in config.gates)}
        lanes = [at.name for at in self.lanes if LANES[at.like].always_reported or at.name in named]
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
    if name not in (names := scorer_names(config)):
        fix = suggest(name, names) if config.scorers else "Add it as a [scorers.NAME] table."
        if os.path.isfile(name):
            fix = f"For results, add  [scorers.NAME]  with  predictions = {quote(name, 200)}"
        raise ConfigError(f"goldcase.toml has no scorer {quote(name)}", fix)
    ranked = [key for key, lane in config.lanes.items() if lane.like in _OF_SNAPSHOT]
    table = config.scorers.get(name) or ScorerConfig.model_construct(lanes=ranked)
    own = [lane for lane in scored_lanes(config.lanes) if lane in (table.lanes or config.lanes)]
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


def find_judge(root: Path, config: Config, options: ScoreOptions) -> Scorer | None:
    """--param and --repeat are for the scorer that it grades."""
    if options.judge is None:
        return None
    own = ScoreOptions(jobs=options.jobs, timeout=options.timeout)
    judge = replace(find_scorer(root, config, options.judge, own), is_judge=True)
    if not judge.runs_code:
        fix = "Name a scorer that has  python  or  command."
        raise ConfigError(f"--judge: {judge.name} runs no code, so it cannot read an answer", fix)
    return judge
