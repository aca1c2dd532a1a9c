"""Find the baseline's cases and gates that the other run lacks, and say what to run again."""

from collections import Counter
from collections.abc import Iterator

from goldcase.core.names import counted
from goldcase.core.results import Row, Rows, Score


def unmatched_rows(before: Score, after: Score, missing: Rows, changed: Rows) -> Rows:
    """Return a row for each lane and cause, with its `lane`, `cases`, `gate`, `detail` and `fix`.

    `missing` are the baseline's rows that the other run lacks, and `changed` those that it has
    with another input or gold.
    """
    return [*_unmatched_cases(before, after, missing, changed), *_unmatched_gates(before, after)]


def score_again(before: Score, after: Score) -> str:
    """Return advice on which run to score again, so that both runs have the same cases."""
    if before.build_id == after.build_id:
        return "Score both again with one --split, and compare the new runs."
    if after.run["started_at"] < before.run["started_at"]:
        return f"Run  goldcase score {after.run['scorer']}  again, and compare with the new run."
    return (
        f"Score the baseline again: run  goldcase score {before.run['scorer']}  with the "
        "baseline's code, and compare with the new run."
    )


def _unmatched_cases(before: Score, after: Score, missing: Rows, changed: Rows) -> Iterator[Row]:
    for lane, cases in Counter(row["lane"] for row in missing).items():
        if lane in after.run["lanes"]:
            cause, fix = "that the other run lacks", score_again(before, after)
        else:
            cause, fix = "in a lane that the other run skipped", _lane_advice(after, lane)
        yield _row(lane, cases, None, f"{counted(cases, 'case')} {cause}", fix)
    for lane, cases in Counter(row["lane"] for row in changed).items():
        detail = f"{counted(cases, 'case')} whose input or gold changed"
        yield _row(lane, cases, None, detail, score_again(before, after))


def _unmatched_gates(before: Score, after: Score) -> Iterator[Row]:
    old, new = (
        {row["gate"]: row["lane"] for row in side.gates if row["passed"] is not None}
        for side in (before, after)
    )
    for gate, lane in old.items():
        if gate not in new:
            detail = f"gate {gate}, which was applied only to the baseline"
            yield _row(lane, 0, gate, detail, _lane_advice(after, lane))


def _lane_advice(after: Score, lane: str) -> str:
    name = after.run["scorer"]
    return (
        f"Score {name} in {lane} too (see  lanes  in [scorers.{name}]), "
        "or choose the lanes to compare with --lane."
    )


def _row(lane: str, cases: int, gate: int | None, detail: str, fix: str) -> Row:
    return {"lane": lane, "cases": cases, "gate": gate, "detail": detail, "fix": fix}
