"""A grader as one run uses it: a table of `[graders]`, or the scorer that --judge names."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from goldcase.compile.config import Config
from goldcase.core.canonical import sha256
from goldcase.core.config.scoring import GraderConfig
from goldcase.core.errors import ConfigError
from goldcase.core.names import quote
from goldcase.lanes.base import ReadyCase
from goldcase.lanes.grading import Grading, Judging
from goldcase.scoring.scorer import ScoreOptions, Scorer, find_scorer

JUDGE_KEY = "judge"  # the key of a case's explanation that has what --judge said


@dataclass(frozen=True)
class Grader:
    name: str  # of its metric
    key: str  # of a case's explanation
    code: Scorer  # the settings that its runner gets
    config: GraderConfig

    @property
    def is_judge_option(self) -> bool:
        """Return whether --judge named it. It then sees no gold, and only a case's first answer."""
        return self.key == JUDGE_KEY

    def grades(self, case: ReadyCase) -> bool:
        return case.lane.name in self.config.lanes

    def form(self, lane: str) -> Grading:
        return (Judging() if self.is_judge_option else Grading()).changed(name=lane)

    def version(self, source_sha256: str) -> str:
        """Return the hash of its code and of the settings that could change a grade."""
        if self.config.grades:  # the file grows with each scorer, and is read anew each time
            return sha256(self.config.grades)
        ignored = {"timeout", "lanes", "outputs", "params"}
        settings = self.code.config.model_dump(exclude=ignored, exclude_defaults=True)
        parts = [self.key, settings, self.code.params, self.config.inputs, source_sha256]
        return sha256(json.dumps(parts, sort_keys=True))


def find_graders(
    root: Path, config: Config, scorer: Scorer, cases: Sequence[ReadyCase]
) -> list[Grader]:
    """Return the graders of these cases. --param and --repeat are not for them."""
    given = scorer.options
    options = ScoreOptions(jobs=given.jobs, timeout=given.timeout)
    graders = [
        Grader(
            name,
            name,
            Scorer(name, table.as_scorer(), options, [], is_grader=True, section="graders"),
            table,
        )
        for name, table in config.graders.items()
    ]
    if given.judge is not None:
        judge = replace(find_scorer(root, config, given.judge, options), is_grader=True)
        if not judge.runs_code:
            fix = "Name a scorer that has  python  or  command."
            raise ConfigError(
                f"--judge: {judge.name} runs no code, so it cannot read an answer", fix
            )
        for metric in dict.fromkeys(filter(None, (lane.judge_metric for lane in scorer.lanes))):
            lanes = [lane.name for lane in scorer.lanes if lane.judge_metric == metric]
            graders.append(
                Grader(
                    metric, JUDGE_KEY, judge, GraderConfig.model_construct(lanes=lanes, judge=True)
                )
            )
    return [grader for grader in graders if any(map(grader.grades, cases))]


def grader_warnings(
    scorer: Scorer, graders: Sequence[Grader], cases: Sequence[ReadyCase]
) -> Iterator[str]:
    if scorer.options.judge is not None and not any(grader.is_judge_option for grader in graders):
        yield f"--judge has no effect, since {scorer.name} has no sets to name"
    used = {case.lane.name for case in cases}
    for name in (lane.name for lane in scorer.lanes if lane.name in used and not lane.main_metric):
        yield (
            f"{name} has no grader, so no answer in it is right or wrong. "
            f"Add [graders.NAME] with  lanes = [{quote(name)}]"
        )
