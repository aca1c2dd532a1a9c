"""Read the sources of a workspace."""

from collections.abc import Mapping
from pathlib import Path

from goldcase.read.files import find_files
from goldcase.sources.base import Context, Source, Yield


def load_sources(root: Path, sources: Mapping[str, Source], context: Context) -> Yield:
    loaded = Yield()
    for name, source in sources.items():
        loaded += source.load(name, find_files(root, name, source), context)
    return loaded
