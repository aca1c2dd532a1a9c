"""The cases as the tables of a build."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta

import polars as pl

from goldcase.compile.cases import table_rows
from goldcase.compile.cases.entries import Frames, origin
from goldcase.compile.cases.stage import Settled
from goldcase.compile.population.ledger import Account
from goldcase.core import canonical
from goldcase.core.privacy.scanner import Scanner
from goldcase.store.lock import Lock
from goldcase_schemas.lanes import UNASSIGNED, Lane
from goldcase_schemas.tables import TABLES, dtypes, frame_of

_AT, _REASON = pl.col("at"), pl.col("reason")
_FUTURE = "observed_in_future"


def accounts(settled: Settled) -> Iterator[Account]:
    for found in settled.files:
        file, rows, read = found.file, found.rows, len(found.rows) + found.unlisted
        account = Account(file.source, file.config.kind, file.name, found.sha256, read)
        account.reasons = Counter(row.rejection[0] for row in rows if row.rejection)
        account.accepted = sum(not row.rejection for row in rows) + found.unlisted
        yield account


def set_aside(settled: Settled, scanner: Scanner) -> pl.DataFrame:
    rows = (
        (*origin(row), scanner.pseudonym(row.case_id) or None, reason, scanner.masked(detail), None)
        for file in settled.files
        for row in file.rows
        for reason, detail in filter(None, [row.rejection])
    )
    return frame_of("rejected", rows)


def case_tables(
    settled: Settled,
    frames: Frames,
    lanes: Mapping[str, Lane],
    window_end: datetime | None,
    leaked_tasks: set[str],
) -> Frames:
    cases = settled.cases
    own = {name: frames[name] for name in table_rows.SCHEMAS if name in TABLES}
    if cases.height < frames["entries"].height:
        own = {name: rows.filter(_AT.is_in(cases["at"].implode())) for name, rows in own.items()}
    own["cases"] = own["cases"].with_columns(cases["family_id"], cases["split"])

    leaked = cases.filter(pl.col("task").is_in(leaked_tasks))["at"]
    expiries = frames["expiries"]
    expired = expiries.filter(pl.col("valid_until") < window_end if window_end else False)["at"]
    own["case_reasons"] = own["case_reasons"].filter(
        (_REASON != "task_leaked") | _AT.is_in(leaked.implode()),
        (_REASON != "expired") | _AT.is_in(expired.implode()),
    )

    own["case_reasons"] = _with_future_cases(own["case_reasons"], own["cases"])
    used = set(own["cases"]["lanes"].explode(empty_as_null=False).unique())
    listed = (
        (lane.name, position, list(lane.requires))
        for position, lane in enumerate([*lanes.values(), UNASSIGNED], 1)
        if lane.always_reported or lane.name in used
    )
    own |= {"lanes": frame_of("lanes", listed), "family_ties": settled.shared_ties}
    return {table: rows.select(*dtypes(table)) for table, rows in own.items()}


def _with_future_cases(reasons: pl.DataFrame, cases: pl.DataFrame) -> pl.DataFrame:
    """The clock decides this reason, so the cache cannot hold it. The day is for time zones."""
    future = cases.filter(pl.col("observed_at") > datetime.now(UTC) + timedelta(days=1))
    if future.is_empty():
        return reasons
    added = future.select(
        "at", "case_id", lane="lanes", reason=pl.lit(_FUTURE), severity=pl.lit("shadow")
    )
    return pl.concat([reasons, added.explode("lane", empty_as_null=False)]).sort(
        "at", maintain_order=True
    )


def future_cases(tables: Frames) -> list[str]:
    return tables["case_reasons"].filter(reason=_FUTURE)["case_id"].to_list()


def lock_sha256(tables: Frames, leaked_tasks: set[str], lock: Lock) -> str:
    """Hash what the lock and the clock decided, which is the same once the lock is written."""
    allowed = sorted((key, sorted(values)) for key, values in lock.allowed.items())
    decided = [tables["cases"]["split"].to_list(), sorted(leaked_tasks), future_cases(tables)]
    decided.append([lock.pseudonym_key, allowed])
    decided += (
        tables[name]["standing", "input_sha256"].rows() for name in ("judgements", "approvals")
    )
    return canonical.sha256(json.dumps(decided))
