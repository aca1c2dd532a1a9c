"""Choose a scorer's runner."""

from pathlib import Path

from goldcase.scoring.runners.base import Runner, Scratch
from goldcase.scoring.runners.command import CommandRunner
from goldcase.scoring.runners.python import PythonRunner
from goldcase.scoring.runners.saved import SavedRunner
from goldcase.scoring.runners.snapshot import SnapshotRunner
from goldcase.scoring.scorer import Scorer
from goldcase.store.builds import Build
from goldcase_schemas.lanes import LANES


def open_runner(root: Path, build: Build, scorer: Scorer, scratch: Scratch) -> Runner:
    """Raises RunError if the scorer cannot be used at all, before any case is paid for."""
    match scorer.config.runner:
        case "python":
            return PythonRunner(root, scorer, scratch)
        case "command":
            return CommandRunner(root, scorer, scratch)
        case "predictions":
            case_ids = set(build.read("cases")["case_id"])
            lanes = {*LANES, *build.read("lanes")["lane"]}
            return SavedRunner(root, scorer.config, case_ids, lanes)
    return SnapshotRunner()
