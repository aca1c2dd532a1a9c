"""What to do next: the cases that lack the same things, cheapest first."""

from collections.abc import Hashable, Sequence

import polars as pl

from goldcase.core.names import counted
from goldcase.core.results import Row, Rows
from goldcase.lanes.registry import UNASSIGNED
from goldcase.report.advice import APPROVE, remedy_for
from goldcase.store.builds import Build


def steps(build: Build, lanes: Sequence[str], *, by_lane: bool = True) -> Rows:
    """Return the steps that would let blocked cases be scored and shadow cases gate."""
    reasons = build.read("case_reasons").join(
        build.read("readiness", ["case_id", "lane", "status"]),
        left_on=["case_id", "lane", "severity"],
        right_on=["case_id", "lane", "status"],
        maintain_order="left",
    )
    needs = (
        reasons.filter(pl.col("lane").is_in(lanes))
        .group_by("case_id", "lane", "severity", maintain_order=True)
        .agg("reason")
        .group_by("case_id", "severity", "reason", maintain_order=True)
        .agg("lane")
        .join(build.read("cases", ["case_id", "file", "row"]), on="case_id", maintain_order="left")
    )
    groups: dict[Hashable, tuple[str, list[str], dict[str, None], Rows]] = {}
    for case_id, severity, own_reasons, own_lanes, file, row in needs.iter_rows():
        key = severity, tuple(own_reasons), by_lane and tuple(own_lanes)
        *_, group_lanes, cases = groups.setdefault(key, (severity, own_reasons, {}, []))
        group_lanes.update(dict.fromkeys(own_lanes))
        cases.append({"case_id": case_id, "file": file, "row": row})
    found = [
        _step(status, why, tuple(where), cases) for status, why, where, cases in groups.values()
    ]
    return sorted(found, key=lambda step: (step["effort"], -len(step["cases"])))


def _step(severity: str, reasons: Sequence[str], lanes: Sequence[str], cases: Rows) -> Row:
    implied = ["not_double_labeled"] if "model_labelled" in reasons else []
    remedies = [remedy_for(reason) for reason in reasons if reason not in implied]
    needs = _joined(list(dict.fromkeys(remedy.needs for remedy in remedies)))
    goal = "to be scored" if severity == "blocked" else "to gate"
    where = "" if lanes == (UNASSIGNED.name,) else f" {goal} in {_joined(lanes)}"
    verb = ("needs" if len(cases) == 1 else "need") + " only" * bool(where)
    return {
        "summary": f"{counted(len(cases), 'case')} {verb} {needs}{where}",
        "lanes": list(lanes),
        "status": severity,
        "reasons": list(reasons),
        "effort": sum(remedy.effort for remedy in remedies),
        # An approval goes last, since any of the other fixes would make it stale.
        "fixes": sorted(
            dict.fromkeys(remedy.fix for remedy in remedies), key=lambda fix: fix == APPROVE
        ),
        "cases": cases,
    }


def _joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
