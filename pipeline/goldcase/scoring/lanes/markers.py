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
from goldcase.scoring.lanes.base import Marker

MARKERS: dict[str, Marker[Any]] = {
    "routing": routing.MARKER,
    "retrieval": retrieval.MARKER,
    "ranking": ranking.MARKER,
    "temporal": temporal.MARKER,
    "mutation_safety": mutation_safety.MARKER,
    "labels": labels.MARKER,
    "sets": sets.MARKER,
    "replay": replay.MARKER,
}
