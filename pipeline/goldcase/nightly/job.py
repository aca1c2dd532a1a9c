"""Compile and publish, verify, then apply the limits."""

from contextlib import suppress
from pathlib import Path
from zoneinfo import ZoneInfo

from goldcase.build import compile_workspace
from goldcase.config.load import Config
from goldcase.config.tables import End
from goldcase.errors import BuildError
from goldcase.history.retention import prune
from goldcase.nightly.changes import changes
from goldcase.nightly.limits import check_limits
from goldcase.progress import Progress
from goldcase.results import Nightly
from goldcase.sources.base import Source
from goldcase.store.builds import current_build
from goldcase.store.verify import verify


def run_nightly(
    root: Path, config: Config[Source], as_of: End | None, progress: Progress
) -> Nightly:
    before = None
    with suppress(BuildError):
        before = current_build(root)
    build, report = compile_workspace(root, config, as_of, progress)
    verification = verify(root, build, progress)
    limits = {
        name: limit
        for name, source in config.sources.items()
        if (limit := source.nightly_limits(config.nightly))
    }
    checks = list(check_limits(build, limits, ZoneInfo(config.window.timezone)))
    passed = verification.passed and all(check["passed"] for check in checks)
    changed = changes(before, build)
    report.warnings.extend(prune(root, config.history.keep_builds))  # now that `before` is read
    return Nightly(report.build_id, passed, checks, changed, verification, report)
