"""Every kind of source, by the name that goldcase.toml gives it."""

from goldcase.sources.base import Source
from goldcase.sources.catalog import Catalog
from goldcase.sources.export import Export
from goldcase.sources.overlay import Overlay

KINDS: dict[str, type[Source]] = {"export": Export, "catalog": Catalog, "overlay": Overlay}
