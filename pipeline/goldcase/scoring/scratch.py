"""The folders that a run makes for its scorers, and all else that must end with it."""

import tempfile
from contextlib import ExitStack
from pathlib import Path


class Scratch(ExitStack):
    inside: Path | None = None  # where a cluster's workers can see them

    def folder(self, prefix: str) -> Path:
        made = tempfile.TemporaryDirectory(prefix=prefix, dir=self.inside)
        return Path(self.enter_context(made)).resolve()
