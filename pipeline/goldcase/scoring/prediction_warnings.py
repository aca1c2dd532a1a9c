"""Answers that keep the contract, but suggest that the scorer misunderstood it."""

from collections.abc import Collection, Iterator
from itertools import chain

from goldcase.core.names import listing, quote
from goldcase.scoring.asking import Asked
from goldcase.scoring.lanes.base import names_in
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.predictions import PREDICTIONS, Labels, Prediction, Ranking, Sets

_Answers = list[tuple[ReadyCase, Prediction]]


def doubts(scorer: str, asked: Asked, spec_ids: Collection[str]) -> Iterator[str]:
    answers: _Answers = [
        (case, PREDICTIONS[case.lane_like].model_validate(first.prediction))
        for case, (first, *_) in asked
        if case.lane_like in ("ranking", "labels", "sets") and not first.error
    ]
    found = (
        _of_levels(answers),
        _of_refs(answers),
        _of_labels(answers),
        _of_specs(answers, spec_ids),
    )
    return (f"{scorer} {doubt}" for doubt in chain(*found))


def _of_refs(answers: _Answers) -> Iterator[str]:
    ranked = [
        (case, [candidate.candidate_ref for candidate in said.ranking])
        for case, said in answers
        if isinstance(said, Ranking) and said.ranking
    ]
    if ranked and all(set(refs).isdisjoint(case.refs) for case, refs in ranked):
        case, refs = ranked[0]
        yield f"ranked {quote(refs[0])}, but never a candidate, such as {quote(case.refs[0])}"


def _of_levels(answers: _Answers) -> Iterator[str]:
    """A scorer with a word of its own for being sure would seem never to be."""
    levels = {
        candidate.match_level or "weak"
        for _, said in answers
        if isinstance(said, Ranking)
        for candidate in said.ranking[:1]
    }
    if "strong" not in levels and (words := sorted(levels - {"plausible", "weak"})):
        yield f'gave the match_level {listing(words, most=3)}; only "strong" means sure'


def _of_labels(answers: _Answers) -> Iterator[str]:
    labelled = [(case.gold, said) for case, said in answers if isinstance(said, Labels)]
    reported = {key for _, said in labelled for key in said.reported()}
    for key in Labels.KEYS:
        if key not in reported and any(gold.get(key) is not None for gold, _ in labelled):
            yield f"never answered with {quote(key)}, so each case whose gold has that is wrong"
    bounds = [
        bound
        for gold, _ in labelled
        for end in ("min", "max")
        if isinstance(bound := gold.get(f"{end}_confidence"), int | float)
    ]
    surest = max((said.confidence or 0 for _, said in labelled), default=0)
    if bounds and max(bounds) <= 1 < surest:
        yield f"gave a confidence of {surest:g}, but the gold's bounds run from 0 to 1"


def _of_specs(answers: _Answers, spec_ids: Collection[str]) -> Iterator[str]:
    named = names_in(
        document.id
        for case, said in answers
        if isinstance(said, Sets) and "corpus" in case.also_given
        for document in said.direct
    )
    if named and spec_ids and set(named).isdisjoint(spec_ids):
        yield f"named {quote(named[0])}, but never the id of a spec, such as {quote(min(spec_ids))}"
