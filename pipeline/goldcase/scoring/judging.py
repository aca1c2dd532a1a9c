"""Have a second scorer grade the reasons that the first gave."""

import json
from dataclasses import replace

from goldcase.core.canonical import sha256
from goldcase.core.data_formats import compact_json
from goldcase.core.results import Row, Rows
from goldcase.scoring.asking import Asked
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.metrics import REASON_QUALITY
from goldcase_schemas.predictions import JUDGING


def is_judged(case: ReadyCase) -> bool:
    return case.lane_like == "sets"


def cases_to_judge(asked: Asked, judge_version: str) -> list[ReadyCase]:
    """Each has a hash of its own, so that --resume never reuses the grade of another answer."""
    return [
        replace(
            case,
            lane_like=JUDGING,
            also_given={**case.also_given, "prediction": first.prediction},
            input_sha256=sha256(json.dumps([case.input_sha256, first.prediction, judge_version])),
        )
        for case, (first, *_) in asked
        if is_judged(case) and not first.error
    ]


def add_grades(scores: Rows, graded: Asked) -> None:
    """A case with no answer gets 0. One that the judge failed on has no value."""
    replies = {(case.lane, case.case_id): reply for case, (reply,) in graded}
    for row in (row for row in scores if row["lane_like"] == "sets"):
        reply = replies.get((row["lane"], row["case_id"]))
        grade = (None if reply.error else float(reply.prediction["score"])) if reply else 0.0
        row["metrics"][REASON_QUALITY] = grade
        if reply:
            said = {JUDGING: {"error": reply.detail} if reply.error else reply.prediction}
            explanation = json.loads(row["explanation"] or "{}") | said
            row["explanation"] = compact_json(explanation)


def failure(row: Row) -> str | None:
    """Return why the judge gave this case no grade, if it was asked for one and gave none."""
    if row["metrics"].get(REASON_QUALITY, 0) is not None:
        return None
    return f"the judge failed: {json.loads(row['explanation'])[JUDGING]['error']}"
