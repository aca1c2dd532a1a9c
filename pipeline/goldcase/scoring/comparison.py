"""Pair two runs, and say what changed."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from goldcase.errors import RunError
from goldcase.names import counted
from goldcase.results import Comparison, Row, Rows, Score
from goldcase.scoring.lanes.markers import MARKERS
from goldcase.scoring.metrics import group_rows, grouped, shown_metrics
from goldcase.scoring.paired import compare_metric, direction, gain
from goldcase.scoring.pooled import mistakes
from goldcase.scoring.statistics import ALPHA, sign_of
from goldcase_schemas.metrics import METRICS, STABILITY, Metric, in_lane
from goldcase_schemas.predictions import PREDICTIONS, Ranking

Side = tuple[Score, Rows]

_CHANGES = ("worse", "mixed", "better")
_PLACES_SHOWN = 10
_SAME_CASE = ("case_sha256", "provenance", "lane_like")


def compare_runs(before: Side, after: Side, fail_on_regression: bool) -> Comparison:
    (old_score, old_rows), (new_score, new_rows) = before, after
    old = {_key(row): row for row in old_rows}
    shared = [row for row in new_rows if _key(row) in old]
    paired = [row for row in shared if all(row[key] == old[_key(row)][key] for key in _SAME_CASE)]
    left_out = {
        "only_before": len(old_rows) - len(shared),
        "only_after": len(new_rows) - len(shared),
        "case_changed": len(shared) - len(paired),
    }
    if not paired:
        raise RunError(
            f"the runs {old_score.run_id} and {new_score.run_id} have no case in common "
            f"({counted(len(shared), 'case')} changed between them)",
            "Compare runs of the same gold. Runs of the holdout need --split here too.",
        )
    deterministic = old_score.run["deterministic"] and new_score.run["deterministic"]
    metrics, regressions = [], []
    for group, rows in grouped(paired):
        earlier = [old[_key(row)] for row in rows]
        for metric in shown_metrics(rows, deterministic):
            row = group | compare_metric(metric, earlier, rows)
            like = rows[0]["lane_like"]
            can_regress = (like, group["provenance"]) != ("replay", "weak")
            if can_regress and (detail := _regression(metric, row, earlier, rows, deterministic)):
                regressions.append(group | {"metric": metric.name, "detail": detail})
            metrics.append(row | {"verdict": in_lane(row["verdict"], like)})
    changed = [change for row in paired for change in _change(old[_key(row)], row)]
    warnings = [*old_score.warnings, *new_score.warnings]
    if unpaired := len(old_rows) - len(paired):
        cases = counted(len(old_rows), "case")
        warnings.append(f"{unpaired:,} of {old_score.run['scorer']}'s {cases} were not compared")
    for key, what in (("corpus_sha256", "corpora"), ("judge", "judges")):
        if len({old_score.run[key], new_score.run[key]} - {None}) > 1:
            warnings.append(f"the two runs had different {what}, which may explain a change")
    return Comparison(
        passed=new_score.passed and not (fail_on_regression and regressions),
        paired=len(paired),
        left_out=left_out,
        metrics=metrics,
        groups=group_rows(paired),
        changed=sorted(
            changed, key=lambda row: (-abs(row["ndcg_change"] or 0), _CHANGES.index(row["change"]))
        ),
        regressions=regressions,
        fail_on_regression=fail_on_regression,
        before=old_score,
        after=new_score,
        warnings=list(dict.fromkeys(warnings)),
    )


def _key(row: Row) -> tuple[str, str]:
    return row["lane"], row["case_id"]


def _regression(
    metric: Metric, row: Row, before: Rows, after: Rows, deterministic: bool
) -> str | None:
    """A drop that a second run would repeat needs no p-value: these cases did get worse."""
    if row["verdict"] == "worse":
        return f"worse, beyond chance (p < {ALPHA})"
    is_exact = deterministic and not metric.is_measurement and row["verdict"] != "about_the_same"
    if is_exact and row["delta"] is not None and direction(metric, row["delta"]) < 0:
        return f"worse on {counted(row['worse'], 'case')} and better on {row['better']:,}"
    lost = sum(
        old["metrics"].get(metric.name) is not None and new["metrics"].get(metric.name, 0) is None
        for old, new in zip(before, after, strict=True)
    )
    return f"no longer reported for {counted(lost, 'case')}" if lost else None


def _change(before: Row, after: Row) -> Iterator[dict[str, Any]]:
    signs = {
        name: sign
        for name, metric in METRICS[after["lane_like"]].items()
        if not (metric.is_measurement or metric.is_neutral or metric is STABILITY)
        and (sign := sign_of(gain(metric, before, after) or 0))
    }
    if after["lane_like"] == "labels":  # two wrong sets may differ in how wrong they are
        old, new = (mistakes(row, "labels") for row in (before, after))
        if old is not None and new is not None and sign_of(old - new):
            signs["macro_f1"] = sign_of(old - new)
    if (before["error"] is None) != (after["error"] is None):
        signs["error"] = -1 if after["error"] else 1
    if directions := set(signs.values()):
        yield {key: after[key] for key in ("lane", "provenance", "case_id", "split", "gold")} | {
            "change": "mixed" if len(directions) > 1 else "better" if 1 in directions else "worse",
            "metrics": list(signs),
            "ndcg_change": gain(METRICS["replay"]["ndcg_at_k"], before, after),
            "before": _side(before),
            "after": _side(after),
        }


def _side(row: Row) -> Row:
    shown = {key: row[key] for key in ("verdict", "answer", "explanation", "detail")}
    return shown | {"repeats_differ": row["metrics"].get(STABILITY.name) == 0} | _ranking(row)


def _ranking(row: Row) -> Row:
    """The first places, the gold wherever it stands, and what was said of no one candidate."""
    model = PREDICTIONS[row["lane_like"]]
    if row["error"] or not issubclass(model, Ranking):
        return {"ranking": None, "ranked": None, "remarks": None}
    said = model.model_validate(json.loads(row["prediction"]))
    is_gold = partial(MARKERS[row["lane_like"]].names, row["gold"] or "")
    places = [
        {"place": place, "candidate_ref": at.candidate_ref, "match_level": at.match_level}
        | {"is_gold": is_gold(at.candidate_ref), "explanation": at.model_extra}
        for place, at in enumerate(said.ranking, 1)
        if place <= _PLACES_SHOWN or is_gold(at.candidate_ref)
    ]
    return {"ranking": places, "ranked": len(said.ranking), "remarks": said.model_extra}
