"""How close is what it picks now to what was used then?"""

import math
from collections.abc import Iterable
from itertools import islice
from typing import Any

from goldcase.scoring.lanes.base import Marker, Values, names_in
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.predictions import Candidates, Replay


def gains_of(used: Iterable[Any]) -> dict[str, int]:
    """The first that was used is worth most, and the last 1."""
    refs = names_in(used)
    return {ref: len(refs) - place for place, ref in enumerate(refs)}


def _measure(case: ReadyCase, replayed: Replay | None) -> Values:
    gains = gains_of(case.gold["used"])
    picked = _refs(case, replayed.ranking if replayed else [])
    ideal = _dcg(islice(gains.values(), case.k))
    pool = replayed.pool if replayed else None
    return {
        "ndcg_at_k": _dcg(gains.get(ref, 0) for ref in picked[: case.k]) / ideal,
        "missed": len(gains.keys() - picked),
        "pool_mismatch": None if pool is None else _refs(case, pool) != names_in(case.refs),
    }


def _refs(case: ReadyCase, candidates: Candidates) -> list[str]:
    """A scorer that searches again may find a corrected item, which production would drop."""
    marked = case.gold.get("corrected")
    corrected = names_in(marked if isinstance(marked, list) else None)
    return [ref for ref in names_in(at.candidate_ref for at in candidates) if ref not in corrected]


def _dcg(gains: Iterable[int]) -> float:
    """With linear gains, as trec_eval has (Järvelin and Kekäläinen 2002)."""
    return math.fsum(gain / math.log2(place + 1) for place, gain in enumerate(gains, 1))


MARKER = Marker[Replay](
    _measure,
    gold=lambda case: ", ".join(names_in(case.gold["used"])),
    answer=lambda replayed: ", ".join(replayed.refs) or "nothing",
    names=lambda gold, ref: f", {ref}, " in f", {gold}, ",
)
