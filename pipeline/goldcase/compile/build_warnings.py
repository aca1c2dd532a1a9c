"""What the kept builds have to say of a new one."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl

from goldcase.core.errors import BuildError
from goldcase.core.names import counted, listing
from goldcase.core.privacy.scanner import Scanner
from goldcase.store.builds import Build, current_build, kept_builds
from goldcase.store.lock import LOCK_FILE


def history_warnings(root: Path, build: Build, scanner: Scanner) -> Iterator[str]:
    with suppress(BuildError):  # there may be no earlier build, or only a damaged one
        yield from _forgotten_dev_cases(current_build(root), build)
    with suppress(BuildError):
        yield from _exposed_fields(root, build, scanner)


def _forgotten_dev_cases(before: Build, after: Build) -> Iterator[str]:
    held = after.read("cases", ["case_id", "split"]).filter(split="holdout")
    seen = before.read("cases", ["case_id", "split"]).filter(pl.col("split") != "holdout")
    if moved := held.join(seen, on="case_id", maintain_order="left")["case_id"].to_list():
        yield (
            f"the holdout has {counted(len(moved), 'case')} that the last build had in dev: "
            f"{listing(moved, most=3)}. Unless you meant to draw anew, restore {LOCK_FILE}"
        )


def _exposed_fields(root: Path, build: Build, scanner: Scanner) -> Iterator[str]:
    """Yield a warning if an older build still holds a value that this one withholds."""
    withheld = build.read("privacy_findings").filter(pl.col("allowed_because").is_null())
    places = {
        (case_id, name.partition(".")[0]) for case_id, name in withheld["case_id", "field"].rows()
    }
    exposed = []
    for old in kept_builds(root) if places else ():
        cases = old.read("cases").join(withheld, on="case_id", how="semi")
        values = (
            (name, value)
            for case in cases.iter_rows(named=True)
            for name, value in case.items()
            if (case["case_id"], name) in places
        )
        if any(scanner.masked(value, name) != value for name, value in values):
            exposed.append(f"compiled/builds/{old.folder.name}")
    if exposed:
        yield f"older builds still hold what this one withholds; delete {listing(exposed, most=5)}"
