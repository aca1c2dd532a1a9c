"""All that a build knows of one case or task."""

import polars as pl

from goldcase.config.privacy import PrivacyConfig
from goldcase.errors import QueryError
from goldcase.names import nearest, quote
from goldcase.privacy.scanner import Scanner
from goldcase.report import meanings
from goldcase.report.data_formats import plain
from goldcase.report.remedies import for_cases, remedy_for
from goldcase.results import Row, Rows, Story
from goldcase.store.builds import Build
from goldcase_schemas.fields import GOLD_FIELDS
from goldcase_schemas.vocabulary import HELD_OUT

_OF_A_CASE = ("overlays", "judgements", "approvals", "missing_fields", "privacy_findings")
_ORIGIN = ("source", "file", "row")


def story(build: Build, name: str) -> Story:
    """`name` is a case's id, or else a task's or a rejected row's."""
    names = [name, Scanner(PrivacyConfig()).pseudonym(name)]
    cases = _rows(build, "cases", case_id=names) or _rows(build, "cases", task_id=names)
    tasks = [case["task_id"] for case in cases if case["task_id"]]
    records = _records(build, [*names, *tasks, *(case["case_id"] for case in cases)])
    if not (cases or records):
        guess = nearest(name, build.read("cases", ["case_id"])["case_id"])
        fix = f"Did you mean {quote(guess)}?" if guess else "If it is new, run `goldcase compile`."
        raise QueryError(f"the build has no case, task or row with the id {quote(name)}", fix)
    told = [_case_story(build, case) for case in cases]
    return Story(build.manifest.build_id, name, plain(records), plain(told), [])


def _rows(build: Build, table: str, **wanted: list[str]) -> Rows:
    ((column, values),) = wanted.items()
    return build.read(table, where=pl.col(column).is_in(values)).to_dicts()


def _records(build: Build, ids: list[str]) -> Rows:
    bundles = {
        (at["source"], at["task_id"]): at["file"]
        for at in _rows(build, "task_bundles", task_id=ids)
    }
    blank = dict.fromkeys((*_ORIGIN, "record_id", "created_at", "disposition", "reason", "detail"))
    blank |= {"bundle_status": None, "bundle": None}
    records = [
        blank
        | {key: row[key] for key in (*_ORIGIN, "created_at", "bundle_status")}
        | {"record_id": row["task_id"], "disposition": "accepted"}
        | {"bundle": bundles.get((row["source"], row["task_id"]))}
        for row in _rows(build, "population", task_id=ids)
    ]
    for table in ("rejected", "skipped"):
        records += (
            blank | row | {"disposition": table} for row in _rows(build, table, record_id=ids)
        )
    return sorted(records, key=lambda row: (row["file"], row["row"]))


def _case_story(build: Build, case: Row) -> Row:
    own = [case["case_id"]]
    told = case | {table: _rows(build, table, case_id=own) for table in _OF_A_CASE}
    family = build.read("cases", ["case_id"], where=pl.col("family_id") == case["family_id"])
    told["relatives"] = [name for name in family["case_id"] if name not in own]
    told["family_ties"] = _rows(build, "family_ties", case_id=own)
    told["readiness"] = _rows(build, "readiness", case_id=own)
    told["reasons"] = [
        row
        | {"meaning": meanings.of_blocker(row["reason"])}
        | {"fix": for_cases(remedy_for(row["reason"]).fix, own)}
        for row in _rows(build, "case_reasons", case_id=own)
    ]
    if case["split"] == "holdout":
        told |= {name: HELD_OUT for name in (*GOLD_FIELDS, "note") if case[name] is not None}
        told["judgements"] = [row | {"answers": [], "note": None} for row in told["judgements"]]
    return told
