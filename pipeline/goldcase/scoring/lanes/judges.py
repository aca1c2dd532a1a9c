"""The lanes that can be scored."""

from typing import Any

from goldcase.scoring.lanes import (
    labels,
    mutation_safety,
    ranking,
    replay,
    retrieval,
    routing,
    sets,
    temporal,
)
from goldcase.scoring.lanes.base import Judge

JUDGES: dict[str, Judge[Any]] = {
    "routing": routing.JUDGE,
    "retrieval": retrieval.JUDGE,
    "ranking": ranking.JUDGE,
    "temporal": temporal.JUDGE,
    "mutation_safety": mutation_safety.JUDGE,
    "labels": labels.JUDGE,
    "sets": sets.JUDGE,
    "replay": replay.JUDGE,
}
