"""Read the sources of a workspace."""

from collections.abc import Mapping
from pathlib import Path

from goldcase.context import Context
from goldcase.sources.base import Source, Yield


def load_sources(root: Path, sources: Mapping[str, Source], context: Context) -> Yield:
    loaded = Yield()
    for name, source in sources.items():
        loaded += source.load(name, source.find(root, name), context)
    return loaded
