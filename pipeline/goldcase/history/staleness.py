"""Notice that gold was edited after it was compiled."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from goldcase.config.load import CONFIG_FILE, Config
from goldcase.errors import InputError
from goldcase.names import listing
from goldcase.read.hashing import sha256_of
from goldcase.read.places import on_disk
from goldcase.sources.base import Source
from goldcase.store.builds import Build


def staleness(root: Path, build: Build, config: Config[Source]) -> Iterator[str]:
    """Exports are too large to hash here."""
    changed = [CONFIG_FILE] if config.sha256 != build.manifest.config_sha256 else []
    for name, source in config.sources.items():
        with suppress(InputError, OSError):  # which is for compile to report
            for file in source.find(root, name) if source.holds_cases else ():
                if build.manifest.raw.get(file.name) != sha256_of(file.path):
                    changed.append(file.name)
    ledger = build.read("ledger", ["source", "file"]).iter_rows()
    exports = {
        file for at, file in ledger if at in config.sources and not config.sources[at].holds_cases
    }
    changed += (
        at for at in build.manifest.raw if not (at in exports or on_disk(root, at).exists())
    )
    if changed:
        yield f"{listing(changed, most=3)} changed after this build; `goldcase compile` renews it"
