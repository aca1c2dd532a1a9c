"""What `events` reports: the small tables of a build's events."""

import polars as pl

from goldcase.errors import ConfigError
from goldcase.names import quote, suggest
from goldcase.report.data_formats import plain
from goldcase.results import Events
from goldcase.store.builds import Build

_TABLES = ("event_kinds", "event_counts", "attribution_hits", "importance_range")


def event_audit(build: Build, source: str | None, warnings: list[str]) -> Events:
    sources = build.read("event_settings")["source"].to_list()
    if not sources:
        fix = 'Give goldcase.toml a source with  kind = "events", then run `goldcase compile`.'
        raise ConfigError("the build has no events", fix)
    if source not in (None, *sources):
        raise ConfigError(
            f"{quote(source)} is not a source of events", suggest(str(source), sources)
        )
    where = None if source is None else pl.col("source") == source
    tables = {table: plain(build.read(table, where=where).to_dicts()) for table in _TABLES}
    return Events(build.manifest.build_id, build.manifest.window, **tables, warnings=warnings)
