"""All that a build knows of one case or task."""

import polars as pl

from goldcase.core.config.privacy import PrivacyConfig
from goldcase.core.data_formats import plain
from goldcase.core.errors import QueryError
from goldcase.core.names import nearest, quote
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.results import Row, Rows, Story, by
from goldcase.report import advice
from goldcase.report.advice import for_cases, remedy_for
from goldcase.store.builds import Build
from goldcase_schemas.fields import GOLD_FIELDS
from goldcase_schemas.vocabulary import HELD_OUT

_OF_A_CASE = ("overlays", "judgements", "approvals", "missing_fields", "privacy_findings")
_ORIGIN = ("source", "file", "row")


def explain(build: Build, name: str, pseudonym_key: str) -> Story:
    """Return all that a build knows of a case, a task or a rejected row with this id."""
    names = [name, Scanner(PrivacyConfig(), pseudonym_key).pseudonym(name)]
    cases = _rows(build, "cases", case_id=names) or _rows(build, "cases", task_id=names)
    tasks = [case["task_id"] for case in cases if case["task_id"]]
    records = _records(build, [*names, *tasks, *(case["case_id"] for case in cases)])
    if not (cases or records):
        guess = nearest(name, build.read("cases", ["case_id"])["case_id"])
        fix = f"Did you mean {quote(guess)}?" if guess else "If it is new, run `goldcase compile`."
        raise QueryError(f"the build has no case, task or row with the id {quote(name)}", fix)
    told = case_stories(build, cases)
    return Story(build.manifest.build_id, name, plain(records), plain(told), [])


def _rows(build: Build, table: str, **wanted: list[str]) -> Rows:
    ((column, values),) = wanted.items()
    return build.read(table, where=pl.col(column).is_in(values)).to_dicts()


def _records(build: Build, ids: list[str]) -> Rows:
    bundles = {
        (row["source"], row["task_id"]): row["file"]
        for row in _rows(build, "task_bundles", task_id=ids)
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


def case_stories(build: Build, cases: Rows) -> Rows:
    """Return each of these rows of `cases`, with its rows of the other tables."""
    ids = [case["case_id"] for case in cases]
    tables = {
        table: by(_rows(build, table, case_id=ids), "case_id")
        for table in (*_OF_A_CASE, "family_ties", "readiness", "case_reasons")
    }
    in_families = pl.col("family_id").is_in([case["family_id"] for case in cases])
    members = build.read("cases", ["family_id", "case_id"], where=in_families)
    families = dict(members.group_by("family_id").agg("case_id").iter_rows())
    return [
        _told(case, {name: rows.get(case["case_id"], []) for name, rows in tables.items()})
        | {"relatives": [name for name in families[case["family_id"]] if name != case["case_id"]]}
        for case in cases
    ]


def _told(case: Row, tables: dict[str, Rows]) -> Row:
    told = case | tables
    told["reasons"] = [
        row
        | {"meaning": advice.of_blocker(row["reason"])}
        | {"fix": for_cases(remedy_for(row["reason"]).fix, [case["case_id"]])}
        for row in told.pop("case_reasons")
    ]
    return _without_gold(told) if case["split"] == "holdout" else told


def _without_gold(case: Row) -> Row:
    """Return a held-out case without its gold, or the ties and details that could reveal it."""
    hidden = (*GOLD_FIELDS, "note", "gold_identity")
    return case | {
        **{name: HELD_OUT for name in hidden if case[name] is not None},
        "judgements": [row | {"answers": [], "note": None} for row in case["judgements"]],
        "family_ties": [
            row | {"value": None} if row["tie"] in hidden else row for row in case["family_ties"]
        ],
        "missing_fields": [
            row | {"detail": None} if row["field"].partition(".")[0] in hidden else row
            for row in case["missing_fields"]
        ],
    }
