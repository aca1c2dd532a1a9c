"""Say in a few lines how a build differs from the one before it."""

from collections.abc import Iterator, Mapping
from typing import Any

from goldcase.core.errors import BuildError
from goldcase.core.names import counted, listing
from goldcase.store.builds import Build


def changes(before: Build | None, after: Build) -> list[str]:
    if before is None:
        return ["this is the first build"]
    try:
        if before.manifest.build_id == after.manifest.build_id:
            return []
        return list(_changes(before, after))
    except BuildError:
        return ["the last build is damaged, so there is nothing to compare with"]


def _changes(before: Build, after: Build) -> Iterator[str]:
    old, new = before.manifest, after.manifest
    for edge in ("start", "end"):
        if old.window[edge] != new.window[edge]:
            yield f"the window's {edge} moved from {old.window[edge]} to {new.window[edge]}"
    for what, name in {
        "goldcase.toml": "config_sha256",
        "the bundles": "bundles_sha256",
        "goldcase's version": "goldcase_version",
    }.items():
        if getattr(old, name) != getattr(new, name):
            yield f"{what} changed"
    yield from _diff_names("file", old.raw, new.raw)
    hashes = (
        dict(build.read("cases").select("case_id", "case_sha256").iter_rows())
        for build in (before, after)
    )
    yield from _diff_names("case", *hashes)
    yield from _diff_counts(before, after, "ledger", "source", ["accepted", "rejected", "leaked"])
    yield from _diff_counts(before, after, "lane_readiness", "lane", ["gate", "shadow", "blocked"])


def _diff_names(noun: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for verb, names in {
        "added": [name for name in new if name not in old],
        "changed": [name for name in new if name in old and old[name] != new[name]],
        "removed": [name for name in old if name not in new],
    }.items():
        if names:
            yield f"{counted(len(names), noun)} {verb}: {listing(names, most=3)}"


def _diff_counts(
    before: Build, after: Build, table: str, key: str, names: list[str]
) -> Iterator[str]:
    old, new = (
        {
            group: counts
            for group, *counts in build.read(table)[key, *names].group_by(key).sum().iter_rows()
        }
        for build in (before, after)
    )
    zeros = [0] * len(names)
    for group in sorted(old.keys() | new.keys()):
        pairs = zip(names, old.get(group, zeros), new.get(group, zeros), strict=True)
        if moved := [f"{name} {was:,} to {now:,}" for name, was, now in pairs if was != now]:
            yield f"{key} {group}: {', '.join(moved)}"
