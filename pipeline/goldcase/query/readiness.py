"""The data of the readiness report. Its text, Markdown and HTML all show this."""

from dataclasses import fields
from typing import Any

from goldcase.cache.store import Cache
from goldcase.query.flow import daily_rows, funnel_rows
from goldcase.query.readability import differing_strata
from goldcase.report.data_formats import plain
from goldcase.results import Report
from goldcase.store.builds import Build
from goldcase_schemas.tables import TABLES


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
