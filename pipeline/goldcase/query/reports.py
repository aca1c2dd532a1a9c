"""The data of the readiness report. Its text, Markdown and HTML all show this."""

from dataclasses import fields
from typing import Any

import polars as pl

from goldcase.core.data_formats import plain
from goldcase.core.errors import ConfigError
from goldcase.core.names import quote, suggest
from goldcase.core.results import Events, Report
from goldcase.query.flow import daily_rows, funnel_rows
from goldcase.query.readability import differing_strata
from goldcase.store.builds import Build
from goldcase.store.cache import Cache
from goldcase_schemas.tables import TABLES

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


def readiness_report(build: Build, cache: Cache | None = None) -> Report:
    manifest = build.manifest
    tables: dict[str, Any] = {
        field.name: plain(build.read(field.name).to_dicts())
        for field in fields(Report)
        if field.name in TABLES
    }
    return Report(
        manifest.build_id,
        manifest.window,
        **tables,
        warnings=manifest.warnings,
        leak_causes=manifest.leak_causes,
        daily=daily_rows(build, cache),
        funnel=funnel_rows(build),
        differing_strata=differing_strata(tables["missingness"]),
    )
