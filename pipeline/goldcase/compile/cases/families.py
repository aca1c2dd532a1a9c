"""Group the cases that are about the same thing, so that none is tuned on and tested on."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from goldcase.compile.cases.case import Case
from goldcase.core.canonical import sha256, verbatim
from goldcase.core.names import counted, fold, quote
from goldcase.core.person_names import name_forms
from goldcase_schemas.fields import INPUT_FIELDS
from goldcase_schemas.vocabulary import NO_TARGET

_RETRIEVED_AT = re.compile(r'"retrieved_at":(?:"[^"]*"|[0-9.]+),?')
_FEWEST_TO_SWALLOW = 5


class Tie(NamedTuple):
    kind: str
    value: str

    @property
    def hashed(self) -> str:
        return sha256(f"{self.kind}:{self.value}")[:16]


@dataclass(slots=True)
class Member:
    """What families and splits need to know of a case."""

    case_id: str
    ties: list[str]  # hashed; the first is its own id
    is_rolling: bool
    is_always_seen: bool
    family_id: str = ""
    split: str = "dev"


Family = list[Member]


def own_tie(case_id: str) -> Tie:
    return Tie("catalog_ref", case_id)


def ties_of(case: Case, task: str | None = None) -> list[Tie]:
    """A `catalog_ref` is as it was typed: only the whole workspace says which case it means."""
    value, ties = case.values.get, [own_tie(case.row.case_id)]
    if ref := value("catalog_ref"):
        ties.append(own_tie(ref))
    if family := value("family"):
        ties.append(Tie("family", fold(family)))
    target = value("gold_target") if case.row.terms.refs_are_global else None
    for identity in (value("gold_identity"), target):
        if identity and identity not in NO_TARGET:
            ties.append(Tie("gold_identity", identity))
    for name in filter(None, [value("input_clues.name"), *value("aliases", ())]):
        ties += [Tie("name", form) for form in sorted(name_forms(name))]
    if task:
        ties.append(Tie("task", task))
    # The lock keeps a tie's hash, from which a withheld value could be guessed.
    if case.has_input and case.input_sha256 and case.withheld.isdisjoint(INPUT_FIELDS):
        ties.append(Tie("input", _normal_input(case)))
    return list(dict.fromkeys(ties))


def find_families(members: Sequence[Member]) -> list[Family]:
    """Each member is given its family's id."""
    holders = defaultdict(list)
    for at, member in enumerate(members):
        for tie in member.ties:
            holders[tie].append(at)
    families, placed = [], set[int]()
    for first in range(len(members)):
        family, pending = [], [first]
        while pending:
            if (at := pending.pop()) not in placed:
                placed.add(at)
                family.append(at)
                for tie in members[at].ties:
                    pending += holders.pop(tie, ())
        if family:
            families.append([members[at] for at in sorted(family)])
            family_id = min(member.case_id for member in families[-1])
            for member in families[-1]:
                member.family_id = family_id
    return families


def swallowing(families: Sequence[Family], shared_ties: pl.DataFrame) -> Iterator[str]:
    total = sum(map(len, families))
    for family in families:
        if len(family) >= _FEWEST_TO_SWALLOW and 3 * len(family) > total:
            own = shared_ties.filter(family_id=family[0].family_id)
            counts = own.group_by("hash", maintain_order=True).agg(
                pl.first("tie", "value"), pl.len()
            )
            _, kind, value, count = counts.sort("len", descending=True, maintain_order=True).row(0)
            yield (
                f"one family has {len(family):,} of the {counted(total, 'case')}, so they "
                f"share a split and count as one in a comparison. {count:,} of them have the "
                f"same {kind}{f', {quote(value)}' if value else ''}; `family_ties` has the rest"
            )


def _normal_input(case: Case) -> str:
    """Return the input without differences of case, spacing, last stop or time of retrieval."""
    candidates = (_RETRIEVED_AT.sub("", payload) for _, payload in case.candidates.values())
    parts = case.values.get("input_text", ""), case.values.get("input_clues", {})
    return verbatim([*map(_normal, parts), sorted(map(_normal, candidates))])


def _normal(value: Any) -> Any:
    if isinstance(value, dict):
        return {_normal(key): _normal(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return list(map(_normal, value))
    if isinstance(value, str):
        return " ".join(unicodedata.normalize("NFKC", value).casefold().split()).rstrip(" .?!。")
    return value
