"""What the runners of users' code share: where it runs, its environment and its setup."""

import json
import math
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from goldcase.core.errors import RunError
from goldcase.core.git import find_revision, head_of
from goldcase.lanes.base import ReadyCase
from goldcase.scoring.runners.base import Identity, Runner, Scratch
from goldcase.scoring.runners.child import Child, Silence, cannot_start
from goldcase.scoring.runners.env_mask import EnvMask
from goldcase.scoring.runners.transcript import Transcript
from goldcase.scoring.scorer import Scorer


class CodeRunner(Runner):
    def __init__(self, root: Path, scorer: Scorer, scratch: Scratch) -> None:
        self.root, self.scorer = root, scorer
        config = scorer.config
        self.revision = find_revision(root, config.rev) if config.rev else None
        self.checkout = root  # the workspace as of the revision
        self._replaced: list[Path] = []  # today's paths that the revision stands in for
        home = root
        if self.revision:
            home = scratch.folder("goldcase-")
            self.checkout = self.revision.export(home, config.rev_paths)
            named = [(root / path).resolve() for path in config.rev_paths]
            self._replaced = named or [self.revision.work_tree]
        super().__init__(home)
        self.folder = root if config.rev_paths else self.checkout
        if config.setup:
            self._set_up(config.setup)

    @property
    def env_mask(self) -> EnvMask:
        return EnvMask(self.scorer.config.env, self.scorer.params)

    @property
    def _env(self) -> dict[str, str]:
        # Python would hold its answers in a buffer, and write caches into the work tree.
        ours = {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1", "PWD": str(self.folder)}
        return os.environ | ours | self.scorer.config.env

    def start(self, argv: Sequence[str], transcript: Transcript | None = None) -> Child:
        kept = transcript or self.transcript
        return Child(argv, self.folder, self._env, kept, self.stop, self.env_mask.in_text)

    def check_program(self, name: str) -> None:
        program = str(self.folder / name) if "/" in name else name
        if not shutil.which(program, path=self._env.get("PATH")):
            raise cannot_start(name, "there is no such executable")

    def request(self, case: ReadyCase) -> str:
        """Return a case's request as ASCII JSON, which no locale can garble."""
        return json.dumps(case.request(self.scorer.params))

    def timed_out(self, child: Child) -> Silence:
        return Silence("timeout", f"no answer in {self.scorer.timeout:g} s{child.last_words()}")

    def identity(self) -> Identity:
        if self.revision:
            return Identity(self.sources.sha256, self.revision.commit, dirty=False)
        return Identity(self.sources.sha256, *head_of(self.root, self.sources.files))

    def add_sources(self, files: Iterable[Path], fix: str) -> None:
        """Record source files, refusing today's code where a revision's was meant."""
        for file in files:
            is_replaced = any(map(file.is_relative_to, self._replaced))
            if is_replaced and not file.is_relative_to(self.sources.home):
                raise RunError(f"it uses today's {file}, not that of {self.scorer.config.rev}", fix)
            self.sources.add([file])

    def _set_up(self, command: str | list[str]) -> None:
        child = self.start(as_argv(command), Transcript())
        child.end_input()
        try:
            while True:
                child.skip(child.read_line(math.inf) or b"")
        except Silence as ending:
            if ending.exit_code != 0:
                fix = "Run it by hand to see all that it prints."
                raise RunError(f"its setup failed: {ending.detail}", fix) from None
        finally:
            child.close(kindly=False)


def as_argv(command: str | list[str]) -> list[str]:
    return ["/bin/sh", "-c", command] if isinstance(command, str) else command
