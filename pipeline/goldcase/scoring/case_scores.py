"""Turn each case's replies into its row of `scores`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import Any

from goldcase.core.data_formats import compact_json
from goldcase.core.results import Row, Rows
from goldcase.lanes.base import Lane, ReadyCase, Values
from goldcase.lanes.metrics import MEASUREMENTS, STABILITY, repeat_values
from goldcase.lanes.predictions import Prediction, is_amount
from goldcase.scoring.asking import Asked
from goldcase.scoring.calls import Reply

_OF_THE_CASE = """case_id source provenance status split family_id input_sha256 case_sha256
sampling""".split()
# These describe a call and not its outcome, so a deterministic scorer's may vary.
_MEASUREMENTS = ("attempts", *MEASUREMENTS)
PROBLEMS = "problems"  # the key of a case's explanation that has what its lane found wrong


def score_rows(asked: Asked) -> Rows:
    """Return each case's row with its lane's own metrics, but without grades or a verdict."""
    rows = []
    measured: dict[str, set[str]] = defaultdict(set)
    reported: dict[str, set[str]] = defaultdict(set)
    for case, replies in as_read(asked):
        predictions = [
            None if reply.error else case.lane.parse(reply.prediction) for reply in replies
        ]
        reported[case.lane.name].update(*(made.reported() for made in predictions if made))
        rows.append(_measured(case, predictions) | _recorded(case.lane, replies))
        measured[case.lane.name].update(rows[-1]["metrics"])
    for (case, _), row in zip(asked, rows, strict=True):
        for key in MEASUREMENTS:  # so that a gate notices the cases without one
            if key in measured[row["lane"]]:
                row["metrics"].setdefault(key, None)
        # A scorer that never says how sure it is would otherwise abstain perfectly.
        for name in row["metrics"]:
            if case.lane.metrics[name].needs not in (None, *reported[row["lane"]]):
                row["metrics"][name] = None
    return rows


def as_read(asked: Asked) -> Asked:
    """Return the cases, each with its lane as that reads this run's answers."""
    lanes = {
        lane: lane.for_run(
            (case, reply.prediction)
            for case, replies in asked
            for reply in replies
            if case.lane is lane and not reply.error
        )
        for lane in {case.lane for case, _ in asked}
    }
    return [
        (case if lanes[case.lane] is case.lane else replace(case, lane=lanes[case.lane]), replies)
        for case, replies in asked
    ]


def missed(lane: Lane[Any], row: Row) -> list[str] | None:
    """Return the deciding metrics that a case did not get right, or None if it has none."""
    metrics = lane.metrics
    at_best = {
        name: value == (0 if metrics[name].lower_is_better else 1)
        for name, value in row["metrics"].items()
        if metrics[name].decides and value is not None
    }
    names = [name for name, is_best in at_best.items() if not is_best]
    return ([name for name in names if not metrics[name].is_summary] or names) if at_best else None


def _measured(case: ReadyCase, predictions: list[Prediction | None]) -> dict[str, Any]:
    lane = case.lane
    answers = [lane.show_answer(case, made) if made else None for made in predictions]
    of_repeats = [lane.measure(case, made) | _measurements(lane, made) for made in predictions]
    values = _averaged(of_repeats)
    if len(answers) > 1:
        values[STABILITY.name] = float(None not in answers and len(set(answers)) == 1)
    first = predictions[0]
    explanation = first.explanation() if first else {}
    if first and case.split != "holdout" and (problems := lane.problems(case, first)):
        explanation = explanation | {PROBLEMS: problems}
    tallies = Counter(tally for made in predictions for tally in lane.tally(case, made))
    return {name: getattr(case, name) for name in _OF_THE_CASE} | {
        "lane": lane.name,
        "lane_like": lane.like,
        "gold": None if case.split == "holdout" else lane.show_gold(case),
        "answer": f"{answers[0]}{lane.show_remark(first)}" if first else None,
        "explanation": compact_json(explanation) if explanation else None,
        "metrics": values,
        # These are for pass@K, and are not stored.
        "repeats": [
            own if made else None for own, made in zip(of_repeats, predictions, strict=True)
        ]
        if len(predictions) > 1
        else None,
        "tallies": [
            {"field": field, "gold": gold, "answer": answer, "share": count / len(predictions)}
            for (field, gold, answer), count in tallies.items()
        ],
    }


def _measurements(lane: Lane[Any], prediction: Prediction | None) -> Values:
    """Return the cost and latency that a prediction reports, where its lane does not read them."""
    said = prediction.explanation() if prediction else {}
    return {
        key: said[key]
        for key in MEASUREMENTS
        if key in said and lane.metrics[key].is_shared and is_amount(said[key])
    }


def with_verdict(lane: Lane[Any], row: Row, run: Row) -> Row:
    """Return a graded row with its verdict and, for a noisy scorer's repeats, pass@K and pass^K."""
    row = row | {"verdict": _verdict(lane, row)}
    has_repeats = not run["deterministic"] and run["repeats"] > 1
    if (
        not (has_repeats and any(metric.decides for metric in lane.metrics.values()))
        or row["verdict"] == "unjudged"
    ):
        return row
    known = {name for name, value in row["metrics"].items() if value is not None}
    repeats = row["repeats"] or [None if row["error"] else row["metrics"]]
    right = sum(
        own is not None
        and missed(lane, {"metrics": {name: own[name] for name in known & own.keys()}}) == []
        for own in repeats
    )
    return row | {"metrics": row["metrics"] | repeat_values(right, len(repeats), run["repeats"])}


def _averaged(repeats: list[Values]) -> Values:
    if len(repeats) == 1:
        return {name: None if value is None else float(value) for name, value in repeats[0].items()}
    averages: Values = {}
    for name in dict.fromkeys(name for values in repeats for name in values):
        known = [value for values in repeats if (value := values.get(name)) is not None]
        averages[name] = (
            (fmean(known) if len(set(known)) > 1 else float(known[0])) if known else None
        )
    return averages


def _recorded(lane: Lane[Any], replies: list[Reply]) -> dict[str, Any]:
    first, *others = (
        None if reply.prediction is None else compact_json(reply.prediction) for reply in replies
    )
    failed = next((reply for reply in replies if reply.error), Reply())
    answered = [reply for reply in replies if not reply.error] if others else []
    base, *later = [_outcome(lane, reply) for reply in answered] or [{}]
    differences = (path for outcome in later for path in _differences(base, outcome))
    elapsed = [reply.elapsed_ms for reply in replies if reply.elapsed_ms is not None]
    return {
        "calls": len(replies),
        "failed_calls": sum(reply.error is not None for reply in replies),
        "error": failed.error,
        "detail": failed.detail,
        "differs_in": next(differences, None),
        "forbidden_fields": sorted({path for reply in replies for path in reply.forbidden_fields}),
        "prediction": first,
        "other_predictions": [other for other in others if other not in (first, None)],
        "elapsed_ms": round(fmean(elapsed), 3) if elapsed else None,
    }


def _outcome(lane: Lane[Any], reply: Reply) -> dict[str, Any]:
    if not isinstance(reply.prediction, dict):
        return {"its answer": reply.prediction}
    return {
        key: value
        for key, value in reply.prediction.items()
        if key in lane.keys or key not in _MEASUREMENTS
    }


def _differences(one: Any, other: Any, path: str = "") -> Iterator[str]:
    if one == other:
        return
    if isinstance(one, dict) and isinstance(other, dict):
        for key in one | other:
            inner = f"{path}.{key}" if path else key
            in_both = key in one and key in other
            yield from _differences(one[key], other[key], inner) if in_both else [inner]
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for index, pair in enumerate(zip(one, other, strict=True)):
            yield from _differences(*pair, path=f"{path}.{index}")
    elif repr(one) != repr(other):  # NaN is not equal to itself
        yield path


def _verdict(lane: Lane[Any], row: Row) -> str:
    if row["error"]:
        return "error"
    misses = missed(lane, row)
    return "unjudged" if misses is None else "wrong" if misses else "right"
