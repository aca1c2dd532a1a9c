"""Read a git repository, without writing to its work tree, index or refs."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from goldcase.core.errors import RunError
from goldcase.core.names import quote


@dataclass(frozen=True)
class Revision:
    commit: str
    work_tree: Path
    folder: Path  # the workspace's folder in the work tree

    def has(self, path: str) -> bool:
        return bool(_git(self.folder, "ls-tree", "--name-only", self.commit, "--", path))

    def export(self, target: Path, paths: Sequence[str]) -> Path:
        """Write the revision's files under `target`, and return the workspace's folder there.

        If `paths` are given, only the files under them are written.
        """
        # An index of our own, since `git archive` leaves out files marked export-ignore.
        index = {"GIT_INDEX_FILE": str(target / "index")}
        _git(self.folder, "-c", "core.splitIndex=false", "read-tree", self.commit, env=index)
        names = b""
        for path in paths or [str(self.work_tree)]:
            listed = _git(self.folder, "ls-files", "-z", "--full-name", "--", path, env=index)
            if not listed:
                cause = f"revision {self.commit[:7]} has no {quote(path, 200)}"
                raise RunError(cause, "Give rev_paths from goldcase.toml's folder.")
            names += listed
        tree = target / "tree"
        checkout = ("checkout-index", "--force", "-z", "--stdin", f"--prefix={tree}/")
        _git(self.work_tree, *checkout, env=index, stdin=names)
        copy = tree / self.folder.relative_to(self.work_tree)
        copy.mkdir(parents=True, exist_ok=True)
        return copy


def find_revision(folder: Path, name: str) -> Revision:
    try:
        work_tree = Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").rstrip(b"\n")))
        commit = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except RunError as error:
        raise RunError(
            f"cannot find the revision {quote(name)}: {error.args[0]}",
            "Name a commit, tag or branch. A shallow clone, as in CI, must fetch it first.",
        ) from None
    return Revision(commit.decode().strip(), work_tree.resolve(), folder)


def work_tree_of(folder: Path) -> Path | None:
    """Return the top of the repository that holds this folder, if one does."""
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


def head_of(folder: Path, files: Sequence[Path]) -> tuple[str | None, bool | None]:
    """Return the checked-out commit, and whether a tracked file or one of `files` differs."""
    try:
        head = find_revision(folder, "HEAD")
        inside = [str(file) for file in files if file.is_relative_to(head.work_tree)]
        changes = _git(folder, "status", "--porcelain", "--untracked-files=no")
        if inside:
            changes += _git(folder, "ls-files", "--others", "--exclude-standard", "--", *inside)
    except RunError:
        return None, None
    return head.commit, bool(changes)


def _git(
    folder: Path, *arguments: str, env: Mapping[str, str] | None = None, stdin: bytes = b""
) -> bytes:
    try:
        process = subprocess.run(
            ["git", "--no-optional-locks", "--literal-pathspecs", *arguments],
            cwd=folder,
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
        )
    except (OSError, ValueError) as error:
        raise RunError(f"git cannot be run ({error})") from None
    if process.returncode:
        message = process.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise RunError(f"git says {quote(message.removeprefix('fatal: '), 200)}")
    return process.stdout
