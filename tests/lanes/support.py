"""Score one prediction in one lane, without a workspace."""

import json
from dataclasses import fields
from datetime import UTC

from goldcase.lanes.base import ReadyCase
from goldcase.lanes.registry import LANES


def ready(lane, expected, k=10, **options):
    lane = LANES[lane].changed(**options)
    texts = dict.fromkeys(field.name for field in fields(ReadyCase)[1:-1])
    return ReadyCase(
        lane, **texts | {"expected": json.dumps(expected), "refs": [], "zone": UTC, "k": k}
    )


def measured(case, prediction):
    return case.lane.measure(case, case.lane.parse(prediction))
