"""Warn of answers that keep the contract, but suggest that the scorer misunderstood it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from goldcase.lanes.base import ReadyCase
from goldcase.scoring.asking import Asked


def prediction_warnings(scorer: str, asked: Asked, spec_ids: Collection[str]) -> Iterator[str]:
    by_kind: dict[str, list[tuple[ReadyCase, Any]]] = defaultdict(list)
    for case, (first, *_) in asked:
        if not first.error:
            by_kind[case.lane.like].append((case, case.lane.parse(first.prediction)))
    for answers in by_kind.values():
        yield from (
            f"{scorer} {warning}" for warning in answers[0][0].lane.warnings(answers, spec_ids)
        )
