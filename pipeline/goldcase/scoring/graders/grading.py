"""Put a run's predictions to one grader, and add its values to the rows of `scores`."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from goldcase.core.canonical import sha256, verbatim
from goldcase.core.cells import as_text
from goldcase.core.data_formats import compact_json
from goldcase.core.results import Row, Rows
from goldcase.lanes.base import ReadyCase
from goldcase.scoring.asking import Asked
from goldcase.scoring.calls import Reply
from goldcase.scoring.graders.grader import JUDGE_KEY, Grader
from goldcase.scoring.graders.reuse import GradeStore
from goldcase.scoring.predictions import without_reasoning
from goldcase.scoring.runners.base import Runner
from goldcase.scoring.scorer import Scorer

Ask = Callable[[Scorer, Runner, list[ReadyCase]], Asked]


@dataclass(frozen=True)
class Graded:
    grader: Row  # as `runs.graders` records it
    grades: Rows  # of the table `grades`
    scores: Rows  # with the grader's metric and its reasons


def grade(
    grader: Grader,
    runner: Runner,
    asked: Asked,
    scores: Rows,
    corpus_sha256: str | None,
    store: GradeStore,
    ask: Ask,
) -> Graded:
    """Grade each distinct prediction of each case once, unless its grade is known."""
    version = grader.version(runner.identity().source_sha256)
    known = store.known(grader, version)
    of_cases = [
        _requests(grader, case, replies, [version, corpus_sha256]) for case, replies in asked
    ]
    requests = {request.input_sha256: request for own in of_cases for request in own if request}
    reused = {key: known.replies[key] for key in requests.keys() & known.replies.keys()}
    due = [request for key, request in requests.items() if key not in reused]
    new = {request.input_sha256: reply for request, (reply,) in ask(grader.code, runner, due)}
    known.replies |= {key: reply for key, reply in new.items() if not reply.error}
    known.files |= store.hashes(
        {*runner.sources.all_files(), *store.inputs(grader)} - known.files.keys()
    )

    replies = reused | new
    judged = {
        request.input_sha256: reply.prediction
        for own, (_, said) in zip(of_cases, asked, strict=True)
        for request, reply in zip(own, said, strict=False)
        if request
    }
    grades = {
        key: _grade_row(grader, request, judged[key], replies[key]) | {"reused": key in reused}
        for key, request in requests.items()
    }
    scale = (
        "0_to_1"
        if grader.is_judge_option
        else _scale([_as_object(reply)["value"] for reply in replies.values() if not reply.error])
    )
    # A call that failed gets the worst value, where the scale has one.
    worst = None if scale == "any" else float(grader.config.better == "lower")
    rows = [
        _with_grades(
            grader,
            row,
            [grades[request.input_sha256] if request else None for request in own],
            worst,
        )
        if own
        else row
        for row, own in zip(scores, of_cases, strict=True)
    ]
    record = {
        "name": grader.name,
        "key": grader.key,
        "scale": scale,
        "sha256": version,
        "reused": len(reused),
    }
    record |= grader.config.model_dump(include={"lanes", "better", "judge"})
    return Graded(record | {"files": dict(known.files)}, list(grades.values()), rows)


def grader_failures(graders: Rows, row: Row) -> Iterator[str]:
    """Yield why each grader that was asked about this case gave it no value."""
    for grader in graders:
        if row["metrics"].get(grader["name"], 0) is None and (
            error := _said(grader, row).get("error")
        ):
            who = "the judge" if grader["key"] == JUDGE_KEY else f"the grader {grader['name']}"
            yield f"{who} failed: {error}"


def reasons_for(graders: Rows, row: Row, missed: Collection[str]) -> str | None:
    """Return the reasons that the graders gave whose metrics this case missed."""
    reasons = (_said(grader, row).get("reason") for grader in graders if grader["name"] in missed)
    return "; ".join(filter(None, reasons)) or None


def _said(grader: Row, row: Row) -> Row:
    said = json.loads(row["explanation"] or "{}").get(grader["key"])
    return said if isinstance(said, dict) else {}


def _requests(
    grader: Grader, case: ReadyCase, replies: list[Reply], context: list[str | None]
) -> list[ReadyCase | None]:
    """Return the request for each of a case's replies, or None for a reply that is an error.

    A request's `input_sha256` is the hash of all that its grade depends on.
    """
    if not grader.grades(case):
        return []
    gold = {
        "expected": json.loads(case.expected or "null"),
        "gold_target": case.gold_target,
        "expected_action": case.expected_action,
    }
    given, form = (
        {**case.also_given, **({} if grader.is_judge_option else gold)},
        grader.form(case.lane.name),
    )
    about = [*context, case.lane.name, case.case_id, case.case_sha256]
    return [
        None
        if reply.error
        else replace(
            case,
            lane=form,
            also_given=given | {"prediction": without_reasoning(reply.prediction)},
            input_sha256=sha256(json.dumps([about, reply.prediction], sort_keys=True)),
        )
        for reply in replies[: 1 if grader.is_judge_option else None]
    ]


def _grade_row(grader: Grader, request: ReadyCase, prediction: Any, reply: Reply) -> Row:
    value = None if reply.error else request.lane.parse(reply.prediction).answer
    said, error = _as_object(reply), reply.detail
    if request.split == "holdout" and not grader.is_judge_option:  # its words may quote the gold
        said, error = {"value": said.get("value")}, reply.error
    return {
        "grader": grader.name,
        "lane": request.lane.name,
        "case_id": request.case_id,
        "prediction_sha256": sha256(verbatim(prediction)),
        "value": value,
        "reason": as_text(said.get("reason")),
        "error": error,
        "reply": None if reply.error else compact_json(said),
        "request_sha256": request.input_sha256,
    }


def _as_object(reply: Reply) -> Row:
    return reply.prediction if isinstance(reply.prediction, dict) else {"value": reply.prediction}


def _scale(values: list[float]) -> str:
    """Return the scale of a run's grades. Only a bool says right or wrong: 1 may be one star."""
    if all(isinstance(value, bool) for value in values):
        return "pass_fail"
    return "0_to_1" if min(values) >= 0 and max(values) <= 1 else "any"


def _with_grades(grader: Grader, row: Row, grades: list[Row | None], worst: float | None) -> Row:
    """Return a row of `scores` with the mean of its repeats' grades, and their reason."""
    values: list[Any] = [grade["value"] if grade else worst for grade in grades]
    given = [grade for grade in grades if grade]
    failed = next((grade for grade in given if grade["value"] is None), None)
    mean = None if None in values else values[0] if len(set(values)) == 1 else fmean(values)
    row = row | {"metrics": row["metrics"] | {grader.name: mean}}
    if row["repeats"] and not grader.is_judge_option:
        row["repeats"] = [
            own | {grader.name: value} if own is not None else None
            for own, value in zip(row["repeats"], values, strict=True)
        ]
    if not given:
        return row
    said = {"error": failed["error"]} if failed else json.loads(given[0]["reply"])
    if said.keys() == {"value"}:
        return row
    return row | {
        "explanation": compact_json(json.loads(row["explanation"] or "{}") | {grader.key: said})
    }
