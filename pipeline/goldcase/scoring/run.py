"""One run of one scorer: get ready, ask, and store."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from goldcase.compile.config import Config
from goldcase.core.errors import RunError
from goldcase.core.names import counted
from goldcase.core.privacy.masks import new_key
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.progress import Progress
from goldcase.core.results import Rows, Score
from goldcase.core.version import __version__
from goldcase.report.scores import run_files
from goldcase.scoring import judging
from goldcase.scoring.asking import Asked, ask
from goldcase.scoring.case_scores import score_rows
from goldcase.scoring.corpora import corpus_sha256, with_corpora
from goldcase.scoring.forbidden import ForbiddenFields
from goldcase.scoring.omissions import omissions
from goldcase.scoring.pages import with_run_page
from goldcase.scoring.parallel_calls import Round, ask_here
from goldcase.scoring.prediction_warnings import doubts
from goldcase.scoring.readable_files import ReadableFiles, readable_files
from goldcase.scoring.runners.base import Runner, Scratch
from goldcase.scoring.runners.choice import open_runner
from goldcase.scoring.runners.env_mask import EnvMask, without_secrets
from goldcase.scoring.runners.saved import SavedRunner
from goldcase.scoring.scorer import Scorer, find_judge
from goldcase.scoring.selection import ReadyCase, Selection, select_cases
from goldcase.scoring.summary import summarise
from goldcase.store import runs
from goldcase.store.builds import Build
from goldcase.store.journal import Journal, JournalHeader, resume_journal, start_journal
from goldcase.store.lock import Gating, gating_of, read_lock


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class RunInputs:
    root: Path
    config: Config
    build: Build
    progress: Progress
    build_warnings: Sequence[str]
    is_current: bool  # rather than an older build, of which the lock says nothing
    round_: Round = ask_here  # for scorers that run code

    @cached_property
    def readable_files(self) -> ReadableFiles:
        outputs = [path for scorer in self.config.scorers.values() for path in scorer.outputs]
        return readable_files(self.root, outputs)

    @cached_property
    def stopped_gating(self) -> list[Gating]:
        """Return what the lock lists as gating, but the build does not."""
        lock = read_lock(self.root) if self.is_current else None
        return sorted(lock.gates - gating_of(self.build)) if lock else []

    def select(self, scorer: Scorer) -> Selection:
        """With no case, a gate still has to fail; without a gate there is nothing to do."""
        selection = select_cases(
            self.build, scorer.lanes, scorer.options.split, now(), self.config.scoring.k
        )
        lanes = [lane.name for lane in scorer.lanes]
        if not selection.cases and not any(gate.lane in lanes for gate in self.config.gates):
            split = f" in the split {scorer.options.split}" if scorer.options.split else ""
            fix = "`goldcase status` says what blocks the cases of each lane, or holds them out."
            raise RunError(
                f"no case{split} is ready to be scored in {', '.join(lanes)}",
                next(selection.warnings(), fix),
            )
        return selection


class Run:
    """In steps, so that a comparison can check both of its scorers before it pays for either."""

    def __init__(self, setting: RunInputs, scorer: Scorer, scratch: Scratch) -> None:
        self._setting, self._scorer, self._scratch = setting, scorer, scratch
        self._scanner = Scanner(setting.config.privacy, new_key())
        self._selection = setting.select(scorer)
        self._warnings = [*scorer.warnings(), *self._selection.warnings()]
        setting.progress(f"{scorer.name}: getting ready")
        with _naming(scorer):
            self._runner = open_runner(setting.root, setting.build, scorer, scratch)
        if isinstance(self._runner, SavedRunner):
            self._scorer = self._runner.as_saved(scorer, self._selection.cases)
        self._corpus_sha256 = corpus_sha256(setting.build, self._selection.cases)
        self._judge = find_judge(setting.root, setting.config, scorer.options)
        if self._judge and not any(map(judging.is_judged, self._selection.cases)):
            self._warnings.append(f"--judge has no effect, since {scorer.name} has no sets to name")
            self._judge = None
        if self._judge:
            with _naming(self._judge):
                self._judge_runner = open_runner(setting.root, setting.build, self._judge, scratch)

    def begin(self) -> None:
        scorer, root, identity = self._scorer, self._setting.root, self._runner.identity()
        pinned = identity.revision if scorer.config.rev else None
        settings = scorer.settings_sha256(self._setting.config, self._corpus_sha256)
        header = JournalHeader(scorer.journal_name, settings, identity.source_sha256, pinned)
        build_id = self._setting.build.manifest.build_id
        journal: Journal | None = None
        files = self._setting.readable_files if scorer.reads_the_workspace else ReadableFiles()
        if scorer.options.resume and scorer.runs_code:
            journal = resume_journal(root, header, files.changed_since)
            if not journal:
                self._warnings.append(f"{scorer.name} had no interrupted run, so this is a new one")
            elif journal.files is None:
                self._warnings.append(
                    f"{journal.folder.name} did not record the workspace's files, so only its "
                    "source is known to be the same"
                )
        self._journal = journal or start_journal(root, header, build_id, files.states, now())
        self._scratch.callback(self._journal.close)
        self._runner.journal_path = self._journal.path
        if self._judge:
            self._judge_runner.journal_path = self._journal.path
        with _naming(scorer):
            for entry in self._journal.entries:
                if "sources" in entry:
                    self._runner.sources.restore(entry["sources"])

    def ask(self) -> None:
        setting = self._setting
        cases = with_corpora(setting.build, self._selection.cases, self._scratch)
        asked = self._put(self._scorer, self._runner, cases)
        setting.progress(f"{self._scorer.name}: judging {counted(len(cases), 'case')}")
        self._scores = score_rows(asked)
        spec_ids = setting.build.read("corpus", ["spec_id"])["spec_id"].to_list()
        self._warnings += doubts(self._scorer.name, asked, spec_ids)
        if judge := self._judge:
            version = (
                judge.settings_sha256(setting.config) + self._judge_runner.identity().source_sha256
            )
            graded = self._put(judge, self._judge_runner, judging.cases_to_judge(asked, version))
            judging.add_grades(self._scores, graded)

    def finish(self) -> tuple[Score, Rows]:
        record = self._record()
        warnings = self._scanner.masked([*self._warnings, *self._runner.warnings])
        score = summarise(self._setting.config, record, self._scores, warnings)
        score = replace(score, held_out=self._selection.held_out)
        score = with_run_page(self._setting.root, self._setting.build, score, self._scores)
        files = run_files(score)
        if log := self._runner.transcript.text():
            files[runs.LOG] = self._scanner.masked(self._runner.env_mask.in_text(log))
        runs.store_run(self._journal.folder, score.run, self._scores, score.metrics, files)
        self._journal.discard()
        return score, self._scores

    def _put(self, scorer: Scorer, runner: Runner, cases: list[ReadyCase]) -> Asked:
        forbidden = ForbiddenFields(self._setting.config.scoring, self._scanner)
        with _naming(scorer):
            round_ = self._setting.round_ if scorer.runs_code else ask_here
            progress = self._setting.progress
            return ask(scorer, runner, cases, self._journal, forbidden, progress, round_)

    def _record(self) -> dict[str, Any]:
        scorer, cases = self._scorer, self._scores
        holdout_cases = len({row["case_id"] for row in cases if row["split"] == "holdout"})
        left_out = omissions(
            self._setting.build, self._selection.expired, self._setting.stopped_gating
        )
        holdout_use = None
        if holdout_cases:
            holdout_use = 1 + runs.holdout_uses(self._setting.root, self._warnings)
        return {
            "run_id": self._journal.folder.name,
            "scorer": scorer.name,
            "runner": scorer.config.runner,
            "build_id": self._setting.build.manifest.build_id,
            **asdict(self._runner.identity()),
            "deterministic": scorer.config.deterministic,
            "params": json.dumps(
                self._scanner.masked(without_secrets(scorer.params)),
                ensure_ascii=False,
                sort_keys=True,
            ),
            "split": scorer.options.split,
            "lanes": [lane.name for lane in scorer.lanes],
            "repeats": scorer.repeats,
            "cases": len(cases),
            "expired": len(self._selection.expired),
            "holdout_cases": holdout_cases,
            "holdout_use": holdout_use,
            "noise_lines": self._runner.transcript.noise_lines,
            "started_at": self._journal.started_at,
            "finished_at": now(),
            "goldcase_version": __version__,
            "format_version": runs.FORMAT_VERSION,
            "profile": scorer.profile and scorer.profile.name,
            "k": self._setting.config.scoring.k
            if any(row["lane_like"] == "replay" for row in cases)
            else None,
            "omissions": json.dumps(left_out, ensure_ascii=False),
            "corpus_sha256": self._corpus_sha256,
            "judge": self._judge
            and f"{self._judge.name} {self._judge_runner.identity().source_sha256[:12]}",
        }


@contextmanager
def _naming(scorer: Scorer) -> Iterator[None]:
    try:
        yield
    except RunError as error:
        cause, fix = error.args
        raise RunError(
            f"scorers.{scorer.name}: {EnvMask(scorer.config.env, scorer.params).in_text(cause)}",
            fix,
        ) from None
