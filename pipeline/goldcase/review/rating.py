"""Draw a random sample of families, and have people rate the runs' outputs on it, blind."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from goldcase.authoring.editor import Editor, json_lines
from goldcase.authoring.labelling import blind
from goldcase.authoring.sampling import check_size, lot
from goldcase.compile.config import Config
from goldcase.compile.freshness import up_to_date_build
from goldcase.core.errors import ConfigError, RunError
from goldcase.core.names import counted, fold, quote, suggest
from goldcase.core.outputs import output_of, output_sha256, question_sha256
from goldcase.core.progress import Progress
from goldcase.core.results import Row, Rows
from goldcase.review.forms import question
from goldcase.review.held_cases import HeldCases
from goldcase.review.roles import Cells, Item, Role, note_of, now
from goldcase.scoring.calibration.ratings import JudgeRatings, Ratings, lot_of
from goldcase.store.runs import StoredRun, find_run, stored_runs

_YES_OR_NO = {"yes": 1, "no": 0}


@dataclass(frozen=True)
class RatingOptions:
    runs: Sequence[str]
    grader: str | None
    sample: int | None
    seed: int
    lanes: Sequence[str]


@dataclass(frozen=True)
class Output:
    case_id: str
    input_sha256: str
    shown: Any


@dataclass(frozen=True)
class RatingJob:
    grader: str
    question: str
    values: dict[str, int]  # by the name of each option
    new_sample: Row | None
    outputs: dict[str, Output]  # those without a rating, by a key that no run's name is a part of
    rated: set[str] = field(default_factory=set)

    @classmethod
    def of(
        cls, root: Path, config: Config, options: RatingOptions, progress: Progress
    ) -> "RatingJob":
        name = _judge(config, options)
        runs = [_stored_run(root, given) for given in options.runs]
        scores = [row for run in runs for row in _graded(run, name)]
        ratings = Ratings(up_to_date_build(root, config, progress)[0], config.lanes)
        known = ratings.of_judge.get(name) or JudgeRatings([])
        chosen = [row for row in scores if row["lane"] in (options.lanes or [row["lane"]])]
        new_sample = None
        if options.sample and chosen:
            share = _share_for(chosen, options.sample, options.seed)
            if not any(seed == options.seed and share <= most for seed, most in known.drawn):
                known.drawn.append((options.seed, share))
                new_sample = {"grader": name, "seed": options.seed, "share": share}
        if not any(map(known.is_sampled, chosen)):
            raise ConfigError(
                f"no case of these is in a sample for {name}", "Draw one:  --sample 150"
            )
        outputs = {}
        for row in filter(known.is_sampled, chosen):
            if not (row["error"] or known.values(row, ratings.keys_of(row))):
                shown = output_of(json.loads(row["prediction"]), ratings.keys_of(row))
                key = json.dumps([name, row["case_id"], row["input_sha256"], output_sha256(shown)])
                outputs[key] = Output(row["case_id"], row["input_sha256"], shown)
        asked = (
            config.graders[name].question or config.lanes[config.graders[name].lanes[0]].question
        )
        return cls(name, asked, _values(config, name, scores), new_sample, outputs)

    def raters(
        self, editor: Editor, people: Sequence[str], hide: Sequence[str]
    ) -> Iterator["Rater"]:
        """Record the sample, before anyone sees it, and yield a role for each person."""
        for person in (
            person for person in people if not editor.config.gold.is_independent(person)
        ):
            raise ConfigError(
                f"{quote(person)} is in gold.not_owners", "Their ratings would not count."
            )
        if self.new_sample:
            editor.add_file(
                "ratings", "samples", f"{self.grader}.jsonl", json_lines([self.new_sample]), []
            )
        return (Rater(person, hide, self) for person in people)


@dataclass(frozen=True)
class Rater(Role):
    job: RatingJob

    KIND, FOLDER = "ratings", "rated"

    @property
    def name(self) -> str:
        return "rater"

    def due(self, held: HeldCases) -> tuple[list[Item], list[str]]:
        outputs = self.job.outputs
        items = [
            Item(key, case)
            for key in sorted(outputs, key=lambda key: lot(fold(self.person), key))
            if (case := held.by_id.get(outputs[key].case_id))
            and case.values["input_sha256"] == outputs[key].input_sha256
            and not case.values["withheld"]
        ]
        lost = counted(len(outputs) - len(items), "output")
        warning = f"left out {lost}, whose case has changed since the run; score it again"
        return items, [warning] * (len(items) < len(outputs))

    def screen(self, held: HeldCases, item: Item) -> Row:
        asked = question("rating", self.job.question, list(self.job.values))
        shown = {
            "output": blind.without(self.job.outputs[item.key].shown, self.hide),
            "questions": [asked],
        }
        return held.shown(item.case, self.person, self.hide) | shown

    def line(self, held: HeldCases, item: Item, cells: Cells) -> Row:
        output = self.job.outputs[item.key]
        return {
            "case_id": output.case_id,
            "grader": self.job.grader,
            "labeller": self.person,
            "value": self.job.values[cells["rating"]],
            "prediction_sha256": output_sha256(output.shown),
            "input_sha256": output.input_sha256,
            "question_sha256": question_sha256(held.editor.config.graders[self.job.grader]),
            "rated_at": now(),
        } | note_of(cells)

    def mark_answered(self, item: Item) -> None:
        self.job.rated.add(item.key)

    def is_taken(self, item: Item) -> bool:
        return item.key in self.job.rated


def _judge(config: Config, options: RatingOptions) -> str:
    if not 1 <= len(options.runs) <= 2:
        raise ConfigError(
            "--rate takes one run, or the two of a comparison", "Give  --rate RUN [RUN]"
        )
    check_size(options.sample)
    judges = [name for name, grader in config.graders.items() if grader.judge]
    name = options.grader or (judges[0] if len(judges) == 1 else "")
    if name not in judges:
        fix = suggest(name, judges) or "Set  judge = true  in its table."
        raise ConfigError("--grader must name a grader that is a judge", fix)
    return name


def _stored_run(root: Path, name: str) -> StoredRun:
    """Return a run by its id, or the latest of the scorer of this name."""
    own = [run for run in stored_runs(root) if run.record["scorer"] == name]
    latest = max(own, key=lambda run: run.record["finished_at"], default=None)
    if not (found := latest or find_run(root, name)):
        raise RunError(f"{quote(name)} is no run, nor a scorer that has one", "Score it first.")
    return found


def _graded(run: StoredRun, judge: str) -> Rows:
    if not (rows := [row for row in run.scores() if judge in row["metrics"]]):
        fix = f"Grade it first:  goldcase score {run.folder.name}"
        raise RunError(f"{judge} did not grade the run {run.folder.name}", fix)
    return rows


def _share_for(scores: Rows, size: int, seed: int) -> float:
    """Return the lot of the last family that it takes to have this many cases, or else 1."""
    families = {row["case_id"]: row["family_id"] for row in scores}
    lots = sorted(lot_of(seed, family) for family in families.values())
    return lots[size - 1] if size < len(lots) else 1.0


def _values(config: Config, judge: str, scores: Rows) -> dict[str, int]:
    if scale := config.graders[judge].scale:
        return {str(value): value for value in scale}
    if not all(0 <= (row["metrics"][judge] or 0) <= 1 for row in scores):
        fix = f"Say what people may give, as in  graders.{judge}.scale = [1, 2, 3, 4, 5]"
        raise ConfigError(f"{judge} gives values beyond 0 to 1, so yes or no will not do", fix)
    return _YES_OR_NO
