"""Remove the builds that are past `keep_builds`, and that nothing refers to."""

from pathlib import Path

from goldcase.errors import GoldcaseError
from goldcase.history.tags import read_tags
from goldcase.progress import silent
from goldcase.store.builds import current_build, kept_builds
from goldcase.store.journal import journalled_builds
from goldcase.store.publish import workshop
from goldcase.store.runs import stored_runs


def prune(root: Path, keep: int | None) -> list[str]:
    """Returns warnings: the new build is published, so nothing here may fail the compile."""
    if keep is None:
        return []
    try:
        with workshop(root, silent) as bin_:
            current = current_build(root).folder.name
            spared = {*read_tags(root).values(), *journalled_builds(root)}
            spared |= {run.record["build_id"] for run in stored_runs(root)}
            others = [build.folder for build in kept_builds(root) if build.folder.name != current]
            bin_.mkdir()
            for folder in others[::-1][keep - 1 :]:
                if folder.name not in spared:
                    folder.rename(bin_ / folder.name)  # so that no reader finds half a build
    except (GoldcaseError, OSError) as error:
        return [f"old builds were not removed: {' '.join(str(error).split())}"]
    return []
