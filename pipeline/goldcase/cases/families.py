"""Group the cases that are about the same thing, so that none is tuned on and tested on."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from goldcase.cases.case import Case
from goldcase.names import counted, fold, quote
from goldcase_schemas.vocabulary import NO_TARGET

# Only the accents of alphabets: a vowel sign in Hindi or a dakuten in Japanese makes another name.
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"}
    | dict.fromkeys("'’ʼ", "")
)
_UNSPACED = re.compile("[\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff]")
_HYPHENS = re.compile("[\u2010-\u2015-]")
_FEWEST_TO_SWALLOW = 5


class Tie(NamedTuple):
    kind: str
    value: str


@dataclass(frozen=True)
class Family:
    cases: list[Case]
    ties: dict[str, set[Tie]]  # by case

    @cached_property
    def id(self) -> str:
        return min(self.ties)

    def shown(self, tie: Tie) -> str | None:
        """Not if it may be personal data: once normalised, that could no longer be masked."""
        return None if tie in self._hidden else tie.value

    @cached_property
    def _hidden(self) -> set[Tie]:
        return {tie for case in self.cases if case.withheld for tie in self.ties[case.row.case_id]}

    def shared_ties(self) -> Counter[Tie]:
        counts = Counter(tie for ties in self.ties.values() for tie in sorted(ties))
        return Counter({tie: count for tie, count in counts.items() if count > 1})


def find_families(cases: Sequence[Case]) -> list[Family]:
    by_own_id = defaultdict(list)
    for case in cases:
        by_own_id[case.row.case_id.removeprefix(case.row.terms.id_prefix)].append(case.row.case_id)
    by_own_id |= {case.row.case_id: [case.row.case_id] for case in cases}
    ties = [set(_ties(case, by_own_id)) for case in cases]
    holders = defaultdict(list)
    for at, own in enumerate(ties):
        for tie in own:
            holders[tie].append(at)
    families, placed = [], set[int]()
    for first in range(len(cases)):
        members, pending = [], [first]
        while pending:
            if (at := pending.pop()) not in placed:
                placed.add(at)
                members.append(at)
                pending += (other for tie in ties[at] for other in holders.pop(tie, ()))
        if members := sorted(members):
            by_case = {cases[at].row.case_id: ties[at] for at in members}
            families.append(Family([cases[at] for at in members], by_case))
    return families


def swallowing(families: Sequence[Family]) -> Iterator[str]:
    total = sum(len(family.cases) for family in families)
    for family in families:
        if len(family.cases) >= _FEWEST_TO_SWALLOW and 3 * len(family.cases) > total:
            ((tie, count),) = family.shared_ties().most_common(1)
            value = family.shown(tie)
            yield (
                f"one family has {len(family.cases):,} of the {counted(total, 'case')}, so they "
                f"share a split and count as one in a comparison. {count:,} of them have the "
                f"same {tie.kind}{f', {quote(value)}' if value else ''}; `family_ties` has the rest"
            )


def _ties(case: Case, by_own_id: Mapping[str, list[str]]) -> Iterator[Tie]:
    value = case.values.get
    yield Tie("catalog_ref", case.row.case_id)
    if ref := value("catalog_ref"):
        yield from (Tie("catalog_ref", case_id) for case_id in by_own_id.get(ref, [ref]))
    if family := value("family"):
        yield Tie("family", fold(family))
    target = value("gold_target") if case.row.terms.refs_are_global else None
    for identity in (value("gold_identity"), target):
        if identity and identity not in NO_TARGET:
            yield Tie("gold_identity", identity)
    for name in filter(None, [value("input_clues.name"), *value("aliases", [])]):
        yield from (Tie("name", form) for form in name_forms(name))


def name_forms(name: str) -> set[str]:
    """Two spellings are of one name if they have a form in common."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", fold(name))).translate(_PLAIN_LETTERS)
    forms = set()
    for text in {bare, _HYPHENS.sub("", bare)}:  # Wen-Sheng is Wen Sheng and Wensheng
        spaced = (at if unicodedata.category(at)[0] in "LMN" else " " for at in text)
        words = "".join(spaced).split()
        if words and _UNSPACED.match(words[0]):
            forms |= {"".join(words), "".join(reversed(words))}
        elif words:
            forms.add(" ".join(sorted(words)))
    return {unicodedata.normalize("NFC", form) for form in forms}
