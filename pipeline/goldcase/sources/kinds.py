"""Every kind of source, by the name that goldcase.toml gives it."""

from goldcase.sources.approvals import Approvals
from goldcase.sources.archive import Archive
from goldcase.sources.base import Source
from goldcase.sources.catalog import Catalog
from goldcase.sources.events import Events
from goldcase.sources.export import Export
from goldcase.sources.judgements import Judgements
from goldcase.sources.overlay import Overlay
from goldcase.sources.traces import Traces

KINDS: dict[str, type[Source]] = {
    "export": Export,
    "catalog": Catalog,
    "overlay": Overlay,
    "judgements": Judgements,
    "approvals": Approvals,
    "archive": Archive,
    "traces": Traces,
    "events": Events,
}
