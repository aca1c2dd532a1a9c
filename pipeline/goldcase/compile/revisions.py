"""Compile the workspace as a git revision has it, in a folder of its own."""

import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from goldcase.compile.config import load_config
from goldcase.compile.run import CompileOptions, compile_workspace
from goldcase.compile.sources.base import Source
from goldcase.core.config.load import CONFIG_FILE
from goldcase.core.errors import BuildError, GoldcaseError, InputError, RunError
from goldcase.core.git import find_revision
from goldcase.core.names import listing, quote
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.progress import Progress
from goldcase.core.results import Diff
from goldcase.query.diff import diff_builds
from goldcase.read.files import find_files
from goldcase.store.builds import Build, current_build
from goldcase.store.tags import named_build


def diff_revisions(
    root: Path, before: str, after: str, scanner: Scanner, progress: Progress
) -> Diff:
    """Compare two builds, each named by its id, a tag or a git revision."""
    warnings: list[str] = []
    with ExitStack() as cleanup:
        old, new = (
            (not name.startswith("git:") and named_build(root, name))
            or _build_of_revision(root, name.removeprefix("git:"), cleanup, progress, warnings)
            for name in (before, after)
        )
        return replace(diff_builds((before, after), old, new, scanner), warnings=warnings)


def _build_of_revision(
    root: Path, name: str, cleanup: ExitStack, progress: Progress, warnings: list[str]
) -> Build:
    try:
        revision = find_revision(root, name)
    except RunError as error:
        raise BuildError(
            f"{quote(name)} is not a build or a tag, and goldcase {error.args[0]}",
            'See the builds with  goldcase sql "FROM builds". A shallow clone, as in CI, must '
            "fetch a revision first.",
        ) from None
    progress(f"checking out {name}")
    try:
        if not revision.has(CONFIG_FILE):
            raise BuildError(f"it has no {CONFIG_FILE} here", "Name one that has the workspace.")
        copy = revision.export(Path(cleanup.enter_context(tempfile.TemporaryDirectory())), ["."])
        config = load_config(copy)
        absent = [name for name, source in config.sources.items() if _is_absent(copy, name, source)]
        if lost := [source for source in absent if config.sources[source].holds_cases]:
            warnings.append(f"{name} lacks the files of {listing(lost)}, and so their cases")
        config = config.without_exports() if absent != lost else config
        sources = {key: source for key, source in config.sources.items() if key not in absent}
        # An end that follows the clock or the exports would differ for no reason in the revision.
        follows = config.window.end == "today" or (config.window.end == "latest" and absent)
        end = current_build(root).manifest.edge("end") if follows else None
        return compile_workspace(
            copy, replace(config, sources=sources), CompileOptions(end), progress
        )[0]
    except GoldcaseError as error:
        cause, fix = error.args
        raise BuildError(f"cannot compile the revision {quote(name)}: {cause}", fix) from None


def _is_absent(root: Path, name: str, source: Source) -> bool:
    """Return whether a source is an export whose files the revision lacks."""
    try:
        return source.is_timed and not find_files(root, name, source)
    except InputError:
        return True
