"""What the lanes have in common whose prediction is a ranked list of candidates."""

import math
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator

from goldcase.core.results import Row
from goldcase.lanes.base import Lane, ReadyCase
from goldcase.lanes.predictions import Name, OpenModel, Prediction, Word, as_name
from goldcase_schemas.vocabulary import NO_TARGET

IN_TOP_3 = "1 if the target is in the first 3 places"


def _bare_ref(given: Any) -> Any:
    return {"candidate_ref": given} if isinstance(given, str | int) else given


class Candidate(OpenModel):
    candidate_ref: Name
    match_level: Word | None = None


Candidates = list[
    Annotated[Candidate, BeforeValidator(_bare_ref, json_schema_input_type=Candidate | str | int)]
]


class Ranking(Prediction):
    ranking: Candidates

    @property
    def refs(self) -> list[str]:
        return [candidate.candidate_ref for candidate in self.ranking]

    def reported(self) -> set[str]:
        has_levels = any(candidate.match_level for candidate in self.ranking)
        return super().reported() | ({"match_level"} if has_levels else set())

    def explanation(self) -> dict[str, Any]:
        """Return its other keys, and those of its first three candidates."""
        leaders = {item.candidate_ref: item.model_extra for item in self.ranking[:3]}
        return {ref: keys for ref, keys in leaders.items() if keys} | super().explanation()


AnyRanking = TypeVar("AnyRanking", bound=Ranking)


class RankedLane(Lane[AnyRanking]):
    """A lane that the built-in scorer `snapshot` can answer in."""

    keys = ("ranking",)
    reply_form = '{"ranking": [candidate_ref, ...]}'
    is_ranked = True

    def from_snapshot(self, case: ReadyCase) -> dict[str, Any]:
        """Return the prediction that keeps the candidates in their frozen order."""
        return {"ranking": [{"candidate_ref": ref} for ref in case.refs]}

    def from_output(self, case: ReadyCase, output: Any) -> Any:
        if isinstance(output, list):
            return {"ranking": output}
        return {"ranking": [output]} if output in case.refs else output

    def is_gold(self, shown_gold: str, ref: str) -> bool:
        """Return whether the text that `show_gold` gave names this ref."""
        return shown_gold == ref

    def right_prediction(self, case: Row) -> Row:
        return {"ranking": list(self.relevance(case))}

    def relevance(self, case: Row) -> dict[str, int]:
        return {} if case["gold_target"] in NO_TARGET else {case["gold_target"]: 1}


def places_of(refs: Iterable[Any]) -> list[str | None]:
    """Return a ranking's names by place. A repeat takes up its place, and is None there."""
    first: dict[str, int] = {}
    names = enumerate(map(as_name, refs))
    return [name if first.setdefault(name, place) == place else None for place, name in names]


def dcg(gains: Iterable[int]) -> float:
    """Return the DCG with linear gains, as in trec_eval (Järvelin and Kekäläinen 2002)."""
    return math.fsum(gain / math.log2(place + 1) for place, gain in enumerate(gains, 1))
