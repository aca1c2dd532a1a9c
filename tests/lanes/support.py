"""Score one prediction in one lane, without a workspace."""

import json
from dataclasses import fields
from datetime import UTC

from goldcase.lanes.base import ReadyCase
from goldcase.lanes.registry import LANES
from goldcase.scoring.predictions import prediction_of


def ready(lane, expected, k=10, given=None, shared=None, **options):
    lane = shared or LANES[lane].changed(**options)
    texts = dict.fromkeys(field.name for field in fields(ReadyCase)[1:-1])
    if given is not None:
        texts |= {"input_text": given} if isinstance(given, str) else {"input": json.dumps(given)}
    return ReadyCase(
        lane, **texts | {"expected": json.dumps(expected), "refs": [], "zone": UTC, "k": k}
    )


def measured(case, prediction):
    return case.lane.measure(case, case.lane.parse(prediction_of(case, prediction)))
