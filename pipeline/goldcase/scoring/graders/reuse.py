"""Find the grades that a grader gave before, with the same code and the same files."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import polars as pl

from goldcase.core.config.scoring import ScorerConfig
from goldcase.core.errors import RunError
from goldcase.core.file_hashes import sha256_of
from goldcase.core.globs import matches
from goldcase.core.names import quote
from goldcase.core.results import Row
from goldcase.scoring.calls import Reply
from goldcase.scoring.graders.grader import Grader
from goldcase.scoring.runners.command import SCRIPT_SUFFIXES
from goldcase.store.cache import key_of
from goldcase.store.runs import stored_runs

_NO_SCRIPTS = re.compile(r"\..*|node_modules|__pycache__|compiled|reports|runs|raw")
FileHashes = dict[str, str]  # by path from the workspace, or by whole path for a file outside it


@dataclass
class KnownGrades:
    """One version of one grader's replies by request, and the files that they depend on."""

    replies: dict[str, Reply] = field(default_factory=dict)
    files: FileHashes = field(default_factory=dict)


class GradeStore:
    """The grades of the stored runs, and of the runs of one command that are not yet stored."""

    def __init__(self, root: Path, scorers: Iterable[ScorerConfig]) -> None:
        self._scorers_code = " ".join(f"{scorer.python} {scorer.command}" for scorer in scorers)
        self._root = root
        self._known: dict[tuple[str, str], KnownGrades] = {}

    def known(self, grader: Grader, version: str) -> KnownGrades:
        """Return the grades that may be reused. What the caller adds is known to the next run."""
        if not grader.config.reuse or grader.config.grades:
            return KnownGrades()
        if (grader.name, version) not in self._known:
            self._known[grader.name, version] = self._stored(grader, version)
        return self._known[grader.name, version]

    def hashes(self, names: Iterable[str]) -> FileHashes:
        return {name: self._hash(name) for name in sorted(names)}

    def inputs(self, grader: Grader) -> list[str]:
        """Return the files that a grader's `inputs` name, or raise RunError if one names none."""
        found = {pattern: list(matches(self._root, pattern)) for pattern in grader.config.inputs}
        for pattern in (pattern for pattern, names in found.items() if not names):
            raise RunError(
                f"inputs: no file matches {quote(pattern, 200)}",
                "Give its path from goldcase.toml's folder.",
            )
        scripts = self._scripts() if grader.code.config.command else ()
        return [*(name for names in found.values() for name in names), *scripts]

    def _scripts(self) -> Iterator[str]:
        """Yield the workspace's scripts, apart from scorers'. A command could run any of them."""
        for folder, folders, files in os.walk(self._root):
            folders[:] = [name for name in folders if not _NO_SCRIPTS.fullmatch(name)]
            if "pyvenv.cfg" in files:
                folders.clear()
            for path in (Path(folder, name).relative_to(self._root) for name in files):
                is_a_scorer = re.search(rf"(?<![\w/-]){re.escape(str(path))}", self._scorers_code)
                if path.suffix.lower() in SCRIPT_SUFFIXES and not is_a_scorer:
                    yield str(path)

    def _stored(self, grader: Grader, version: str) -> KnownGrades:
        known, hash_of, inputs = KnownGrades(), cache(self._hash), set(self.inputs(grader))
        for run in stored_runs(self._root):
            with suppress(RunError):  # a damaged run only means that its grades are asked for again
                for stored in json.loads(run.record["graders"]):
                    if (stored["name"], stored["sha256"]) != (grader.name, version):
                        continue
                    files = stored["files"]
                    if inputs <= files.keys() and all(
                        hash_of(name) == files[name] for name in files
                    ):
                        rows = run.read("grades").filter(
                            pl.col("error").is_null(), grader=grader.name
                        )
                        replies = rows["request_sha256", "reply"].iter_rows()
                        known.replies |= {
                            request: Reply(json.loads(reply)) for request, reply in replies
                        }
                        known.files |= files
        return known

    def _hash(self, name: str) -> str:
        try:
            path = self._root / name
            return key_of(sorted(os.listdir(path))) if path.is_dir() else sha256_of(path)
        except OSError:
            return ""


def is_same_grader(one: Row, other: Row) -> bool:
    """Return whether two runs' records of a grader have the same version and the same files."""
    shared = one["files"].keys() & other["files"].keys()
    return one["sha256"] == other["sha256"] and all(
        one["files"][name] == other["files"][name] for name in shared
    )
