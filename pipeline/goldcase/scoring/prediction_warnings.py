"""Warn of answers that keep the contract, but suggest that the scorer misunderstood it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from goldcase.core.names import counted, spelt
from goldcase.lanes.base import ReadyCase
from goldcase.lanes.metrics import MEASUREMENTS
from goldcase.lanes.predictions import is_amount
from goldcase.scoring.asking import Asked
from goldcase.scoring.case_scores import as_read


def prediction_warnings(scorer: str, asked: Asked, spec_ids: Collection[str]) -> Iterator[str]:
    by_kind: dict[tuple[str, str], list[tuple[ReadyCase, Any]]] = defaultdict(list)
    for case, (first, *_) in as_read(asked):
        if not first.error:
            by_kind[case.lane.like, repr(case.lane.settings)].append(
                (case, case.lane.parse(first.prediction))
            )
    yield from (f"{scorer} {warning}" for warning in _unread_amounts(asked))
    for answers in by_kind.values():
        yield from (
            f"{scorer} {warning}" for warning in answers[0][0].lane.warnings(answers, spec_ids)
        )


def _unread_amounts(asked: Asked) -> Iterator[str]:
    for key in MEASUREMENTS:
        unread = [
            value
            for case, replies in asked
            for reply in replies
            if isinstance(reply.prediction, dict) and not (reply.error or key in case.lane.keys)
            if (value := reply.prediction.get(key)) not in (None, "") and not is_amount(value)
        ]
        if unread:
            yield (
                f"gave a {key} that is not plainly a number in {counted(len(unread), 'answer')}, "
                f"such as {spelt(unread[0], 20)}, so those are unreported; write it as in 1200.5"
            )
