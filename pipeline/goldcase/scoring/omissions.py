"""Fail a gate if cases that could belong to it were rejected, have expired or stopped gating."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import polars as pl

from goldcase.compile.cases.rejections import threatening_rows
from goldcase.core.names import counted, fold, quote
from goldcase.core.results import Row, Rows, by
from goldcase.store.builds import Build
from goldcase.store.lock import Gating

_KEY = ("lane", "case_source")
_DETAILS = {
    "rejected_rows": (
        "rejected row",
        "{}, such as {}, could be or change its cases; the table `rejected` says what to mend",
    ),
    "expired_cases": (
        "gating case",
        "{}, such as {}, passed its valid_until; `goldcase edit ID --field valid_until` renews it",
    ),
    "lost_cases": (
        "case",
        "{} that goldcase.lock lists for it, such as {}, stopped gating; if that is meant, run "
        "`goldcase compile` and commit the lock",
    ),
}


def omissions(build: Build, expired: Sequence[Row], stopped: Sequence[Gating]) -> Rows:
    """Return how many rows are left out for each check, lane and source, and the first of them."""
    if build.may_lack("rejected_lanes"):  # so each row could be of any lane
        rows = build.read("rejected", where=threatening_rows(build.read("ledger")))
        rows = rows.with_columns(**dict.fromkeys(_KEY, pl.lit(None, pl.String)))
    else:
        rows = build.read("rejected_lanes")
    first = pl.format("{}:{}", "file", "row").first()
    counts = rows.group_by(_KEY, maintain_order=True).agg(rows=pl.len(), first=first)
    rejected = [{"check": "rejected_rows"} | group for group in counts.to_dicts()]
    cases = {
        "expired_cases": [case for case in expired if case["status"] == "gate"],
        "lost_cases": [gating._asdict() for gating in stopped],
    }
    return rejected + [
        {"check": check, "lane": case["lane"], "case_source": case["source"]}
        | {"provenance": case["provenance"], "rows": 1, "first": quote(case["case_id"])}
        for check in cases
        for case in cases[check]
    ]


def with_omissions(checks: Rows, omitted: Rows) -> Rows:
    """Add a failed check to each gate that was applied, for each kind of row that it may lack."""
    result = []
    for _, of_one_gate in groupby(checks, itemgetter("gate")):
        first, *others = of_one_gate
        result += [first, *others]
        relevant = [
            group
            for group in omitted
            if first["passed"] is not None and _could_belong(group, first)
        ]
        for name, groups in by(relevant, "check").items():
            count, (noun, detail) = sum(group["rows"] for group in groups), _DETAILS[name]
            check = {"metric": name, "bound": "max", "limit": 0, "value": count, "passed": False}
            check["detail"] = detail.format(counted(count, noun), groups[0]["first"])
            result.append(first | check | dict.fromkeys(("denominator", "ci_low", "ci_high")))
    return result


def _could_belong(group: Row, gate: Row) -> bool:
    lane, source = itemgetter(*_KEY)(group)
    is_of_its_lane = lane is None or fold(lane) == fold(gate["lane"])
    is_of_its_kind = group.get("provenance") in (None, gate["provenance"])
    return (
        is_of_its_lane and is_of_its_kind and (source is None or gate["source"] in (None, source))
    )
