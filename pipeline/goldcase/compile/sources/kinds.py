"""Every kind of source, by the name that goldcase.toml gives it."""

from collections.abc import Mapping
from pathlib import Path

from goldcase.compile.context import Context
from goldcase.compile.sources.archive import ArchiveSource
from goldcase.compile.sources.base import LoadedSources, Source
from goldcase.compile.sources.case_updates import ApprovalSource, JudgementSource, OverlaySource
from goldcase.compile.sources.catalog import CatalogSource
from goldcase.compile.sources.events import EventSource
from goldcase.compile.sources.export import ExportSource
from goldcase.compile.sources.ratings import RatingsSource
from goldcase.compile.sources.traces import TraceSource

KINDS: dict[str, type[Source]] = {
    "export": ExportSource,
    "catalog": CatalogSource,
    "overlay": OverlaySource,
    "judgements": JudgementSource,
    "approvals": ApprovalSource,
    "ratings": RatingsSource,
    "archive": ArchiveSource,
    "traces": TraceSource,
    "events": EventSource,
}


def load_sources(root: Path, sources: Mapping[str, Source], context: Context) -> LoadedSources:
    loaded = LoadedSources()
    for name, source in sources.items():
        loaded += source.load(name, source.find(root, name), context)
    return loaded
