"""Pull, compile and publish a build, verify it, and check it against the nightly limits."""

from contextlib import suppress
from pathlib import Path

from goldcase.authoring.pull.job import pull, pulled_sources
from goldcase.compile.config import Config
from goldcase.compile.run import CompileOptions, compile_workspace
from goldcase.core.errors import BuildError
from goldcase.core.progress import Progress
from goldcase.core.results import Nightly
from goldcase.nightly.changes import changes
from goldcase.nightly.limits import check_limits
from goldcase.store.builds import current_build
from goldcase.store.retention import prune
from goldcase.store.staging import staging_folder
from goldcase.store.verify import verify


def run_nightly(root: Path, config: Config, options: CompileOptions, progress: Progress) -> Nightly:
    if pulled_sources(config):
        pull(root, config, None, options.as_of, progress)
    before = None
    with suppress(BuildError):
        before = current_build(root)
    build, report = compile_workspace(root, config, options, progress)
    verification = verify(root, build, progress)
    checks = list(check_limits(root, config, build))
    passed = verification.passed and all(check["passed"] for check in checks)
    changed = changes(before, build)
    if before and config.history.keep_builds == 1:
        del before  # releases the old build, which the compile could not prune while we held it
        with staging_folder(root, progress) as scratch:
            report.warnings.extend(prune(root, 1, scratch))
    return Nightly(report.build_id, passed, checks, changed, verification, report)
