"""Bring the published build up to date before a command relies on it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from goldcase.compile.config import Config
from goldcase.compile.run import CompileOptions, compile_workspace
from goldcase.core.config.load import CONFIG_FILE
from goldcase.core.config.tables import end_text
from goldcase.core.errors import BuildError, GoldcaseError, InputError
from goldcase.core.file_hashes import sha256_of
from goldcase.core.globs import on_disk
from goldcase.core.names import listing
from goldcase.core.progress import Progress
from goldcase.store.builds import Build, current_build
from goldcase.store.history import read_history
from goldcase.store.manifest import Manifest
from goldcase.store.up_to_date import unchanged_report


def staleness_warnings(root: Path, build: Build, config: Config) -> Iterator[str]:
    """Yield a warning if the config or a file of cases changed. Exports are too large to check."""
    config = config.without_exports() if build.manifest.gold_only else config
    changed = [CONFIG_FILE] if config.sha256 != build.manifest.config_sha256 else []
    for name, source in config.sources.items():
        with suppress(InputError, OSError):  # which is for compile to report
            for file in source.find(root, name) if source.holds_cases else ():
                if build.manifest.raw.get(file.name) != sha256_of(file.path):
                    changed.append(file.name)
    ledger = build.read("ledger", ["source", "file"]).iter_rows()
    exports = {
        file
        for source, file in ledger
        if source in config.sources and not config.sources[source].holds_cases
    }
    changed += (
        name for name in build.manifest.raw if not (name in exports or on_disk(root, name).exists())
    )
    if changed:
        yield f"{listing(changed, most=3)} changed after this build; `goldcase compile` renews it"


def up_to_date_build(
    root: Path, config: Config, progress: Progress, *, needs_exports: bool = False
) -> tuple[Build, list[str]]:
    """Compile, and return the build with the compile's warnings if it is a new one.

    A build that was made with --as-of keeps that end, until goldcase.toml gives another. One
    that was made with --gold-only stays so, unless the command `needs_exports`.
    """
    before, as_of = None, None
    with suppress(BuildError):
        before = current_build(root).manifest
    last = read_history(root).get(before.build_id) if before else None
    if last and last.config_end == end_text(config.window.end):
        as_of = last.as_of
    if before and before.gold_only and not needs_exports:
        config = config.without_exports()
    try:
        options = CompileOptions(as_of, is_implied=True)
        report = unchanged_report(root, as_of, progress, gold_only=config.gold_only)
        report = report or compile_workspace(root, config, options, progress)[1]
    except GoldcaseError as error:
        cause, fix = error.args
        instead = "To use the last build as it is, pass  --build current" if before else ""
        raise type(error)(cause, "\n  ".join(filter(None, [fix, instead]))) from None
    build = current_build(root)
    if before and before.build_id == report.build_id:
        return build, []
    return build, [*_news(before, build.manifest), *report.warnings]


def _news(before: Manifest | None, after: Manifest) -> Iterator[str]:
    if before:
        names = [CONFIG_FILE] * (before.config_sha256 != after.config_sha256)
        names += (
            name for name in before.raw | after.raw if before.raw.get(name) != after.raw.get(name)
        )
        why = f"{listing(names, most=3)} changed" if names else "the last build was out of date"
        yield f"{why}, so build {after.build_id} was compiled first"
