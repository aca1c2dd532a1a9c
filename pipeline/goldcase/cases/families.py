"""Group the cases that are about the same thing, so that none is tuned on and tested on."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from goldcase.cases.canonical import sha256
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


def ties_of(case: Case) -> list[Tie]:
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
