"""Choose a scorer's runner."""

from collections.abc import Sequence
from pathlib import Path

from goldcase.lanes.base import ReadyCase
from goldcase.lanes.registry import LANES
from goldcase.scoring.runners.base import Runner, Scratch
from goldcase.scoring.runners.command import CommandRunner
from goldcase.scoring.runners.python import PythonRunner
from goldcase.scoring.runners.saved import SavedRunner
from goldcase.scoring.runners.snapshot import SnapshotRunner
from goldcase.scoring.runners.stored import StoredRunner
from goldcase.scoring.scorer import Scorer
from goldcase.store.builds import Build


def open_runner(
    root: Path, build: Build, scorer: Scorer, cases: Sequence[ReadyCase], scratch: Scratch
) -> Runner:
    """Return a scorer's runner, or raise RunError before any case is paid for."""
    if scorer.stored:
        return StoredRunner(scorer.stored, cases)
    match scorer.config.runner:
        case "python":
            return PythonRunner(root, scorer, scratch)
        case "command":
            return CommandRunner(root, scorer, scratch)
        case "predictions":
            known = build.read("cases", ["case_id", "input_text", "input"])
            lanes = {*LANES, *build.read("lanes")["lane"]}
            return SavedRunner(root, scorer.config, known, lanes)
    return SnapshotRunner()
