"""All that is needed to open builds and runs of older formats. Stored files are never rewritten."""

import json

from goldcase.core.results import Row

# The build format that first had each table or column, if it was not the first.
_TABLES_SINCE = {"rejected_lanes": 4} | dict.fromkeys(
    """task_bundles overlays judgements approvals privacy_findings family_ties split_readiness
    agreement""".split(),
    2,
)
_COLUMNS_SINCE = {
    "event_settings": {"within_session": 4},
    "cases": {"input": 5, "sampling": 6},
    "lanes": {"owner": 6},
}
# The columns of a run's tables that came after its format 1.
LATER_RUN_COLUMNS = """tallies corpus_sha256 judge profile k omissions graders regraded_from
calls failed_calls lane_options left_out sampling""".split()


def build_lacks_table(version: int, table: str) -> bool:
    return version < _TABLES_SINCE.get(table, 1)


def columns_that_build_lacks(version: int, table: str) -> list[str]:
    return [name for name, since in _COLUMNS_SINCE.get(table, {}).items() if version < since]


def is_before_the_lock(version: int) -> bool:
    """Return whether a build is from before the lock, the holdout and the privacy scan."""
    return version == 1


def has_keyed_pseudonyms(version: int) -> bool:
    """Return whether a build's pseudonyms were made with the lock's key, not as plain hashes."""
    return version >= 4


def run_lacks_table(version: int, table: str) -> bool:
    return table == "grades" and version < 4


def upgraded_run(record: Row) -> Row:
    """Return a row of `runs` with `graders`. Before format 4, the only grader was --judge."""
    record = record | {key: record[key] or "{}" for key in ("lane_options", "left_out")}
    if record["graders"] is not None:
        return record
    judge = {"name": "reason_quality", "key": "judge", "lanes": record["lanes"], "sha256": None}
    judge |= {"better": "higher", "judge": True, "scale": "0_to_1"}
    return record | {"graders": json.dumps([judge] if record["judge"] else [])}


def upgraded_score(row: Row, repeats: int) -> Row:
    """Return a row of `scores` with the counts of calls, which before format 4 were not kept."""
    if row["calls"] is not None:
        return row
    calls = 1 if row["error"] else max(repeats, 1 + len(row["other_predictions"]))
    return row | {"calls": calls, "failed_calls": int(bool(row["error"]))}
