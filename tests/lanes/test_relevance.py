"""The `relevance` lane, against ir_measures."""

import random

import ir_measures
import pytest

from tests.lanes.support import measured, ready


@pytest.mark.parametrize("seed", range(20))
def test_metrics_are_trec_evals(seed):
    draw = random.Random(seed)
    grades = {
        ref: draw.choice([-1, 0, 0, 1, 2, 3])
        for ref in draw.sample("abcdefghij", draw.randint(1, 8))
    }
    ranking = draw.sample("abcdefghijkl", draw.randint(1, 12))
    measures = list(map(ir_measures.parse_measure, ("nDCG@5", "AP", "RR", "P@5", "R@5")))
    theirs = ir_measures.calc_aggregate(
        measures, {"q": grades}, {"q": {ref: -float(place) for place, ref in enumerate(ranking)}}
    )
    ours = measured(ready("relevance", {"grades": grades}, k=5), {"ranking": ranking})
    assert list(ours.values()) == pytest.approx([theirs[measure] for measure in measures])
